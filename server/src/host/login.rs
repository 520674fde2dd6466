//! Whether a game has room for a hello, and the start of its session.

use super::cards::ReplicatedCards;
use super::connection::Greeting;
use super::connections::{ConnId, Connections};
use super::lane::Shared;
use super::members::Members;
use super::orders::PendingOrders;
use super::session::Session;
use secondwind_game::Game;
use secondwind_protocol::{Farewell, Goodbye, Message, Name, limits};
use uuid::Uuid;

/// The most players that are logged in at once.
const MOST_PLAYERS: usize = 4000;

/// What a login reads. What it changes is in the signature of [`Self::log_in`].
pub(super) struct Login<'a> {
    pub game: &'a Game,
    pub briefing: &'a Shared<Message>,
    /// The game's code, if it is one of many matches.
    pub match_code: Option<&'a Name>,
    /// The player's account, if they have been authenticated already.
    pub uuid: Option<Uuid>,
    pub overloaded: bool,
    pub allows_spectators: bool,
}

impl Login<'_> {
    /// Starts a session on `conn`, in place of any that the player already has.
    pub fn log_in(
        &self,
        conn: ConnId,
        greeting: Greeting,
        members: &mut Members,
        cards: &mut ReplicatedCards,
        connections: &mut Connections,
        orders: &mut PendingOrders,
    ) -> Result<(), Goodbye> {
        // This comes first, so that a login for which there is no room claims no name.
        self.check_room(&greeting, cards, connections, orders)?;
        let from = connections.get_mut(conn).and_then(|connection| connection.address());
        let uuid = self.uuid.map_or_else(|| members.authenticate(&greeting, from), Ok)?;

        let Greeting { hello, profile, claims } = greeting;
        let name = (!profile.spectate).then(|| Name::from(hello.name));
        if let Some(name) = &name {
            if let Some(earlier) = connections.find_player(name) {
                let goodbye = Goodbye::new(Farewell::Replaced, "this player has logged in again");
                connections.close(earlier, goodbye, orders);
            }
            // A display name is speech too.
            let is_muted = members.access.mute_notice(name).is_some();
            cards.set_display_name(name.clone(), profile.display_name.filter(|_| !is_muted));
            orders.join(name.clone(), claims.and_then(|claims| claims.team).map(Name::from));
        }
        let mut session = Session::new(name);
        session.send(&Message::Welcome { uuid });
        session.share(self.briefing);
        if let Some(code) = self.match_code {
            session.send(&Message::Match(code.clone()));
        }
        if let Some(connection) = connections.get_mut(conn) {
            connection.start_session(session);
        }
        Ok(())
    }

    fn check_room(
        &self,
        Greeting { hello, profile, .. }: &Greeting,
        cards: &ReplicatedCards,
        connections: &Connections,
        orders: &PendingOrders,
    ) -> Result<(), Goodbye> {
        let name = &hello.name;
        let refuse = |why, text: &str| Err(Goodbye::new(why, text));
        if self.match_code.is_none() && (profile.match_code.is_some() || profile.private) {
            return refuse(Farewell::NoSuchMatch, "this server runs one game, and has no matches");
        }
        if profile.spectate && !self.allows_spectators {
            return refuse(Farewell::Kicked, "this server does not allow spectators");
        }
        // Whoever still has a body or a place in the game may always come back to it.
        if self.overloaded && (profile.spectate || !cards.has_player(name)) {
            return refuse(Farewell::Full, "the server is overloaded; try again later");
        }
        if profile.spectate {
            return Ok(());
        }
        if self.game.player_id(name).is_none() && self.game.is_tag(name) {
            return refuse(Farewell::BadName, "an NPC has that name");
        }
        if connections.find_player(name).is_none() && connections.online() >= MOST_PLAYERS {
            return refuse(Farewell::Full, &format!("the server has its {MOST_PLAYERS} players"));
        }
        if !orders.has_room_for_login() {
            return refuse(Farewell::Full, "too many logins wait for a frozen game");
        }
        // Nobody may pass for another player by taking what they are shown as.
        let shown = profile.display_name.as_deref().map(limits::visible_part);
        let Some(shown) = shown.filter(|shown| !shown.eq_ignore_ascii_case(name)) else {
            return Ok(());
        };
        let wanted = shown.to_lowercase();
        let is_same = |other| limits::visible_part(other).to_lowercase() == wanted;
        if cards.display_names_of_others(name).any(is_same) {
            return refuse(Farewell::BadName, &format!("another player here is called {shown}"));
        }
        Ok(())
    }
}
