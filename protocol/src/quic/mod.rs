//! Carries [`Packet`](crate::Packet)s over QUIC.
//!
//! The client opens one two-way stream, the control lane. The server opens one one-way stream,
//! the terrain lane. A [`Wire`] has no task of its own: its owner polls it once a tick, which
//! costs no wake-up per packet and can never make the tick wait.

// The server and the bots share one driver. Each file imports only from those after it:
// `wire`, `alarm`, `endpoint`, `schedule`, `connection`, `stream`, `socket`, `inbox`, `outbox`,
// `sendmmsg`, `config`, `window`.
mod alarm;
mod config;
mod connection;
mod endpoint;
mod inbox;
mod outbox;
mod schedule;
#[cfg(target_os = "linux")]
mod sendmmsg;
mod socket;
mod stream;
mod window;
mod wire;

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
