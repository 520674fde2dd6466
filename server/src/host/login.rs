//! Whether a hello is let in, and the start of its session.

use super::access::Access;
use super::accounts::Accounts;
use super::cards::ReplicatedCards;
use super::connections::{ConnId, Connections};
use super::orders::PendingOrders;
use super::session::Session;
use secondwind_game::Game;
use secondwind_protocol::{Farewell, Goodbye, Hello, Message, limits};

/// The most players that are logged in at once.
const MOST_PLAYERS: usize = 4000;

/// What a login reads. What it changes is in the signature of [`Self::log_in`].
pub(super) struct Login<'a> {
    pub game: &'a Game,
    pub access: &'a Access,
    pub cards: &'a ReplicatedCards,
    pub briefing: &'a Message,
    pub overloaded: bool,
}

impl Login<'_> {
    /// Starts a session on `conn`, in place of any that the player already has.
    pub fn log_in(
        &self,
        conn: ConnId,
        hello: Hello,
        accounts: &mut Accounts,
        connections: &mut Connections,
        orders: &mut PendingOrders,
    ) -> Result<(), Goodbye> {
        let name = &hello.name;
        limits::check_name(name).map_err(|why| Goodbye::new(Farewell::BadName, why))?;
        let is_new = accounts.uuid(name).is_none();
        if is_new && self.game.is_tag(name) {
            return Err(Goodbye::new(Farewell::BadName, "an NPC has that name"));
        }
        let earlier = connections.find_player(name);
        if earlier.is_none() && connections.online() >= MOST_PLAYERS {
            let why = format!("the server has its {MOST_PLAYERS} players");
            return Err(Goodbye::new(Farewell::Full, why));
        }
        // Whoever still has a body or a place in the game may always come back to it.
        if self.overloaded && !self.cards.has_player(name) {
            return Err(Goodbye::new(Farewell::Full, "the server is overloaded; try again later"));
        }
        if !orders.has_room_for_login() {
            return Err(Goodbye::new(Farewell::Full, "too many logins wait for a frozen game"));
        }
        let from = connections.get_mut(conn).and_then(|connection| connection.address());
        self.access.check_login(name, from)?;
        if is_new {
            self.access.check_new_name(name)?;
        }
        let uuid = accounts.log_in(&hello, from, self.access.now())?;

        if let Some(earlier) = earlier {
            let goodbye = Goodbye::new(Farewell::Replaced, "this player has logged in again");
            connections.close(earlier, goodbye, orders);
        }
        let mut session = Session::new(hello.name.into());
        session.send(&Message::Welcome { uuid });
        session.send(self.briefing);
        orders.join(session.name().clone());
        if let Some(connection) = connections.get_mut(conn) {
            connection.start_session(session);
        }
        Ok(())
    }
}
