//! The QUIC side of a live server: its socket, its handshakes and its connections.

pub(crate) mod certificate;
mod connections;

pub use certificate::{Certificate, CertificateError};
pub(crate) use connections::QuicConnections;

use crate::metrics::Metrics;
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Endpoint, EndpointConfig, Incoming, Runtime, ServerConfig, Side};
use secondwind_protocol::Farewell;
use secondwind_protocol::limits::HELLO_SECONDS;
use secondwind_protocol::quic::{self, Wire};
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::timeout;

/// The size of the socket's buffers. The usual 208 KB loses a tenth of the inputs of 1,000 clients.
const SOCKET_BUFFER_BYTES: usize = 4 << 20;
/// The most handshakes at a time. Each costs about 2 ms, and the tick shares its thread.
const HANDSHAKES: usize = 64;
/// How many more may wait to begin.
const WAITING_HANDSHAKES: usize = 2048;
const HELLO_TIME: Duration = Duration::from_secs(HELLO_SECONDS as u64);

/// Opens the game's socket. It must be called within the runtime that will drive it.
pub(crate) fn listen(
    addr: SocketAddr,
    tls: QuicServerConfig,
    runtime: Arc<dyn Runtime>,
) -> io::Result<Endpoint> {
    let socket = UdpSocket::bind(addr)?;
    let options = socket2::SockRef::from(&socket);
    // Some systems refuse a size that is too large and others cut it, so only reading back tells.
    let _ = options.set_recv_buffer_size(SOCKET_BUFFER_BYTES);
    let _ = options.set_send_buffer_size(SOCKET_BUFFER_BYTES);
    let granted = options.recv_buffer_size()?.min(options.send_buffer_size()?);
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

/// Accepts connections, and passes on those that open their control stream in time.
async fn accept_connections(
    endpoint: Endpoint,
    max_connections: usize,
    arrivals: mpsc::Sender<Wire>,
    metrics: Arc<Metrics>,
) {
    let permits = Arc::new(Semaphore::new(HANDSHAKES));
    while let (Ok(permit), Some(incoming)) =
        (permits.clone().acquire_owned().await, endpoint.accept().await)
    {
        if endpoint.open_connections() >= max_connections {
            metrics.failed_handshakes.inc();
            incoming.refuse();
        } else if permits.available_permits() < HANDSHAKES / 2
            && !incoming.remote_address_validated()
        {
            // In a rush a client must first prove its address, so forged ones cannot take every
            // permit.
            let _ = incoming.retry();
        } else {
            tokio::spawn(handshake(incoming, permit, arrivals.clone(), metrics.clone()));
        }
    }
}

async fn handshake(
    incoming: Incoming,
    permit: OwnedSemaphorePermit,
    arrivals: mpsc::Sender<Wire>,
    metrics: Arc<Metrics>,
) {
    let from = incoming.remote_address();
    let Ok(Ok(connection)) = timeout(HELLO_TIME, incoming).await else {
        metrics.failed_handshakes.inc();
        tracing::debug!(%from, "a handshake failed");
        return;
    };
    drop(permit);
    match timeout(HELLO_TIME, Wire::accept(connection.clone())).await {
        Ok(Ok(wire)) => {
            // Sending fails only when the server is stopping.
            let _ = arrivals.send(wire).await;
        }
        Ok(Err(error)) => metrics.disconnected(quic::goodbye(error).why),
        Err(_) => {
            let text = format!("no hello came within {HELLO_SECONDS} seconds");
            connection.close((Farewell::Silent as u32).into(), text.as_bytes());
            metrics.disconnected(Farewell::Silent);
            tracing::debug!(%from, "{text}");
        }
    }
}
