//! The start and the end of a connection.

use super::intake::malformed;
use super::session::{Peer, Session};
use super::{ConnId, Host};
use secondwind_game::Order;
use secondwind_protocol::{
    Farewell, Goodbye, Hello, Message, Name, Packet, TICKS_PER_SECOND, VERSION, codec, limits,
};

/// The most players that are logged in at once.
pub(crate) const MOST_PLAYERS: usize = 2000;
/// Logins are refused while this many joins, leaves and commands wait for a frozen game.
const MOST_WAITING: usize = 20_000;

impl Host {
    /// A connection has been made. It has a few seconds to say hello.
    pub fn connect(&mut self) -> ConnId {
        let conn = ConnId(self.issue());
        self.peers.insert(conn, Peer::new());
        conn
    }

    pub(super) fn greet(&mut self, conn: ConnId, frame: &[u8]) -> Result<(), Goodbye> {
        let version: u32 = codec::take(&mut &*frame).map_err(malformed)?;
        if version != VERSION {
            let why = format!(
                "this server speaks protocol version {VERSION}, and the client version {version}"
            );
            return Err(Goodbye::new(Farewell::WrongVersion, why));
        }
        let hello: Hello = codec::decode(frame).map_err(malformed)?;
        limits::check_name(&hello.name).map_err(|why| Goodbye::new(Farewell::BadName, why))?;
        if self.accounts.uuid(&hello.name).is_none() && self.game.is_tag(&hello.name) {
            return Err(Goodbye::new(Farewell::BadName, "an NPC has that name"));
        }
        let earlier = self.connection_of(&hello.name);
        if earlier.is_none() && self.online() >= MOST_PLAYERS {
            return Err(Goodbye::new(
                Farewell::Full,
                format!("the server has its {MOST_PLAYERS} players"),
            ));
        }
        // Whoever still has a body or a place in the game may always come back to it.
        let awaited = || self.told.players.values().any(|dealt| *dealt.card.name == hello.name);
        if self.overloaded && !awaited() {
            return Err(Goodbye::new(Farewell::Full, "the server is overloaded; try again later"));
        }
        if self.orders.admin.len() >= MOST_WAITING {
            return Err(Goodbye::new(Farewell::Full, "too many logins wait for a frozen game"));
        }
        let uuid = self.accounts.log_in(&hello)?;
        if let Some(earlier) = earlier {
            self.close(
                earlier,
                Goodbye::new(Farewell::Replaced, "this player has logged in again"),
            );
        }
        let mut session = Session::new(hello.name.into());
        session.send(&Message::Welcome { uuid });
        session.send(&self.briefing);
        self.orders.admin.push(Order::Join(session.name.clone()));
        self.peers.entry(conn).and_modify(|peer| peer.session = Some(Box::new(session)));
        Ok(())
    }

    /// A player's silence is counted only while game time runs, so that a driver in lockstep can
    /// take as long as it likes.
    pub(super) fn drop_the_silent(&mut self, time_runs: bool) {
        let mut silent = Vec::new();
        for (&conn, peer) in &mut self.peers {
            peer.requests.refill();
            peer.datagrams.refill();
            let (what, seconds) = match peer.session {
                Some(_) => ("nothing was heard", limits::SILENCE_SECONDS),
                None => ("there was no hello", limits::HELLO_SECONDS),
            };
            peer.quiet += u32::from(time_runs || peer.session.is_none());
            if peer.quiet > seconds * TICKS_PER_SECOND {
                silent.push((
                    conn,
                    Goodbye::new(Farewell::Silent, format!("{what} for {seconds} s")),
                ));
            }
        }
        silent.into_iter().for_each(|(conn, goodbye)| self.close(conn, goodbye));
    }

    /// Who has logged in on a connection.
    pub(crate) fn name_on(&self, conn: ConnId) -> Option<Name> {
        Some(self.peers.get(&conn)?.session.as_ref()?.name.clone())
    }

    pub(super) fn connection_of(&self, name: &str) -> Option<ConnId> {
        self.sessions().find(|(_, session)| *session.name == *name).map(|(conn, _)| conn)
    }

    pub(super) fn send(&mut self, conn: ConnId, message: &Message) {
        self.peers
            .get_mut(&conn)
            .and_then(Peer::session)
            .into_iter()
            .for_each(|session| session.send(message));
    }

    pub(super) fn close(&mut self, conn: ConnId, goodbye: Goodbye) {
        self.forget(conn);
        self.out.packets.push((conn, Packet::Close(goodbye)));
    }

    pub(super) fn forget(&mut self, conn: ConnId) {
        if let Some(session) = self.peers.remove(&conn).and_then(|peer| peer.session) {
            // Their numbers would mean nothing to the player's next connection.
            self.orders.requests.retain(|&(player, ..)| Some(player) != session.player);
            self.orders.admin.push(Order::Leave(session.name));
        }
    }
}
