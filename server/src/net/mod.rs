//! The network side of a live server: QUIC, WebSockets, and the limits that they share.

mod admission;
pub(crate) mod certificate;
mod handshakes;
mod links;
mod network;
mod web_connection;
pub(crate) mod web_socket;

pub(crate) use admission::ConnectionLimits;
pub use certificate::{Certificate, CertificateError};
pub(crate) use links::Links;
pub(crate) use network::{Network, Recipient};
pub(crate) use web_socket::WebArrivals;

use quinn_proto::crypto::rustls::QuicServerConfig;
use secondwind_protocol::quic::{Endpoint, SOCKET_BUFFER_BYTES};
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

/// Opens the game's socket.
pub(crate) fn listen(addr: SocketAddr, tls: QuicServerConfig) -> io::Result<Endpoint> {
    let endpoint = Endpoint::server(addr, Arc::new(tls))?;
    let granted = endpoint.buffer_bytes()?;
    if granted < SOCKET_BUFFER_BYTES {
        tracing::warn!(
            granted,
            wanted = SOCKET_BUFFER_BYTES,
            "the socket's buffers are small, so a crowd will lose packets; on Linux, raise \
             net.core.rmem_max and net.core.wmem_max"
        );
    }
    Ok(endpoint)
}
