//! The commands about accounts, bans and operators, and what they do to those who are online.

use super::access::Access;
use super::accounts::{Accounts, never_joined};
use super::connections::Connections;
use super::orders::PendingOrders;
use super::session::Session;
use crate::command::{Moderation, Terms};
use secondwind_protocol::{Farewell, Goodbye, Message};

/// All that those commands change.
pub(super) struct Moderator<'a> {
    pub accounts: &'a mut Accounts,
    pub access: &'a mut Access,
    pub connections: &'a mut Connections,
    pub orders: &'a mut PendingOrders,
}

impl Moderator<'_> {
    /// Returns the command's reply, or why it changed nothing.
    pub fn carry_out(&mut self, command: Moderation) -> Result<String, String> {
        match command {
            Moderation::Op(name) => self.op(name)?,
            Moderation::Deop(name) => require(self.access.deop(&name), &name, "is no operator")?,
            Moderation::Kick { player, reason } => self.kick(&player, &reason)?,
            Moderation::Ban { player, terms, address_too } => {
                self.ban(player, terms, address_too)?;
            }
            Moderation::Unban(name) => require(self.access.unban(&name), &name, "is not banned")?,
            Moderation::Mute { player, terms } => self.mute(&player, terms)?,
            Moderation::Unmute(name) => {
                require(self.access.unmute(&name), &name, "is not muted")?;
                self.notify(&name, "you are no longer muted".into());
            }
            Moderation::ListBans => return Ok(self.access.describe_penalties()),
            Moderation::ResetAccount(name) => return self.reset_account(&name),
            Moderation::DeleteAccount(name) => return self.delete_account(&name),
            Moderation::AllowlistOn => self.access.switch_allowlist(true),
            Moderation::AllowlistOff => self.access.switch_allowlist(false),
            Moderation::AllowlistAdd(name) => {
                self.check_spelling(&name)?;
                self.access.allow(name);
            }
            Moderation::AllowlistRemove(name) => {
                require(self.access.disallow(&name), &name, "is not on the allowlist")?;
            }
        }
        Ok("done".into())
    }

    /// Whoever next claims a name that has no owner must not become an operator by that.
    fn op(&mut self, name: String) -> Result<(), String> {
        self.accounts.uuid(&name).ok_or_else(|| never_joined(&name))?;
        require(!self.accounts.is_reset(&name), &name, "has not logged in since the reset")?;
        self.access.op(name);
        Ok(())
    }

    /// Nobody can ever log in with a name that differs from a claimed one only by case.
    fn check_spelling(&self, name: &str) -> Result<(), String> {
        match self.accounts.in_another_case(name) {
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
        let latest = self.accounts.address(&name).filter(|_| address_too);
        let address = latest.or(self.access.banned_address(&name));
        let unknown = "has not logged in since the server started, so their address is not known";
        require(address.is_some() || !address_too, &name, unknown)?;
        self.access.ban(name, terms, address)?;

        let mut banned = Vec::new();
        for (conn, connection) in self.connections.iter() {
            let name = connection.session().and_then(Session::name).map(|name| &**name);
            if let Err(goodbye) = self.access.check_bans(name, connection.address())
                && connection.session().is_some()
            {
                banned.push((conn, goodbye));
            }
        }
        for (conn, goodbye) in banned {
            self.connections.close(conn, goodbye, self.orders);
        }
        Ok(())
    }

    fn mute(&mut self, name: &str, terms: Terms) -> Result<(), String> {
        self.accounts.uuid(name).ok_or_else(|| never_joined(name))?;
        self.access.mute(name.to_owned(), terms)?;
        if let Some(notice) = self.access.mute_notice(name) {
            self.notify(name, notice);
        }
        Ok(())
    }

    /// Anyone may be the next to log in, so the name stops being an operator's.
    fn reset_account(&mut self, name: &str) -> Result<String, String> {
        self.accounts.reset(name)?;
        self.disconnect(name, "an operator has reset this account; log in again to claim it");
        let note = if self.access.deop(name) { ", and is no operator" } else { "" };
        Ok(format!("the next login as {name} claims the account{note}"))
    }

    /// A newcomer with the name inherits nothing. A ban stays, since only `unban` should lift one.
    fn delete_account(&mut self, name: &str) -> Result<String, String> {
        self.accounts.delete(name)?;
        self.disconnect(name, "an operator has deleted this account");
        self.orders.forget(name.into());
        self.access.note_deleted(name);
        self.access.deop(name);
        self.access.disallow(name);
        self.access.unmute(name);
        let state = if self.access.is_banned(name) { "still banned" } else { "free" };
        Ok(format!("deleted; the name {name} is {state}"))
    }

    /// Returns whether the player was online.
    fn disconnect(&mut self, name: &str, why: &str) -> bool {
        let Some(conn) = self.connections.find_player(name) else { return false };
        self.connections.close(conn, Goodbye::new(Farewell::Kicked, why), self.orders);
        true
    }

    fn notify(&mut self, name: &str, text: String) {
        if let Some(conn) = self.connections.find_player(name) {
            self.connections.send(conn, &Message::Notice(text));
        }
    }
}

fn require(holds: bool, name: &str, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("{name} {otherwise}")) }
}
