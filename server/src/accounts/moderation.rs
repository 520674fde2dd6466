//! The commands about accounts, bans and operators.

use super::Accounts;
use super::names::Names;
use crate::command::AccountCommand::{Delete, Link, LinkAll, Reset};
use crate::command::AllowlistCommand::{Add, Off, On, Remove};
use crate::command::{Moderation, Player, Terms, never_joined};

/// The longest reason. It must fit in the one packet that closes a connection.
const REASON_BYTES: usize = 512;

/// What a command has to do to connections and matches, which the accounts cannot reach. After
/// any command, whoever the lists no longer let in is disconnected as well.
pub(crate) enum Effect {
    None,
    /// Closes this player's connection, with this reason.
    Kick(String, String),
    /// Sends this player this notice.
    Notice(String, String),
    /// Closes this player's connection.
    Reset(String),
    /// Closes this player's connection, and removes the player from every match.
    Deleted(String),
    /// Frees this player's place in every round.
    Banned(String),
}

impl Accounts {
    /// Returns the command's reply and its effect, or why it changed nothing.
    pub fn moderate(&mut self, command: Moderation) -> Result<(String, Effect), String> {
        let Self { names, access, .. } = self;
        let mut effect = Effect::None;
        match command {
            Moderation::Op(Player { name }) => {
                names.uuid(&name).ok_or_else(|| never_joined(&name))?;
                // Whoever next claims a name that has no owner must not become an operator by that.
                require(!names.is_reset(&name), &name, "has not logged in since the reset")?;
                access.edit().operators.insert(name);
            }
            Moderation::Deop(Player { name }) => {
                require(access.edit().operators.remove(&name), &name, "is no operator")?;
            }
            Moderation::Kick { player, reason } => {
                let reason = join(&reason)?;
                let colon = if reason.is_empty() { "" } else { ": " };
                effect = Effect::Kick(player, format!("kicked by an operator{colon}{reason}"));
            }
            Moderation::Ban { terms: Terms { player, duration, reason }, address: address_too } => {
                check_spelling(&player, names)?;
                // A ban that is given again keeps its address, since only `unban` should lift that.
                let banned = access.lists().bans.get(&player).and_then(|ban| ban.address);
                let address = names.address(&player).filter(|_| address_too).or(banned);
                let why =
                    "has not logged in since the server started, so their address is not known";
                require(address.is_some() || !address_too, &player, why)?;
                let own = address.filter(|address| !address.is_shared()).or(banned);
                let ban = access.penalty(duration, join(&reason)?, own);
                access.edit().bans.insert(player.clone(), ban);
                effect = Effect::Banned(player.clone());
                if own != address {
                    let why =
                        "they came from this machine, or through a proxy that does not give it";
                    return Ok((format!("banned {player}, but not their address: {why}"), effect));
                }
            }
            Moderation::Unban(Player { name }) => {
                require(access.edit().bans.remove(&name).is_some(), &name, "is not banned")?;
            }
            Moderation::Mute(Terms { player, duration, reason }) => {
                names.uuid(&player).ok_or_else(|| never_joined(&player))?;
                let mute = access.penalty(duration, join(&reason)?, None);
                access.edit().mutes.insert(player.clone(), mute);
                let notice = access.mute_notice(&player).unwrap_or_default();
                effect = Effect::Notice(player, notice);
            }
            Moderation::Unmute(Player { name }) => {
                require(access.edit().mutes.remove(&name).is_some(), &name, "is not muted")?;
                effect = Effect::Notice(name, "you are no longer muted".into());
            }
            Moderation::Bans => return Ok((access.describe_penalties(), effect)),
            Moderation::Account(Reset(Player { name })) => return self.reset(name),
            Moderation::Account(Delete(Player { name })) => return self.delete(name),
            Moderation::Account(Link { player, subject }) => names.link(&player, &subject)?,
            Moderation::Account(LinkAll) => {
                return Ok((format!("linked {} accounts", names.link_all()), effect));
            }
            Moderation::Allowlist(On) => access.edit().allowlist_on = true,
            Moderation::Allowlist(Off) => access.edit().allowlist_on = false,
            Moderation::Allowlist(Add(Player { name })) => {
                check_spelling(&name, names)?;
                access.edit().allowed.insert(name);
            }
            Moderation::Allowlist(Remove(Player { name })) => {
                require(access.edit().allowed.remove(&name), &name, "is not on the allowlist")?;
            }
        }
        Ok(("done".into(), effect))
    }

    /// Anyone may be the next to log in, so the name stops being an operator's.
    fn reset(&mut self, name: String) -> Result<(String, Effect), String> {
        self.names.reset(&name)?;
        let note =
            if self.access.edit().operators.remove(&name) { ", and is no operator" } else { "" };
        Ok((format!("the next login as {name} claims the account{note}"), Effect::Reset(name)))
    }

    /// A newcomer with the name inherits nothing. A ban stays, since only `unban` should lift one.
    fn delete(&mut self, name: String) -> Result<(String, Effect), String> {
        self.names.delete(&name)?;
        let lists = self.access.edit();
        lists.operators.remove(&name);
        lists.allowed.remove(&name);
        lists.mutes.remove(&name);
        let state = if lists.bans.contains_key(&name) { "still banned" } else { "free" };
        Ok((format!("deleted; the name {name} is {state}"), Effect::Deleted(name)))
    }
}

/// Nobody can ever log in with a name that differs from a claimed one only by case.
fn check_spelling(name: &str, names: &Names) -> Result<(), String> {
    match names.in_another_case(name) {
        Some(taken) => Err(format!("{}; the player is spelt `{taken}`", never_joined(name))),
        None => Ok(()),
    }
}

fn require(holds: bool, name: &str, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("{name} {otherwise}")) }
}

fn join(reason: &[String]) -> Result<String, String> {
    let reason = Some(reason.join(" ")).filter(|reason| reason.len() <= REASON_BYTES);
    reason.ok_or_else(|| format!("a reason is at most {REASON_BYTES} bytes"))
}
