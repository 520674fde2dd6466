//! QUIC's settings. Every limit is set, because the defaults let one peer make the other buffer
//! hundreds of megabytes.

use super::window::TrickleFactory;
use crate::wire::limits::SILENCE_SECONDS;
use quinn_proto::{
    ClientConfig, ConnectionIdGenerator, EndpointConfig, RandomConnectionIdGenerator, ServerConfig,
    Side, TransportConfig, VarInt, crypto,
};
use std::sync::Arc;
use std::time::Duration;

/// The size of a socket's buffers. The usual 208 KB loses a tenth of the inputs of 1,000 clients.
pub const SOCKET_BUFFER_BYTES: usize = 4 << 20;

/// How many clients a server may keep waiting for their handshake to begin.
pub const WAITING_HANDSHAKES: usize = 2048;

pub(super) fn endpoint() -> EndpointConfig {
    let mut config = EndpointConfig::default();
    config.cid_generator(connection_ids);
    config
}

/// Makes connection ids of eight random bytes.
///
/// quinn's usual ids have only three, and it does not check that the id in a retry is free. On a
/// full server, about one new client in a thousand would get another's id and never be answered.
fn connection_ids() -> Box<dyn ConnectionIdGenerator> {
    Box::new(RandomConnectionIdGenerator::new(8))
}

pub(super) fn server(tls: Arc<dyn crypto::ServerConfig>) -> ServerConfig {
    let mut config = ServerConfig::with_crypto(tls);
    config
        .transport_config(Arc::new(transport(Side::Server)))
        // quinn ignores clients past this number. The spare room lets the server send them a refusal.
        .max_incoming(2 * WAITING_HANDSHAKES)
        .incoming_buffer_size(16 * 1024)
        .incoming_buffer_size_total(4 << 20);
    config
}

pub(super) fn client(tls: Arc<dyn crypto::ClientConfig>) -> ClientConfig {
    let mut config = ClientConfig::new(tls);
    config.transport_config(Arc::new(transport(Side::Client)));
    config
}

/// How many bytes of datagrams may wait for a connection's owner. Past that the oldest go.
pub(super) fn datagram_bytes(side: Side) -> usize {
    match side {
        Side::Server => 8 * 1024,
        Side::Client => 64 * 1024,
    }
}

fn transport(side: Side) -> TransportConfig {
    let (two_way_streams, one_way_streams): (u8, u8) = match side {
        Side::Server => (1, 0),
        Side::Client => (0, 1),
    };
    let window: u32 = match side {
        Side::Server => 64 * 1024,
        Side::Client => 256 * 1024,
    };
    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(two_way_streams.into())
        .max_concurrent_uni_streams(one_way_streams.into())
        .stream_receive_window(window.into())
        .receive_window((2 * window).into())
        .send_window(128 * 1024)
        .datagram_receive_buffer_size(Some(datagram_bytes(side)))
        // A snapshot that has to queue is stale: keep a few, and let newer ones push them out.
        .datagram_send_buffer_size(4 * 1024)
        .congestion_controller_factory(Arc::new(TrickleFactory))
        .keep_alive_interval(Some(Duration::from_secs(2)))
        .max_idle_timeout(Some(VarInt::from_u32(SILENCE_SECONDS * 1000).into()));
    config
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn the_connection_ids_of_a_full_server_are_all_different() {
        let mut generator = connection_ids();
        let ids: BTreeSet<_> = (0..50_000).map(|_| generator.generate_cid()).collect();
        assert_eq!(ids.len(), 50_000);
    }
}
