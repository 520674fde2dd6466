//! One end of a connection: QUIC's state machine, and the three lanes on top of it.

use super::arrivals::Arrivals;
use super::config;
use super::stream::{self, Outgoing};
use super::window::Pause;
use crate::wire::{Farewell, Goodbye, Packet};
use bytes::Bytes;
use quinn_proto::{
    ConnectionError, ConnectionEvent, ConnectionStats, Dir, Event, Side, StreamEvent, StreamId,
    TransportErrorCode,
};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

/// The most stream bytes that wait for a peer that is not reading, beyond QUIC's send window.
const BACKLOG_BYTES: usize = 512 * 1024;

/// One of an [`Endpoint`](super::Endpoint)'s connections.
#[derive(Debug)]
pub struct Connection {
    pub(super) quic: quinn_proto::Connection,
    has_shaken_hands: bool,
    control: Outgoing,
    /// The terrain stream, for writing. Only the server's end writes to it.
    terrain_out: Outgoing,
    /// The terrain stream, for reading. Only the client's end has one.
    terrain_in: Option<StreamId>,
    /// Whether a stream may have something to read. On most ticks none has.
    streams_readable: bool,
    datagrams: Arrivals,
    /// When the latest UDP packet came.
    heard_at: Instant,
    /// A copy of quinn's figure, which is asked for on every tick and lies in other cache lines.
    round_trip: Duration,
    /// Pauses the congestion window's trickle. Only the server's end has one.
    pause: Option<Pause>,
    goodbye: Option<Goodbye>,
}

impl Connection {
    pub(super) fn new(quic: quinn_proto::Connection) -> Self {
        Self {
            pause: quic.side().is_server().then(Pause::default),
            datagrams: Arrivals::new(config::datagram_bytes(quic.side())),
            heard_at: Instant::now(),
            round_trip: quic.rtt(),
            quic,
            has_shaken_hands: false,
            control: Outgoing::default(),
            terrain_out: Outgoing::default(),
            terrain_in: None,
            streams_readable: false,
            goodbye: None,
        }
    }

    /// Whether the handshake has succeeded.
    pub fn has_shaken_hands(&self) -> bool {
        self.has_shaken_hands
    }

    /// Whether the control lane has been opened. A server sees that when the client first writes.
    pub fn has_lanes(&self) -> bool {
        self.control.id.is_some()
    }

    /// Why the connection ended, if it has.
    pub fn goodbye(&self) -> Option<&Goodbye> {
        self.goodbye.as_ref()
    }

    /// Where the peer is now. A client's address may change.
    pub fn remote_address(&self) -> SocketAddr {
        self.quic.remote_address()
    }

    /// QUIC's smoothed round-trip time.
    pub fn round_trip(&self) -> Duration {
        self.round_trip
    }

    /// Counts of what the connection has sent, received and lost.
    pub fn stats(&self) -> ConnectionStats {
        self.quic.stats()
    }

    /// Queues `packet` for the next transmission.
    pub(super) fn send(&mut self, packet: Packet) {
        match packet {
            _ if self.goodbye.is_some() => {}
            Packet::Control(bytes) => {
                self.control.push(bytes);
                self.flush_streams();
            }
            Packet::Terrain(bytes) if self.quic.side().is_server() => {
                self.terrain_out.push(bytes);
                self.flush_streams();
            }
            Packet::Terrain(_) => {}
            Packet::Datagram(bytes) => {
                // A datagram that the peer cannot take is dropped, as any datagram may be.
                let _ = self.quic.datagrams().send(bytes, true);
            }
            Packet::Close(goodbye) => self.close(goodbye),
        }
    }

    /// Takes a UDP packet that the endpoint has found to be this connection's.
    pub(super) fn handle_packet(&mut self, packet: ConnectionEvent, arrived: Instant) {
        self.quic.handle_event(packet);
        self.handle_events();
        while let Some(datagram) = self.quic.datagrams().recv() {
            self.datagrams.push(datagram, arrived);
        }
        (self.heard_at, self.round_trip) = (arrived, self.quic.rtt());
    }

