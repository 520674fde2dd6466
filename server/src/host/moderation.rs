//! The commands about accounts, bans and operators, and what they do to those who are online.

use super::accounts::never_joined;
use super::connections::{ConnId, Connections};
use super::members::Members;
use super::orders::PendingOrders;
use crate::address::Address;
use crate::command::{Moderation, Terms};
use secondwind_protocol::{Farewell, Goodbye, Message, Name};

/// Those who are logged in: to one game, or to any of a server's matches.
pub(crate) trait Roster {
    /// Each connection, with its player unless it is a spectator's, and where it comes from.
    fn online(&self) -> Vec<(ConnId, Option<Name>, Option<Address>)>;
    fn find(&self, name: &str) -> Option<ConnId>;
    fn close(&mut self, conn: ConnId, goodbye: Goodbye);
    fn notify(&mut self, conn: ConnId, text: String);
    /// Has every game drop all that it keeps of a player.
    fn forget(&mut self, name: &str);
}

/// The roster of a server that runs one game.
pub(super) struct GameRoster<'a> {
    pub connections: &'a mut Connections,
    pub orders: &'a mut PendingOrders,
}

/// All that those commands change.
pub(super) struct Moderator<'a> {
    pub members: &'a mut Members,
    pub roster: &'a mut dyn Roster,
}

impl Moderator<'_> {
    /// Returns the command's reply, or why it changed nothing.
    pub fn carry_out(&mut self, command: Moderation) -> Result<String, String> {
        match command {
            Moderation::Op(name) => self.op(name)?,
            Moderation::Deop(name) => {
                require(self.members.access.deop(&name), &name, "is no operator")?
            }
            Moderation::Kick { player, reason } => self.kick(&player, &reason)?,
            Moderation::Ban { player, terms, address_too } => {
                self.ban(player, terms, address_too)?;
            }
            Moderation::Unban(name) => {
                require(self.members.access.unban(&name), &name, "is not banned")?
            }
            Moderation::Mute { player, terms } => self.mute(&player, terms)?,
            Moderation::Unmute(name) => {
                require(self.members.access.unmute(&name), &name, "is not muted")?;
                self.notify(&name, "you are no longer muted".into());
            }
            Moderation::ListBans => return Ok(self.members.access.describe_penalties()),
            Moderation::ResetAccount(name) => return self.reset_account(&name),
            Moderation::DeleteAccount(name) => return self.delete_account(&name),
            Moderation::AllowlistOn => self.members.access.switch_allowlist(true),
            Moderation::AllowlistOff => self.members.access.switch_allowlist(false),
            Moderation::AllowlistAdd(name) => {
                self.check_spelling(&name)?;
                self.members.access.allow(name);
            }
            Moderation::AllowlistRemove(name) => {
                require(self.members.access.disallow(&name), &name, "is not on the allowlist")?;
            }
        }
        Ok("done".into())
    }

    /// Whoever next claims a name that has no owner must not become an operator by that.
    fn op(&mut self, name: String) -> Result<(), String> {
        self.members.accounts.uuid(&name).ok_or_else(|| never_joined(&name))?;
        require(
            !self.members.accounts.is_reset(&name),
            &name,
            "has not logged in since the reset",
        )?;
        self.members.access.op(name);
        Ok(())
    }

    /// Nobody can ever log in with a name that differs from a claimed one only by case.
    fn check_spelling(&self, name: &str) -> Result<(), String> {
        match self.members.accounts.in_another_case(name) {
            Some(taken) => Err(format!("{}; the player is spelt `{taken}`", never_joined(name))),
            None => Ok(()),
        }
    }

    fn kick(&mut self, name: &str, reason: &str) -> Result<(), String> {
        let colon = if reason.is_empty() { "" } else { ": " };
        let was_online = self.disconnect(name, &format!("kicked by an operator{colon}{reason}"));
        require(was_online, name, "is not online")
    }

    fn ban(&mut self, name: String, terms: Terms, address_too: bool) -> Result<(), String> {
        self.check_spelling(&name)?;
        // A ban that is given again keeps its address, since only `unban` should lift that.
        let latest = self.members.accounts.address(&name).filter(|_| address_too);
        let address = latest.or(self.members.access.banned_address(&name));
        let unknown = "has not logged in since the server started, so their address is not known";
        require(address.is_some() || !address_too, &name, unknown)?;
        self.members.access.ban(name, terms, address)?;

        for (conn, name, address) in self.roster.online() {
            if let Err(goodbye) = self.members.access.check_bans(name.as_deref(), address) {
                self.roster.close(conn, goodbye);
            }
        }
        Ok(())
    }

    fn mute(&mut self, name: &str, terms: Terms) -> Result<(), String> {
        self.members.accounts.uuid(name).ok_or_else(|| never_joined(name))?;
        self.members.access.mute(name.to_owned(), terms)?;
        if let Some(notice) = self.members.access.mute_notice(name) {
            self.notify(name, notice);
        }
        Ok(())
    }

    /// Anyone may be the next to log in, so the name stops being an operator's.
    fn reset_account(&mut self, name: &str) -> Result<String, String> {
        self.members.accounts.reset(name)?;
        self.disconnect(name, "an operator has reset this account; log in again to claim it");
        let note = if self.members.access.deop(name) { ", and is no operator" } else { "" };
        Ok(format!("the next login as {name} claims the account{note}"))
    }

    /// A newcomer with the name inherits nothing. A ban stays, since only `unban` should lift one.
    fn delete_account(&mut self, name: &str) -> Result<String, String> {
        self.members.accounts.delete(name)?;
        self.disconnect(name, "an operator has deleted this account");
        self.roster.forget(name);
        self.members.access.note_deleted(name);
        self.members.access.deop(name);
        self.members.access.disallow(name);
        self.members.access.unmute(name);
        let state = if self.members.access.is_banned(name) { "still banned" } else { "free" };
        Ok(format!("deleted; the name {name} is {state}"))
    }

    /// Returns whether the player was online.
    fn disconnect(&mut self, name: &str, why: &str) -> bool {
        let Some(conn) = self.roster.find(name) else { return false };
        self.roster.close(conn, Goodbye::new(Farewell::Kicked, why));
        true
    }

    fn notify(&mut self, name: &str, text: String) {
        if let Some(conn) = self.roster.find(name) {
            self.roster.notify(conn, text);
        }
    }
}

impl Roster for GameRoster<'_> {
    fn online(&self) -> Vec<(ConnId, Option<Name>, Option<Address>)> {
        let all = self.connections.iter();
        all.filter_map(|(conn, open)| Some((conn, open.session()?.name().cloned(), open.address())))
            .collect()
    }

    fn find(&self, name: &str) -> Option<ConnId> {
        self.connections.find_player(name)
    }

    fn close(&mut self, conn: ConnId, goodbye: Goodbye) {
        self.connections.close(conn, goodbye, self.orders);
    }

    fn notify(&mut self, conn: ConnId, text: String) {
        self.connections.send(conn, &Message::Notice(text));
    }

    fn forget(&mut self, name: &str) {
        self.orders.forget(name.into());
    }
}

fn require(holds: bool, name: &str, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("{name} {otherwise}")) }
}
