//! Carries [`Packet`](crate::Packet)s over QUIC.
//!
//! The client opens one two-way stream, the control lane. The server opens one one-way stream,
//! the terrain lane. A [`Wire`] has no task of its own: its owner polls it once a tick, which
//! costs no wake-up per packet and can never make the tick wait.

// The server and the bots share one driver. Its modules, in layers from the top down:

mod wire;

mod alarm;

mod endpoint;

mod connection;
mod schedule;
mod socket;

mod arrivals;
mod config;
mod inbox;
mod outbox;
mod stream;

#[cfg(target_os = "linux")]
mod sendmmsg;
mod window;

pub use wire::Wire;

// What only Secondwind's own crates share. It may change with any release.
#[doc(hidden)]
pub use {
    alarm::Alarm,
    config::{SOCKET_BUFFER_BYTES, WAITING_HANDSHAKES},
    connection::Connection,
    endpoint::{ConnectionKey, Endpoint},
    schedule::Wake,
    wire::ClientEndpoint,
};

/// The TLS application protocol. It never changes: the version is in the hello.
pub const ALPN: &[u8] = b"secondwind";
