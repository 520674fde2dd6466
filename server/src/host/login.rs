//! What comes in from a connection: its hello, its requests and inputs, and its end.

use super::session::{Peer, Session};
use super::{ConnId, Host};
use secondwind_game::{Move, Order};
use secondwind_protocol::codec::{self, DecodeError};
use secondwind_protocol::{
    Farewell, Goodbye, Hello, Inputs, Message, Outcome, Packet, Refusal, Request, TICKS_PER_SECOND,
    VERSION, limits,
};

/// The most players that are logged in at once.
pub(crate) const MOST_PLAYERS: usize = 2000;
/// The most requests that wait for a frozen game, from all clients.
const MOST_WAITING: usize = 100_000;

fn malformed(error: DecodeError) -> Goodbye {
    Goodbye::new(Farewell::Malformed, error)
}

impl Host {
    /// A connection has been made. It has a few seconds to say hello.
    pub fn connect(&mut self) -> ConnId {
        let conn = ConnId(self.issue());
        self.peers.insert(conn, Peer::new());
        conn
    }

    /// Takes what has arrived on a connection. One that breaks the protocol is closed with the
    /// reason, and the game goes on.
    pub fn receive(&mut self, conn: ConnId, packet: Packet) {
        let result = match packet {
            Packet::Control(bytes) => self.read_control(conn, &bytes),
            Packet::Datagram(bytes) => self.read_datagram(conn, &bytes),
            Packet::Terrain(_) => {
                Err(Goodbye::new(Farewell::Malformed, "only the server sends terrain"))
            }
            Packet::Close(goodbye) => return self.forget(conn, &goodbye),
        };
        if let Err(goodbye) = result {
            self.close(conn, goodbye);
        }
    }

    fn read_control(&mut self, conn: ConnId, bytes: &[u8]) -> Result<(), Goodbye> {
        self.peers.get_mut(&conn).into_iter().for_each(|peer| peer.frames.push(bytes));
        while let Some(peer) = self.peers.get_mut(&conn)
            && let Some(frame) = peer.frames.pop().map_err(malformed)?
        {
            peer.requests.spend("requests")?;
            peer.quiet = 0;
            match peer.session {
                None => self.greet(conn, &frame)?,
                Some(_) => self.take_request(conn, codec::decode(&frame).map_err(malformed)?)?,
            }
        }
        Ok(())
    }

    fn greet(&mut self, conn: ConnId, frame: &[u8]) -> Result<(), Goodbye> {
        let version: u32 = codec::take(&mut &*frame).map_err(malformed)?;
        if version != VERSION {
            let why = format!(
                "this server speaks protocol version {VERSION}, and the client version {version}"
            );
            return Err(Goodbye::new(Farewell::WrongVersion, why));
        }
        let hello: Hello = codec::decode(frame).map_err(malformed)?;
        limits::check_name(&hello.name).map_err(|why| Goodbye::new(Farewell::BadName, why))?;
        let earlier = self.connection_of(&hello.name);
        if earlier.is_none() && self.online() >= MOST_PLAYERS {
            return Err(Goodbye::new(
                Farewell::Full,
                format!("the server has its {MOST_PLAYERS} players"),
            ));
        }
        if earlier.is_none() && self.overloaded {
            return Err(Goodbye::new(Farewell::Full, "the server is overloaded; try again later"));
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

    fn take_request(&mut self, conn: ConnId, request: Request) -> Result<(), Goodbye> {
        let Some(session) = self.peers.get_mut(&conn).and_then(Peer::session) else {
            return Ok(());
        };
        session.requests = session.requests.wrapping_add(1);
        let (number, name, player) = (session.requests, session.name.clone(), session.player);
        let outcome = match (&request, player) {
            (Request::Say(line), _) if self.chat_command(conn, &name, line) => Outcome::Done,
            (_, None) => Outcome::Refused(Refusal::NotAllowed),
            _ if self.orders.requests.len() >= MOST_WAITING => {
                return Err(Goodbye::new(
                    Farewell::Flooding,
                    "too many requests wait for a frozen game",
                ));
            }
            (_, Some(player)) => {
                self.orders.requests.push((player, number, request));
                return Ok(());
            }
        };
        self.send(conn, &Message::Outcome(number, outcome));
        Ok(())
    }

    fn read_datagram(&mut self, conn: ConnId, bytes: &[u8]) -> Result<(), Goodbye> {
        let Some(peer) = self.peers.get_mut(&conn) else { return Ok(()) };
        peer.datagrams.spend("datagrams")?;
        // A datagram can overtake the hello.
        let Some(session) = &mut peer.session else { return Ok(()) };
        let datagram: Inputs = codec::decode(bytes).map_err(malformed)?;
        peer.quiet = 0;
        session.feed.acknowledge(datagram.terrain_frames);
        session.inputs.accept(&datagram)
    }

    /// Gives the coming tick at most one input from each player.
    pub(super) fn take_inputs(&mut self) {
        for session in self.peers.values_mut().filter_map(Peer::session) {
            if let (Some(player), Some(teleport)) = (session.player, session.teleport) {
                let input = session.inputs.next(teleport);
                self.orders.moves.extend(input.map(|input| Move { player, teleport, input }));
            }
        }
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
        self.forget(conn, &goodbye);
        self.out.packets.push((conn, Packet::Close(goodbye)));
    }

    fn forget(&mut self, conn: ConnId, goodbye: &Goodbye) {
        let Some(peer) = self.peers.remove(&conn) else { return };
        let player = peer.session.as_ref().map(|session| &*session.name);
        match goodbye.why {
            Farewell::Quit | Farewell::Stopping => {
                tracing::debug!(player, "disconnected: {goodbye}")
            }
            _ => tracing::info!(player, "disconnected: {goodbye}"),
        }
        if let Some(session) = peer.session {
            // Their numbers would mean nothing to the player's next connection.
            self.orders.requests.retain(|&(player, ..)| Some(player) != session.player);
            self.orders.admin.push(Order::Leave(session.name));
        }
    }
}
