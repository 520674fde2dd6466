//! The QUIC driver: on its own, and under a real server.

use quinn_proto::crypto::rustls::QuicServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use secondwind_protocol::quic::{self, ConnectionKey, Endpoint, Wire};
use secondwind_protocol::{Farewell, Goodbye, Packet, TICK};
use secondwind_sim::Dialer;
use secondwind_tests::wire::{NETWORK, goodbye};
use secondwind_tests::{Player, Serve, until};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tempfile::tempdir;
use tokio::net::UdpSocket;

/// More connections than make an endpoint wait for its owner before it answers.
const CROWD: usize = 150;

/// A server's endpoint with no game, which the test drives by hand.
pub struct Bare {
    pub endpoint: Endpoint,
    dialer: Dialer,
}

impl Bare {
    pub fn new() -> Self {
        let made = rcgen::generate_simple_self_signed(["a.test".into()]).unwrap();
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        #[expect(deprecated, reason = "it has ring, the provider that the real server uses")]
        let tls = rustls::ServerConfig::builder().with_no_client_auth();
        let mut tls = tls.with_single_cert(vec![made.cert.der().clone()], key.into()).unwrap();
        tls.alpn_protocols = vec![quic::ALPN.to_vec()];
        let tls = Arc::new(QuicServerConfig::try_from(tls).unwrap());
        Self {
            endpoint: Endpoint::server("127.0.0.1:0".parse().unwrap(), tls).unwrap(),
            dialer: NETWORK.block_on(async { Dialer::new() }).unwrap(),
        }
    }

    /// Both ends of each of `count` new connections, in no particular order.
    fn connect(&mut self, count: usize) -> (Vec<ConnectionKey>, Vec<Wire>) {
        self.connect_at(self.endpoint.local_addr().unwrap(), count)
    }

    /// Connects through another address, which relays to the endpoint.
    pub fn connect_at(
        &mut self,
        addr: SocketAddr,
        count: usize,
    ) -> (Vec<ConnectionKey>, Vec<Wire>) {
        let dial = |dialer: Dialer| async move {
            let mut wire = dialer.dial(addr, None).await.unwrap().0;
            wire.send(Packet::Control("hello".into()));
            wire
        };
        let dials: Vec<_> = (0..count).map(|_| NETWORK.spawn(dial(self.dialer.clone()))).collect();
        let mut keys = Vec::new();
        until("all have connected", || {
            for client in self.endpoint.read(TICK) {
                assert!(client.remote_address_validated());
                keys.extend(self.endpoint.accept(client));
            }
            self.endpoint.flush();
            keys.iter().filter(|key| self.endpoint.connection(key).has_lanes()).count() == count
        });
        (keys, dials.into_iter().map(|dial| NETWORK.block_on(dial).unwrap()).collect())
    }

    pub fn drive_until(&mut self, what: &str, mut holds: impl FnMut(&Endpoint) -> bool) {
        until(what, || {
            assert!(self.endpoint.read(TICK).is_empty());
            self.endpoint.flush();
            holds(&self.endpoint)
        });
    }
}

#[test]
fn datagrams_that_are_sent_in_one_step_share_a_packet() {
    let mut bare = Bare::new();
    let (keys, mut wires) = bare.connect(1);
    let sent = [1000, 30, 30].map(|bytes| Packet::Datagram(vec![7; bytes].into()));
    // A probe may leave in the same flush, so it takes one flush without any to tell.
    until("three datagrams leave as one packet", || {
        bare.drive_until("acknowledgements are read", |_| true);
        let before = bare.endpoint.connection(&keys[0]).stats();
        for packet in &sent {
            bare.endpoint.send(&keys[0], packet.clone());
        }
        bare.endpoint.flush();
        let after = bare.endpoint.connection(&keys[0]).stats();
        after.frame_tx.datagram - before.frame_tx.datagram == 3
            && after.udp_tx.datagrams - before.udp_tx.datagrams == 1
    });
    let mut arrived = Vec::new();
    until("they arrive", || {
        wires[0].receive(|packet| arrived.push(packet));
        arrived.ends_with(&sent)
    });
}

#[test]
fn a_stream_far_longer_than_its_windows_arrives_whole_in_a_crowd() {
    let mut bare = Bare::new();
    let (keys, mut wires) = bare.connect(CROWD);
    let sent: Vec<u8> = (0..600_000).map(|at| (at % 251) as u8).collect();
    bare.endpoint.send(&keys[0], Packet::Terrain(sent.clone().into()));
    let mut arrived = Vec::new();
    bare.drive_until("it has all arrived", |_| {
        for wire in &mut wires {
            wire.receive(|packet| match packet {
                Packet::Terrain(bytes) => arrived.extend(bytes),
                other => panic!("{other:?}"),
            });
        }
        arrived.len() >= sent.len()
    });
    assert!(arrived == sent);
}

