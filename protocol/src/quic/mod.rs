//! Carries [`Packet`]s over a QUIC connection.
//!
//! The client opens one two-way stream, the control lane. The server opens one one-way stream,
//! the terrain lane. A [`Wire`] has no task of its own: its owner polls it once a tick, which
//! costs no wake-up per packet and can never make the tick wait.

mod stream;
mod window;

use crate::wire::limits::SILENCE_SECONDS;
use crate::wire::{Farewell, Goodbye, Packet};

use quinn::{Connection, ConnectionError, RecvStream, SendStream, Side, TransportConfig, VarInt};
use std::sync::Arc;
use std::time::Duration;
use stream::{Incoming, Outgoing, poll_once};
use window::{Pause, TrickleFactory};

/// The TLS application protocol. It never changes: the version is in the hello.
pub const ALPN: &[u8] = b"secondwind";

/// The most stream bytes that wait for a peer that is not reading, beyond QUIC's send window.
const BACKLOG_BYTES: usize = 512 * 1024;

/// The QUIC settings for one end. Every limit is set, because the defaults let one peer make the
/// other buffer hundreds of megabytes.
#[doc(hidden)]
pub fn transport(side: Side) -> TransportConfig {
    let (two_way_streams, one_way_streams): (u8, u8) = match side {
        Side::Server => (1, 0),
        Side::Client => (0, 1),
    };
    let (window, datagram_bytes): (u32, usize) = match side {
        Side::Server => (64 * 1024, 8 * 1024),
        Side::Client => (256 * 1024, 64 * 1024),
    };
    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(two_way_streams.into())
        .max_concurrent_uni_streams(one_way_streams.into())
        .stream_receive_window(window.into())
        .receive_window((2 * window).into())
        .send_window(128 * 1024)
        .datagram_receive_buffer_size(Some(datagram_bytes))
        // A snapshot that has to queue is stale: keep a few, and let newer ones push them out.
        .datagram_send_buffer_size(4 * 1024)
        .congestion_controller_factory(Arc::new(TrickleFactory))
        .keep_alive_interval(Some(Duration::from_secs(2)))
        .max_idle_timeout(Some(VarInt::from_u32(SILENCE_SECONDS * 1000).into()));
    config
}

/// One end of a connection.
#[derive(Debug)]
pub struct Wire {
    connection: Connection,
    control_out: Outgoing,
    control_in: Incoming,
    terrain_out: Option<Outgoing>,
    terrain_in: Option<Incoming>,
    /// Only the server's end has one.
    pause: Option<Pause>,
    /// Why this end closed, if it did.
    closed: Option<Goodbye>,
}

impl Wire {
    /// The client's end of a new connection.
    #[doc(hidden)]
    pub async fn open(connection: Connection) -> Result<Self, ConnectionError> {
        let control = connection.open_bi().await?;
        Ok(Self::new(connection, control, None))
    }

    /// The server's end. It is ready once the client has written to the control lane.
    #[doc(hidden)]
    pub async fn accept(connection: Connection) -> Result<Self, ConnectionError> {
        let control = connection.accept_bi().await?;
        let terrain = connection.open_uni().await?;
        // It fails only on a stream that the peer has closed, which the next write will notice.
        let _ = terrain.set_priority(-1);
        let pause = Pause::of(&connection);
        Ok(Self { pause, ..Self::new(connection, control, Some(terrain)) })
    }

    fn new(
        connection: Connection,
        (send, control_in): (SendStream, RecvStream),
        terrain: Option<SendStream>,
    ) -> Self {
        let control_out = Outgoing::new(send);
        let terrain_out = terrain.map(Outgoing::new);
        let control_in = Incoming::new(control_in);
        Self {
            connection,
            control_out,
            control_in,
            terrain_out,
            terrain_in: None,
            pause: None,
            closed: None,
        }
    }

    /// The connection itself, for its address and statistics.
    #[doc(hidden)]
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Sends `packet` without waiting. A peer that lets too much pile up is disconnected.
    pub fn send(&mut self, packet: Packet) {
        match packet {
            Packet::Control(bytes) => self.control_out.push(bytes),
            Packet::Terrain(bytes) => {
                if let Some(terrain) = &mut self.terrain_out {
                    terrain.push(bytes);
                }
            }
            Packet::Datagram(bytes) => {
                // A datagram may be lost anyway, and a dead connection shows in `receive`.
                let _ = self.connection.send_datagram(bytes);
                return;
            }
            Packet::Close(goodbye) => return self.close(goodbye),
        }
        self.flush();
    }

    /// Hands over all that has arrived, without waiting. After a [`Packet::Close`] the wire is of
    /// no more use.
    pub fn receive(&mut self, mut deliver: impl FnMut(Packet)) {
        self.flush();
        if self.terrain_out.is_none() && self.terrain_in.is_none() {
            self.terrain_in =
                poll_once(self.connection.accept_uni()).and_then(Result::ok).map(Incoming::new);
        }
        self.control_in.read(|bytes| deliver(Packet::Control(bytes)));
        if let Some(terrain) = &mut self.terrain_in {
            terrain.read(|bytes| deliver(Packet::Terrain(bytes)));
        }
        let mut heard = false;
        while let Some(datagram) = poll_once(self.connection.read_datagram()) {
            match datagram {
                Ok(bytes) => deliver(Packet::Datagram(bytes)),
                Err(error) => {
                    return deliver(Packet::Close(self.closed.take().unwrap_or(goodbye(error))));
                }
            }
            heard = true;
        }
        if let Some(pause) = &self.pause {
            pause.set(!heard);
        }
    }

    fn flush(&mut self) {
        let waiting =
            self.control_out.flush() + self.terrain_out.as_mut().map_or(0, Outgoing::flush);
        if waiting > BACKLOG_BYTES {
            self.close(Goodbye::new(Farewell::NotReading, "too much was left unread"));
        }
    }

    fn close(&mut self, goodbye: Goodbye) {
        self.connection.close((goodbye.why as u32).into(), goodbye.text.as_bytes());
        self.closed.get_or_insert(goodbye);
    }
}

/// Why a connection ended, in the protocol's terms.
#[doc(hidden)]
pub fn goodbye(error: ConnectionError) -> Goodbye {
    match error {
        ConnectionError::ApplicationClosed(close) => {
            let why =
                u32::try_from(close.error_code.into_inner()).ok().and_then(Farewell::from_repr);
            Goodbye::new(why.unwrap_or(Farewell::Lost), String::from_utf8_lossy(&close.reason))
        }
        ConnectionError::TimedOut => Goodbye::new(Farewell::Silent, "the connection timed out"),
        other => Goodbye::new(Farewell::Lost, other),
    }
}
