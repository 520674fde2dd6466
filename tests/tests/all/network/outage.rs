//! Players outlast a network outage that is shorter than the limit on silence.

use secondwind_protocol::Farewell;
use secondwind_tests::wire::NETWORK;
use secondwind_tests::{Player, Serve, until};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use tokio::net::UdpSocket;

/// Relays one client's packets to `server` and back, except while `cut`.
fn relay(server: SocketAddr, cut: Arc<AtomicBool>) -> SocketAddr {
    let socket = NETWORK.block_on(UdpSocket::bind("127.0.0.1:0")).unwrap();
    let addr = socket.local_addr().unwrap();
    NETWORK.spawn(async move {
        let (mut packet, mut client) = ([0; 2048], None);
        while let Ok((length, from)) = socket.recv_from(&mut packet).await {
            let client = *client.get_or_insert(from);
            let to = if from == server { client } else { server };
            if !cut.load(Relaxed) {
                let _ = socket.send_to(&packet[..length], to).await;
            }
        }
    });
    addr
}

#[test]
fn an_outage_drops_only_those_whom_it_cuts_off_for_over_ten_seconds() {
    let folder = tempfile::tempdir().unwrap();
    let mut server = Serve::start(folder.path(), "flat");
    let direct = server.quic;
    let mut join = |name: &str, cut: &Arc<AtomicBool>| {
        server.quic = relay(direct, cut.clone());
        Player::join(&server, name)
    };
    let (brief, lasting) = (Arc::default(), Arc::default());
    let players: Vec<_> = (0..10).map(|n| join(&format!("p{n}"), &brief)).collect();
    let lost = join("lost", &lasting);

    brief.store(true, Relaxed);
    lasting.store(true, Relaxed);
    std::thread::sleep(Duration::from_secs(8));
    brief.store(false, Relaxed);

    assert_eq!(lost.goodbye().why, Farewell::Silent);
    until("the server drops one", || server.state("players.lost.online") == false);
    for player in &players {
        assert_eq!(player.act("say back"), Ok(()));
    }
    assert_eq!(server.metric("players"), 10.0);
}
