//! Connections outlast a network outage that is shorter than the limit on silence.
//!
//! An outage here ends once enough has been lost, however long that takes. `silence.rs` tests the
//! limit itself, in virtual time.

use super::transport::Bare;
use secondwind_protocol::{Farewell, Packet};
use secondwind_tests::wire::NETWORK;
use secondwind_tests::{Player, Serve, until};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use tokio::net::UdpSocket;

/// Carries one client's packets to a server and back.
struct Relay {
    addr: SocketAddr,
    /// How many more of the client's bytes are lost. Until then, nothing passes either way.
    bytes_to_lose: Arc<Mutex<usize>>,
}

impl Relay {
    fn to(server: SocketAddr) -> Self {
        let socket = NETWORK.block_on(UdpSocket::bind("127.0.0.1:0")).unwrap();
        let relay = Self { addr: socket.local_addr().unwrap(), bytes_to_lose: Arc::default() };
        let bytes_to_lose = relay.bytes_to_lose.clone();
        NETWORK.spawn(async move {
            let (mut packet, mut client) = ([0; 2048], None);
            while let Ok((length, from)) = socket.recv_from(&mut packet).await {
                let client = *client.get_or_insert(from);
                let (to, counted) = if from == server { (client, 0) } else { (server, length) };
                let is_lost = {
                    let mut left = bytes_to_lose.lock().unwrap();
                    let is_lost = *left > 0;
                    *left = left.saturating_sub(counted);
                    is_lost
                };
                if !is_lost {
                    let _ = socket.send_to(&packet[..length], to).await;
                }
            }
        });
        relay
    }

    /// Begins an outage, which lasts until the client has sent this many bytes into it.
    fn lose(&self, bytes: usize) {
        *self.bytes_to_lose.lock().unwrap() = bytes;
    }

    fn is_cut(&self) -> bool {
        *self.bytes_to_lose.lock().unwrap() > 0
    }
}

#[test]
fn a_client_goes_on_sending_after_an_outage_has_filled_its_congestion_window() {
    let mut bare = Bare::new();
    let relay = Relay::to(bare.endpoint.local_addr().unwrap());
    let (keys, mut wires) = bare.connect_at(relay.addr, 1);

    // This is more than the window and all the probes that QUIC alone sends before it gives up.
    relay.lose(50_000);
    let sent = vec![7; 60_000];
    wires[0].send(Packet::Control(sent.clone().into()));
    let mut arrived = Vec::new();
    until("all that was sent has arrived", || {
        bare.drive_until("the socket is read", |_| true);
        wires[0].send(Packet::Datagram("an input".into()));
        bare.endpoint.receive(&keys[0], |packet, _| match packet {
            Packet::Control(bytes) => arrived.extend(bytes),
            Packet::Close(goodbye) => panic!("{goodbye:?}"),
            _ => {}
        });
        arrived.ends_with(&sent)
    });
}

#[test]
fn an_outage_drops_only_the_players_whom_it_cuts_off_for_good() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = Serve::start(folder.path(), "flat");
    let direct = server.quic;
    let mut join = |name: &str| {
        let relay = Relay::to(direct);
        server.quic = relay.addr;
        (Player::join(&server, name), relay)
    };
    let players: Vec<_> = (0..10).map(|n| join(&format!("p{n}"))).collect();
    let (lost, lost_relay) = join("lost");

    lost_relay.lose(usize::MAX);
    for (_, relay) in &players {
        // About two seconds of inputs.
        relay.lose(2000);
    }

    assert_eq!(lost.goodbye().why, Farewell::Silent);
    until("the server drops one", || server.state("players.lost.online") == false);
    for (player, relay) in &players {
        assert_eq!(player.act("say back"), Ok(()));
        assert!(!relay.is_cut());
    }
    assert_eq!(server.metric("players"), 10.0);
}
