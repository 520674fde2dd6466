//! What comes in from a connection: its requests and inputs, which become the next tick's orders.

use super::session::Peer;
use super::{ConnId, Host};
use secondwind_game::Move;
use secondwind_protocol::codec::{self, DecodeError};
use secondwind_protocol::{Farewell, Goodbye, Inputs, Message, Outcome, Packet, Refusal, Request};

/// The most requests that wait for a frozen game, from all clients.
const MOST_WAITING: usize = 100_000;

pub(super) fn malformed(error: DecodeError) -> Goodbye {
    Goodbye::new(Farewell::Malformed, error)
}

impl Host {
    /// Takes what has arrived on a connection. One that breaks the protocol is closed with the
    /// reason, and the game goes on.
    pub fn receive(&mut self, conn: ConnId, packet: Packet) {
        let result = match packet {
            Packet::Control(bytes) => self.read_control(conn, &bytes),
            Packet::Datagram(bytes) => self.read_datagram(conn, &bytes),
            Packet::Terrain(_) => {
                Err(Goodbye::new(Farewell::Malformed, "only the server sends terrain"))
            }
            Packet::Close(_) => return self.forget(conn),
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

    fn take_request(&mut self, conn: ConnId, request: Request) -> Result<(), Goodbye> {
        let Some(session) = self.peers.get_mut(&conn).and_then(Peer::session) else {
            return Ok(());
        };
        session.requests = session.requests.wrapping_add(1);
        let (number, name, player) = (session.requests, session.name.clone(), session.player);
        let outcome = match (&request, player) {
            (Request::Say(line), _) if self.chat_command(conn, &name, line) => Outcome::Done,
            (_, None) => Outcome::Refused(Refusal::NotAllowed),
            // A recording is JSON, which could not hold it.
            _ if !request.is_finite() => Outcome::Refused(Refusal::OutOfBounds),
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
}