#[test]
fn a_connection_that_has_ended_keeps_its_place_until_it_is_released() {
    let mut bare = Bare::new();
    let (old, wires) = bare.connect(1);
    drop(wires);
    bare.drive_until("the connection has drained", Endpoint::is_idle);
    let (new, _wires) = bare.connect(1);
    let why = |key| bare.endpoint.connection(key).goodbye().map(|goodbye| goodbye.why);
    assert_eq!([why(&old[0]), why(&new[0])], [Some(Farewell::Quit), None]);

    for key in old.into_iter().chain(new) {
        bare.endpoint.release(key);
    }
    bare.drive_until("both are forgotten", Endpoint::is_empty);
}

#[test]
fn whoever_receives_from_one_wire_may_send_on_another_of_the_same_socket() {
    let mut bare = Bare::new();
    let (first_keys, mut first) = bare.connect(1);
    let (second_keys, mut second) = bare.connect(1);
    let kicked = Goodbye::new(Farewell::Kicked, "pass it on");
    bare.endpoint.send(&first_keys[0], Packet::Close(kicked.clone()));
    bare.drive_until("the goodbye has come round", |endpoint| {
        first[0].receive(|packet| second[0].send(packet));
        endpoint.connection(&second_keys[0]).goodbye() == Some(&kicked)
    });
    assert_eq!(goodbye(second.remove(0)), kicked);
}

/// Relays one client's packets to `server` and back. Once `moved`, it uses a port of the address
/// `to`, and the first port hears no more.
fn moving_relay(server: SocketAddr, to: &str, moved: Arc<AtomicBool>) -> SocketAddr {
    let bind = |ip| NETWORK.block_on(UdpSocket::bind((ip, 0))).unwrap();
    let [front, before, after] = ["127.0.0.1", "127.0.0.1", to].map(bind);
    let addr = front.local_addr().unwrap();
    NETWORK.spawn(async move {
        let [mut up, mut down] = [[0; 2048]; 2];
        let mut client = addr;
        loop {
            let back = if moved.load(Relaxed) { &after } else { &before };
            let _ = tokio::select! {
                Ok((length, from)) = front.recv_from(&mut up) => {
                    client = from;
                    back.send_to(&up[..length], server).await
                }
                Ok(length) = back.recv(&mut down) => front.send_to(&down[..length], client).await,
            };
        }
    });
    addr
}

#[test]
fn a_player_whose_port_changes_plays_on() {
    let folder = tempdir().unwrap();
    let mut server = Serve::start(folder.path(), "flat");
    let moved = Arc::new(AtomicBool::new(false));
    server.quic = moving_relay(server.quic, "127.0.0.1", moved.clone());
    let ana = Player::join(&server, "ana");
    moved.store(true, Relaxed);
    ana.act("goto 3.5 64 0.5").unwrap();
    assert_eq!(ana.act("say still here"), Ok(()));
    assert!(server.state("players.ana.x").as_f64().unwrap() > 2.0);
}

#[test]
fn after_a_client_has_moved_the_server_still_trickles_only_in_answer() {
    let (mut bare, moved) = (Bare::new(), Arc::new(AtomicBool::new(false)));
    let relay = moving_relay(bare.endpoint.local_addr().unwrap(), "127.0.0.2", moved.clone());
    let (keys, mut wires) = bare.connect_at(relay, 1);
    moved.store(true, Relaxed);
    bare.drive_until("it has moved", |endpoint| {
        wires[0].send(Packet::Datagram("an input".into()));
        endpoint.connection(&keys[0]).remote_address().ip().to_string() == "127.0.0.2"
    });

    // The socket is read no more, so nothing is acknowledged, and only a trickle opens the window.
    let window = |bare: &Bare| bare.endpoint.connection(&keys[0]).stats().path.cwnd;
    bare.endpoint.receive(&keys[0], |_, _| {});
    let usual = window(&bare);
    until("the window opens for a client that was heard", || window(&bare) > usual + 1000);
    let open = window(&bare);
    bare.endpoint.receive(&keys[0], |_, _| {});
    assert!(window(&bare) < open);
}

#[test]
fn datagrams_that_are_not_quic_disturb_nobody() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    let ana = Player::join(&server, "ana");
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    for first in [0x00, 0x40, 0xc0, 0xff] {
        for length in [0, 1, 30, 1200, 9000] {
            let mut junk = vec![first, 0, 0, 0, 1, 8];
            junk.resize(length, 9);
            socket.send_to(&junk, server.quic).unwrap();
        }
    }
    assert_eq!(ana.act("say still here"), Ok(()));
    Player::join(&server, "bo");
}

#[test]
fn a_crowded_server_lets_players_in_and_tells_them_all_when_it_stops() {
    let folder = tempdir().unwrap();
    // A frozen game never sheds load, however slow the machine that runs this.
    let server = Serve::start(folder.path(), "flat --frozen");
    let players: Vec<_> = (0..CROWD).map(|n| Player::knock(&server, &format!("p{n}"))).collect();
    until("all are welcomed", || players.iter().all(|player| player.client().is_welcomed()));
    assert!(server.metric(r#"tick_phase_seconds_sum{phase="between_steps"}"#) > 0.0);
    server.ctl("stop");
    for player in &players {
        assert_eq!(player.goodbye().why, Farewell::Stopping);
    }
}
