//! Who the players of a server are, and whether they may come in, whichever game they play.

use super::access::Access;
use super::accounts::Accounts;
use super::connection::Greeting;
use super::ticket::TicketKey;
use crate::address::Address;
use secondwind_game::{RestoreError, Save};
use secondwind_protocol::{Farewell, Goodbye, limits};
use uuid::Uuid;

#[derive(Debug)]
pub(crate) struct Members {
    pub(super) accounts: Accounts,
    pub(super) access: Access,
    tickets: Option<TicketKey>,
}

impl Members {
    pub fn restore(save: &Save) -> Result<Self, RestoreError> {
        Ok(Self {
            accounts: Accounts::restore(save)?,
            access: Access::restore(save)?,
            tickets: None,
        })
    }

    /// Takes what a live server knows only once it has its certificate and has read its options.
    pub fn configure(
        &mut self,
        fingerprint: &str,
        names_per_address: u32,
        tickets: Option<TicketKey>,
    ) {
        self.accounts.set_fingerprint(fingerprint);
        self.accounts.limit_new_names(names_per_address);
        self.tickets = tickets;
    }

    /// Where tickets are needed, checks a greeting's and puts what it says in place of the rest.
    pub(super) fn read_ticket(&self, greeting: &mut Greeting) -> Result<(), Goodbye> {
        let Some(key) = &self.tickets else { return Ok(()) };
        let claims = key.check(greeting.profile.ticket.as_deref(), self.access.now())?;
        greeting.hello.name.clone_from(&claims.name);
        greeting.claims = Some(claims);
        Ok(())
    }

    /// Checks that a player is who they say and may come in. A first login claims the name.
    pub(super) fn authenticate(
        &mut self,
        greeting: &Greeting,
        from: Option<Address>,
    ) -> Result<Uuid, Goodbye> {
        let Greeting { hello, profile, claims, .. } = greeting;
        let name = &hello.name;
        if profile.spectate {
            let known = claims.as_ref().map(|claims| &*claims.name);
            return self.access.check_bans(known, from).map(|()| Uuid::nil());
        }
        let bad_name = |why| Goodbye::new(Farewell::BadName, why);
        limits::check_name(name).map_err(bad_name)?;
        self.access.check_login(name, from)?;
        if self.accounts.uuid(name).is_none() {
            self.access.check_new_name(name)?;
        }
        if let Some(display_name) = &profile.display_name {
            self.check_display_name(display_name, name).map_err(bad_name)?;
        }
        match claims {
            Some(_) => self.accounts.log_in_by_ticket(hello, from),
            None => self.accounts.log_in(hello, from, self.access.now()),
        }
    }

    /// Nobody may pass for another player by being shown under their name.
    fn check_display_name(&self, display_name: &str, name: &str) -> Result<(), String> {
        limits::check_display_name(display_name)?;
        let shown = &limits::visible_part(display_name);
        let is_claimed =
            self.accounts.uuid(shown).is_some() || self.accounts.in_another_case(shown).is_some();
        if is_claimed && !shown.eq_ignore_ascii_case(name) {
            return Err(format!("the display name {shown} is another player's name"));
        }
        Ok(())
    }

    pub(super) fn has_changes(&self) -> bool {
        self.accounts.has_changes() || self.access.has_changes()
    }

    pub(super) fn take_changes(&mut self, save: &mut Save) {
        self.accounts.take_changes(save);
        self.access.take_changes(save);
    }
}
