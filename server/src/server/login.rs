//! The one way in: the accounts check a hello, the router finds it a match, and the match has the
//! last word. Nothing changes for anyone else until that match has let the player in.

use super::ServerCore;
use super::routes::{Loss, Route, Seat};
use crate::accounts::Access;
use crate::handle::{ConnId, MatchKey};
use crate::host::{Arrival, Input, Rights, replaced};
use crate::router::JoinRequest;
use secondwind_protocol::{Farewell, Goodbye, Hello, Name, Profile};
use std::collections::BTreeSet;
use std::time::Duration;

impl ServerCore {
    /// Hands a connection that has said hello to its match.
    pub(super) fn log_in(
        &mut self,
        conn: ConnId,
        hello: &Hello,
        profile: Profile,
    ) -> Result<(), Goodbye> {
        let Some(&mut Route::AwaitingHello(_, from)) = self.routes.get_mut(conn) else {
            return Ok(());
        };
        let login = self.accounts.check_login(hello, &profile, from)?;
        if profile.spectate && !self.router.settings().spectators {
            return Err(Goodbye::new(Farewell::Kicked, "this server does not allow spectators"));
        }
        let (name, ticket_match) = (login.name().cloned(), login.ticket_match.as_deref());
        let request = JoinRequest {
            name: name.as_ref(),
            profile: &profile,
            ticket_match,
            last_match: login.last_match(),
            from,
        };
        let key = self.router.place(&request, self.accounts.access.now())?;
        self.clear_ended_matches();

        let rights = name.as_ref().map(|name| rights_of(name, &self.accounts.access, &self.traced));
        let rights = rights.unwrap_or_default();
        let seat = Route::InMatch(Seat {
            key,
            name: name.clone(),
            identity: login.identity.clone(),
            address: from,
            is_admitted: false,
            rights: rights.clone(),
            round_trip: Duration::ZERO,
            loss: Loss::default(),
            queued_bytes: 0,
        });
        let route = self.routes.get_mut(conn).map(|route| std::mem::replace(route, seat));
        let Some(Route::AwaitingHello(connection, _)) = route else { return Ok(()) };
        let arrival = Arrival {
            conn,
            connection: *connection,
            is_maker: name.is_some() && self.router.opener(key) == name.as_ref(),
            holds_lobby: profile.holds_lobby,
            access: self.router.access(key),
            name,
            uuid: login.uuid(),
            display_name: profile.display_name,
            team: login.team.clone(),
            rights,
            match_code: self.router.code(key).filter(|_| self.has_many_matches()).cloned(),
        };
        self.accounts.begin_login(conn, key, self.router.code(key).cloned(), login);
        self.routes.tell_match(conn, Input::Arrival(Box::new(arrival)), &mut self.router);
        Ok(())
    }

    /// Completes a login that the match `key` has let in. It replaces the player's earlier one.
    pub(super) fn confirm_login(&mut self, conn: ConnId, key: MatchKey) {
        let Some(name) = self.accounts.confirm_login(conn) else { return };
        let is_earlier = |seat: &Seat| seat.is_admitted && seat.name.as_ref() == Some(&name);
        let goodbye = replaced();
        self.close_seats(is_earlier, &goodbye);
        if let Some(Route::InMatch(seat)) = self.routes.get_mut(conn) {
            seat.is_admitted = true;
        }
        self.router.note_login(key, name);
        if let Some(notice) = self.router.drain_notice() {
            self.routes.tell_match(conn, Input::Notice(conn, notice.into()), &mut self.router);
        }
    }

    /// Disconnects whoever the bans and the allowlist no longer let in, and updates the others' rights.
    pub(super) fn enforce_access(&mut self) {
        let access = &self.accounts.access;
        let shut_out = self.routes.seats().filter_map(|(conn, seat)| {
            Some((conn, access.check_entry(seat.identity.as_deref(), seat.address).err()?))
        });
        for (conn, goodbye) in shut_out.collect::<Vec<_>>() {
            self.close(conn, goodbye);
        }
        self.update_rights();
    }

    /// Tells the matches of any change in who may give commands and chat, and who is traced.
    pub(super) fn update_rights(&mut self) {
        let access = &self.accounts.access;
        self.routes.update_rights(|name| rights_of(name, access, &self.traced), &mut self.router);
    }
}

fn rights_of(name: &str, access: &Access, traced: &BTreeSet<Name>) -> Rights {
    Rights {
        is_operator: access.is_operator(name),
        mute_notice: access.mute_notice(name),
        is_traced: traced.contains(name),
    }
}
