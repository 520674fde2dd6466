//! The QUIC side of a live server: its socket, its handshakes and its connections.

mod admission;
pub(crate) mod certificate;
mod connections;
mod handshakes;

pub(crate) use admission::ConnectionLimits;
pub use certificate::{Certificate, CertificateError};
pub(crate) use connections::QuicConnections;

use handshakes::WAITING_HANDSHAKES;
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Endpoint, EndpointConfig, Runtime, ServerConfig, Side};
use secondwind_protocol::quic;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;

/// The size of the socket's buffers. The usual 208 KB loses a tenth of the inputs of 1,000 clients.
const SOCKET_BUFFER_BYTES: usize = 4 << 20;

/// Opens the game's socket. It must be called within the runtime that will drive it.
pub(crate) fn listen(
    addr: SocketAddr,
    tls: QuicServerConfig,
    runtime: Arc<dyn Runtime>,
) -> io::Result<Endpoint> {
    let socket = UdpSocket::bind(addr)?;
    let granted = size_buffers(&socket, SOCKET_BUFFER_BYTES)?;
    if granted < SOCKET_BUFFER_BYTES {
        tracing::warn!(
            granted,
            wanted = SOCKET_BUFFER_BYTES,
            "the socket's buffers are small, so a crowd will lose packets; on Linux, raise \
             net.core.rmem_max and net.core.wmem_max"
        );
    }
    let mut config = ServerConfig::with_crypto(Arc::new(tls));
    config
        .transport_config(Arc::new(quic::transport(Side::Server)))
        .max_incoming(WAITING_HANDSHAKES)
        .incoming_buffer_size(16 * 1024)
        .incoming_buffer_size_total(4 << 20);
    Endpoint::new(EndpointConfig::default(), Some(config), socket, runtime)
}

/// Asks for socket buffers of `bytes`, and returns the size of the smaller that was granted.
fn size_buffers(socket: &UdpSocket, bytes: usize) -> io::Result<usize> {
    let options = socket2::SockRef::from(socket);
    // Some systems refuse a size that is too large and others cut it, so only reading back tells.
    let _ = options.set_recv_buffer_size(bytes);
    let _ = options.set_send_buffer_size(bytes);
    let reported = options.recv_buffer_size()?.min(options.send_buffer_size()?);
    // Linux reports twice what it granted, to allow for its own bookkeeping.
    Ok(if cfg!(target_os = "linux") { reported / 2 } else { reported })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buffers_are_measured_in_the_bytes_that_were_asked_for() {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        assert_eq!(size_buffers(&socket, 64 * 1024).unwrap(), 64 * 1024);
    }
}