    /// Delivers every packet that has arrived, with the time by which it had. Returns whether there
    /// is now something to transmit.
    pub(super) fn receive(&mut self, mut deliver: impl FnMut(Packet, Instant)) -> bool {
        let mut must_transmit = false;
        let heard_at = self.heard_at;
        if std::mem::take(&mut self.streams_readable) {
            if let Some(id) = self.control.id {
                let deliver = |bytes| deliver(Packet::Control(bytes), heard_at);
                must_transmit |= stream::read(&mut self.quic, id, deliver);
            }
            if let Some(id) = self.terrain_in {
                let deliver = |bytes| deliver(Packet::Terrain(bytes), heard_at);
                must_transmit |= stream::read(&mut self.quic, id, deliver);
            }
        }
        let mut heard = false;
        while let Some((bytes, arrived)) = self.datagrams.pop() {
            deliver(Packet::Datagram(bytes), arrived);
            heard = true;
        }
        if let Some(pause) = &mut self.pause {
            pause.set(&self.quic, !heard);
        }
        if let Some(goodbye) = &self.goodbye {
            deliver(Packet::Close(goodbye.clone()), heard_at);
        }
        must_transmit
    }

    /// Acts on what QUIC has to report, after a datagram or a timeout.
    pub(super) fn handle_events(&mut self) {
        while let Some(event) = self.quic.poll() {
            match event {
                Event::Connected => {
                    self.has_shaken_hands = true;
                    self.open_lanes();
                }
                Event::Stream(StreamEvent::Opened { .. } | StreamEvent::Available { .. }) => {
                    self.open_lanes();
                }
                Event::Stream(StreamEvent::Readable { .. }) => self.streams_readable = true,
                Event::Stream(StreamEvent::Writable { .. }) => self.flush_streams(),
                Event::ConnectionLost { reason } => {
                    self.goodbye.get_or_insert_with(|| goodbye(reason));
                }
                _ => {}
            }
        }
    }

    /// Opens or accepts each stream that is still missing, if the peer allows that yet.
    fn open_lanes(&mut self) {
        let quic = &mut self.quic;
        match quic.side() {
            Side::Client => {
                self.control.id = self.control.id.or_else(|| quic.streams().open(Dir::Bi));
                self.terrain_in = self.terrain_in.or_else(|| quic.streams().accept(Dir::Uni));
            }
            Side::Server => {
                self.control.id = self.control.id.or_else(|| quic.streams().accept(Dir::Bi));
                self.terrain_out.id = self.terrain_out.id.or_else(|| {
                    let id = quic.streams().open(Dir::Uni)?;
                    quic.send_stream(id).set_priority(-1).ok()?;
                    Some(id)
                });
            }
        }
        // A stream's first bytes are reported only as its opening.
        self.streams_readable = true;
        self.flush_streams();
    }

    fn flush_streams(&mut self) {
        let waiting = self.control.flush(&mut self.quic) + self.terrain_out.flush(&mut self.quic);
        if waiting > BACKLOG_BYTES {
            self.close(Goodbye::new(Farewell::NotReading, "too much was left unread"));
        }
    }

    fn close(&mut self, goodbye: Goodbye) {
        let reason = Bytes::copy_from_slice(goodbye.text.as_bytes());
        self.quic.close(Instant::now(), (goodbye.why as u32).into(), reason);
        self.goodbye.get_or_insert(goodbye);
    }
}

/// Why a connection ended, in the protocol's terms.
fn goodbye(error: ConnectionError) -> Goodbye {
    match error {
        ConnectionError::ApplicationClosed(close) => {
            let why =
                u32::try_from(close.error_code.into_inner()).ok().and_then(Farewell::from_repr);
            Goodbye::new(why.unwrap_or(Farewell::Lost), String::from_utf8_lossy(&close.reason))
        }
        ConnectionError::ConnectionClosed(close)
            if close.error_code == TransportErrorCode::CONNECTION_REFUSED =>
        {
            // QUIC's refusal has no room for a reason, so list every reason that a server can have.
            let text = "the server refused the connection: it is full or overloaded, or this \
                        address is at its limit";
            Goodbye::new(Farewell::Full, text)
        }
        ConnectionError::TimedOut => Goodbye::new(Farewell::Silent, "the connection timed out"),
        other => Goodbye::new(Farewell::Lost, other),
    }
}
