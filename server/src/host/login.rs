//! Whether a hello is let in, and the start of its session.

use super::access::Access;
use super::accounts::Accounts;
use super::cards::ReplicatedCards;
use super::connection::Greeting;
use super::connections::{ConnId, Connections};
use super::lane::Shared;
use super::orders::PendingOrders;
use super::session::Session;
use secondwind_game::Game;
use secondwind_protocol::{Farewell, Goodbye, Message, Name, Version, limits};
use uuid::Uuid;

/// The most players that are logged in at once.
const MOST_PLAYERS: usize = 4000;

/// What a login reads. What it changes is in the signature of [`Self::log_in`].
pub(super) struct Login<'a> {
    pub game: &'a Game,
    pub access: &'a Access,
    pub briefing: &'a Shared<Message>,
    pub overloaded: bool,
    pub allows_spectators: bool,
}

impl Login<'_> {
    /// Starts a session on `conn`, in place of any that the player already has.
    pub fn log_in(
        &self,
        conn: ConnId,
        Greeting { version, hello, profile }: Greeting,
        accounts: &mut Accounts,
        cards: &mut ReplicatedCards,
        connections: &mut Connections,
        orders: &mut PendingOrders,
    ) -> Result<(), Goodbye> {
        if profile.spectate {
            return self.start_watching(conn, version, connections);
        }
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
        if self.overloaded && !cards.has_player(name) {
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
        if let Some(display_name) = &profile.display_name {
            check_display_name(display_name, name, accounts, cards)
                .map_err(|why| Goodbye::new(Farewell::BadName, why))?;
        }
        let uuid = accounts.log_in(&hello, from, self.access.now())?;

        if let Some(earlier) = earlier {
            let goodbye = Goodbye::new(Farewell::Replaced, "this player has logged in again");
            connections.close(earlier, goodbye, orders);
        }
        // A display name is speech too.
        let display_name = profile.display_name.filter(|_| self.access.mute_notice(name).is_none());
        let name = Name::from(hello.name);
        let mut session = Session::new(Some(name.clone()), version);
        cards.set_display_name(name.clone(), display_name);
        session.send(&Message::Welcome { uuid });
        session.share(self.briefing);
        orders.join(name);
        if let Some(connection) = connections.get_mut(conn) {
            connection.start_session(session);
        }
        Ok(())
    }

    fn start_watching(
        &self,
        conn: ConnId,
        version: Version,
        connections: &mut Connections,
    ) -> Result<(), Goodbye> {
        if !self.allows_spectators {
            return Err(Goodbye::new(Farewell::Kicked, "this server does not allow spectators"));
        }
        if self.overloaded {
            return Err(Goodbye::new(Farewell::Full, "the server is overloaded; try again later"));
        }
        let Some(connection) = connections.get_mut(conn) else { return Ok(()) };
        self.access.check_bans(None, connection.address())?;
        let mut session = Session::new(None, version);
        session.send(&Message::Welcome { uuid: Uuid::nil() });
        session.share(self.briefing);
        connection.start_session(session);
        Ok(())
    }
}

/// Nobody may pass for another player by taking their name, or what they are shown as.
fn check_display_name(
    display_name: &str,
    name: &str,
    accounts: &Accounts,
    cards: &ReplicatedCards,
) -> Result<(), String> {
    limits::check_display_name(display_name)?;
    let shown = &limits::visible_part(display_name);
    let is_claimed = accounts.uuid(shown).is_some() || accounts.in_another_case(shown).is_some();
    if is_claimed && !shown.eq_ignore_ascii_case(name) {
        return Err(format!("the display name {shown} is another player's name"));
    }
    let wanted = shown.to_lowercase();
    let is_same = |other| limits::visible_part(other).to_lowercase() == wanted;
    if !shown.eq_ignore_ascii_case(name) && cards.display_names_of_others(name).any(is_same) {
        return Err(format!("another player here is called {shown}"));
    }
    Ok(())
}
