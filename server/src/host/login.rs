//! Whether a match has room for an arrival, and the start of the arrival's session.

use super::Host;
use super::session::Session;
use super::step::{Arrival, Input};
use secondwind_game::Report;
use secondwind_protocol::{Farewell, Goodbye, Message, Packet, limits};

/// The most players that are logged in to one match.
const MOST_PLAYERS: usize = 4000;

/// Why a player's earlier connection ends when they log in again.
pub(crate) fn replaced() -> Goodbye {
    Goodbye::new(Farewell::Replaced, "this player has logged in again")
}

impl Host {
    pub(super) fn admit(&mut self, arrival: Arrival) {
        let conn = arrival.conn;
        if let Err(goodbye) = self.check_arrival(&arrival) {
            return self.output.refused.push((conn, goodbye));
        }
        self.start_session(arrival);
        self.output.admitted.push(conn);
        // Requests may have come in the same packet as the hello.
        self.take(Input::Packet(conn, Packet::Control(Default::default()), Default::default()));
    }

    /// Makes every check that can refuse an arrival, and changes nothing.
    fn check_arrival(&self, arrival: &Arrival) -> Result<(), Goodbye> {
        let refuse = |why, text: &str| Err(Goodbye::new(why, text));
        // A player who still has a body or a place in the game may always come back to it.
        if self.overloaded && !arrival.name.as_ref().is_some_and(|name| self.cards.has_player(name))
        {
            return refuse(Farewell::Full, "the server is overloaded; try again later");
        }
        let Some(name) = &arrival.name else { return Ok(()) };
        if self.playback.is_some() {
            return refuse(Farewell::Kicked, "this server shows a recording, to spectators only");
        }
        if self.game.player_id(name).is_none() && self.game.is_tag(name) {
            return refuse(Farewell::BadName, "an NPC has that name");
        }
        if self.game.is_name_of_bot(name) {
            return refuse(Farewell::BadName, "a bot here has that name");
        }
        if self.sessions.online() >= MOST_PLAYERS && self.sessions.find_player(name).is_none() {
            return refuse(Farewell::Full, &format!("the server has its {MOST_PLAYERS} players"));
        }
        if !self.orders.has_room_for_login() {
            return refuse(Farewell::Full, "too many logins wait for a frozen game");
        }
        // Nobody may pass for another player by taking that player's display name.
        let shown = arrival.display_name.as_deref().map(limits::visible_part);
        let Some(shown) = shown.filter(|shown| !shown.eq_ignore_ascii_case(name)) else {
            return Ok(());
        };
        let wanted = shown.to_lowercase();
        let is_same = |other| limits::visible_part(other).to_lowercase() == wanted;
        if self.cards.display_names_of_others(name).any(is_same) {
            return refuse(Farewell::BadName, &format!("another player here is called {shown}"));
        }
        Ok(())
    }

    /// Starts a session, in place of any that the player already has in this match. The server
    /// closes the earlier connection, whichever match that is in.
    fn start_session(&mut self, arrival: Arrival) {
        let Arrival {
            conn,
            connection,
            name,
            uuid,
            display_name,
            team,
            rights,
            match_code,
            is_maker,
            holds_lobby,
            access,
        } = arrival;
        let was_awaited = self.awaited.extract_if(.., |it| Some(&*it) == name.as_ref()).count() > 0;
        if let Some(name) = name.as_ref().filter(|_| !was_awaited) {
            if let Some(earlier) = self.sessions.find_player(name) {
                self.sessions.remove(earlier, &replaced(), &mut self.orders);
            }
            self.hold.note_login(name);
            // A display name is speech too.
            let is_muted = rights.mute_notice.is_some();
            self.cards.set_display_name(name.clone(), display_name.filter(|_| !is_muted));
            self.has_newcomer |= self.game.player_id(name).is_none();
            self.orders.join(name.clone(), team);
            if is_maker && holds_lobby {
                self.orders.hold_lobby(name.clone());
            }
        }
        let mut session = Session::new(connection, name, rights);
        session.control.send(&Message::Welcome { uuid });
        session.control.share(&self.briefing);
        if let Some(code) = match_code {
            session.control.send(&Message::Match(code));
        }
        if access.private || access.spectators {
            session.control.send(&Message::Access(access));
        }
        if is_maker {
            session.is_maker = true;
            session.control.send(&Message::Maker);
        }
        self.playback.iter().for_each(|playback| playback.greet(&mut session));
        self.sessions.insert(conn, session);
        if was_awaited {
            // The player is in the game already, so the client need not wait for a tick.
            self.replicate_live(&Report::default());
        }
    }
}
