//! Who the server's players are, and whether they may come in, whichever match they play.
//!
//! A login has two halves. [`Accounts::check_login`] makes every check and changes no account. Only
//! once a match has let the player in does [`Accounts::confirm_login`] claim a new name, so a login
//! that is refused for any reason leaves nothing behind.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod merge;
mod moderation;

mod access;
mod names;
mod ticket;

mod signatures;
mod subjects;

pub(crate) use access::{Access, AccessLists};
pub(crate) use merge::merge;
pub(crate) use moderation::Effect;
pub(crate) use names::Account;
pub(crate) use ticket::TicketKey;

use crate::address::Address;
use crate::handle::{ConnId, MatchKey};
use names::{Claim, Names, check_not_reserved};
use secondwind_protocol::{Farewell, Goodbye, Hello, Name, Profile, limits};
use std::collections::BTreeMap;
use uuid::Uuid;

/// What a save holds of the accounts.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SavedAccounts {
    pub by_name: BTreeMap<String, Account>,
    pub access: AccessLists,
}

/// The changes to [`SavedAccounts`] since the last save.
#[derive(Clone, Debug, Default)]
pub(crate) struct AccountChanges {
    /// `None` deletes an account.
    pub by_name: BTreeMap<String, Option<Account>>,
    pub access: Option<AccessLists>,
}

#[derive(Clone, Debug)]
pub(crate) struct Accounts {
    pub names: Names,
    pub access: Access,
    /// With a key, only the holders of tickets that were signed for it get in.
    pub tickets: Option<TicketKey>,
}

/// A hello that has passed every check of the accounts.
pub(crate) struct Login {
    /// A spectator has none.
    claim: Option<Claim>,
    /// The name that bans and the allowlist go by. A spectator has one only by proving it.
    pub identity: Option<Name>,
    /// The match that the login's ticket names.
    pub ticket_match: Option<String>,
    /// The team that the login's ticket names.
    pub team: Option<Name>,
}

impl Login {
    /// The player's name. A spectator has none.
    pub fn name(&self) -> Option<&Name> {
        self.claim.as_ref().map(|claim| &claim.name)
    }

    /// The code of the match that the player's previous login went to.
    pub fn last_match(&self) -> Option<&Name> {
        self.claim.as_ref()?.account.last_match.as_ref()
    }

    pub fn uuid(&self) -> Uuid {
        self.claim.as_ref().map_or(Uuid::nil(), |claim| claim.account.uuid)
    }
}

impl Accounts {
    pub fn new(saved: SavedAccounts, new_names_per_address: u32) -> Self {
        Self {
            names: Names::new(saved.by_name, new_names_per_address),
            access: Access::new(saved.access),
            tickets: None,
        }
    }

    /// Checks that a client is who it says, and may come in.
    pub fn check_login(
        &self,
        hello: &Hello,
        profile: &Profile,
        from: Option<Address>,
    ) -> Result<Login, Goodbye> {
        let now = self.access.now();
        let ticket = self.tickets.as_ref().map(|key| key.check(profile.ticket.as_deref(), now));
        let ticket = ticket.transpose()?;
        let subject = ticket.as_ref().map(|ticket| &*ticket.subject);
        let held = subject.map(|subject| self.name_of_holder(subject, hello)).transpose()?;
        let name =
            held.as_deref().unwrap_or_else(|| self.names.owned_by(&hello.name, &hello.secret));
        let (identity, claim) = if profile.spectate {
            let is_proved = ticket.is_some() || self.names.could_log_in(name, hello);
            self.access.check_new_name(name)?;
            self.access.check_entry(is_proved.then_some(name), from)?;
            (is_proved.then(|| name.into()), None)
        } else {
            self.check_name(name, profile.display_name.as_deref(), from)?;
            let claim = self.names.check(name, hello, subject, from, now)?;
            (Some(name.into()), Some(claim))
        };
        let (ticket_match, team) = ticket.map(|it| (it.match_code, it.team)).unwrap_or_default();
        Ok(Login { claim, identity, ticket_match, team: team.map(Name::from) })
    }

    fn name_of_holder(&self, subject: &str, hello: &Hello) -> Result<String, Goodbye> {
        let name = self.names.held_by(subject, hello);
        if name != subject && self.names.may_await_link(subject) {
            // Another name must be no way round a ban.
            self.access.check_new_name(subject)?;
            tracing::warn!(
                "the account {subject} is not linked to tickets, so the holder of one for {subject} \
                 is called {name}; if it is theirs, run `account link {subject} {subject}`"
            );
        }
        Ok(name)
    }

    fn check_name(
        &self,
        name: &str,
        display_name: Option<&str>,
        from: Option<Address>,
    ) -> Result<(), Goodbye> {
        let bad_name = |why| Goodbye::new(Farewell::BadName, why);
        limits::check_name(name).map_err(bad_name)?;
        check_not_reserved(name).map_err(bad_name)?;
        self.access.check_entry(Some(name), from)?;
        if self.names.uuid(name).is_none() {
            self.access.check_new_name(name)?;
        }
        let Some(display_name) = display_name else { return Ok(()) };
        limits::check_display_name(display_name).map_err(bad_name)?;
        // Nobody may pass for another player by being shown under that player's name.
        let shown = &limits::visible_part(display_name);
        check_not_reserved(shown).map_err(bad_name)?;
        let is_claimed =
            self.names.uuid(shown).is_some() || self.names.in_another_case(shown).is_some();
        if is_claimed && !shown.eq_ignore_ascii_case(name) {
            return Err(bad_name(format!("the display name {shown} is another player's name")));
        }
        Ok(())
    }

    /// Holds a login's name against other newcomers, until the match `key` has answered.
    pub fn begin_login(&mut self, conn: ConnId, key: MatchKey, code: Option<Name>, login: Login) {
        if let Some(mut claim) = login.claim {
            claim.account.last_match = code;
            self.names.pending.insert(conn, (key, claim));
        }
    }

    /// Completes a login that a match has let in. Returns the player's name, unless the login is
    /// a spectator's or an operator has reset or deleted its account meanwhile.
    pub fn confirm_login(&mut self, conn: ConnId) -> Option<Name> {
        let (_, claim) = self.names.pending.remove(&conn)?;
        Some(self.names.confirm(claim, self.access.now()))
    }

    /// Drops a login that a match has refused.
    pub fn cancel_login(&mut self, conn: ConnId) {
        self.names.pending.remove(&conn);
    }

    /// Drops the logins that wait for a match which will never answer.
    pub fn cancel_logins_to(&mut self, key: MatchKey) {
        self.names.pending.retain(|_, (wanted, _)| *wanted != key);
    }

    pub fn has_changes(&self) -> bool {
        self.names.has_changes() || self.access.has_changes()
    }

    pub fn take_changes(&mut self) -> AccountChanges {
        AccountChanges { by_name: self.names.take_changes(), access: self.access.take_changes() }
    }
}
