//! The players' address of a real server.

use secondwind_protocol::{Farewell, Goodbye, Packet};
use secondwind_sim::{Client, Identity};
use secondwind_tests::{PATIENCE, Player, Serve, http_agent, until};
use std::net::TcpStream;
use tempfile::tempdir;
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

pub const PLAY: &str = "flat --play 127.0.0.1:0";

/// A client on a WebSocket, which does nothing unless the test drives it.
pub struct Tab {
    socket: WebSocket<TcpStream>,
    client: Client,
}

impl Tab {
    /// Connects as a proxy would for a client at `from`.
    fn open(server: &Serve, name: &str, from: &str) -> Self {
        let stream = TcpStream::connect(server.play.unwrap()).unwrap();
        Self::on(stream, name, &[("x-forwarded-for", from)])
    }

    /// Asks for a WebSocket on `stream`, with these extra headers.
    pub fn on(stream: TcpStream, name: &str, headers: &[(&'static str, &str)]) -> Self {
        let addr = stream.peer_addr().unwrap();
        let mut request = format!("ws://{addr}/ws").into_client_request().unwrap();
        for &(name, value) in headers {
            request.headers_mut().insert(name, value.parse().unwrap());
        }
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let socket = tungstenite::client(request, stream).unwrap().0;
        Self { socket, client: Client::new(&Identity::new(name, [7; 32]), 0) }
    }

    pub fn join(server: &Serve, name: &str, from: &str) -> Self {
        let mut tab = Self::open(server, name, from);
        tab.play_until(Client::is_playing);
        tab
    }

    pub fn play_until(&mut self, holds: impl Fn(&Client) -> bool) {
        while !holds(&self.client) {
            assert_eq!(self.client.goodbye(), None);
            self.client.tick();
            for packet in self.client.transmit() {
                let message = match packet {
                    Packet::Control(bytes) => [&[0], &*bytes].concat(),
                    Packet::Datagram(bytes) => [&[2], &*bytes].concat(),
                    other => panic!("{other:?}"),
                };
                let _ = self.socket.send(Message::binary(message));
            }
            while matches!(self.read(), Packet::Control(_) | Packet::Terrain(_)) {}
        }
    }

    fn read(&mut self) -> Packet {
        let packet = match self.socket.read().unwrap() {
            Message::Binary(bytes) => [Packet::Control, Packet::Terrain, Packet::Datagram]
                [usize::from(bytes[0])](bytes.slice(1..)),
            Message::Close(Some(frame)) => {
                let why = Farewell::from_repr(u32::from(u16::from(frame.code)) - 4000).unwrap();
                Packet::Close(Goodbye::new(why, frame.reason))
            }
            _ => return self.read(),
        };
        self.client.receive(packet.clone());
        packet
    }

    pub fn goodbye(&mut self) -> Goodbye {
        self.play_until(|client| client.goodbye().is_some());
        self.client.goodbye().cloned().unwrap()
    }
}

#[test]
fn a_name_is_one_account_on_both_transports() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), PLAY);
    let over_quic = Player::join(&server, "ana");
    let mut tab = Tab::join(&server, "ana", "192.0.2.1");
    assert_eq!(over_quic.goodbye().why, Farewell::Replaced);
    server.ctl("kick ana enough");
    assert_eq!(tab.goodbye(), Goodbye::new(Farewell::Kicked, "kicked by an operator: enough"));
}

#[test]
fn both_transports_share_the_limit_on_connections() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), &format!("{PLAY} --max-connections 2"));
    let _ana = Player::join(&server, "ana");
    let bo = Tab::join(&server, "bo", "192.0.2.1");
    let refusal = Tab::open(&server, "cy", "192.0.2.2").goodbye();
    assert_eq!(refusal, Goodbye::new(Farewell::Full, "the server is full"));
    drop(bo);
    until("bo has left", || server.metric("players") == 1.0);
    Tab::join(&server, "cy", "192.0.2.2");
}

#[test]
fn limits_and_bans_follow_the_address_that_a_proxy_gives() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), &format!("{PLAY} --max-connections-per-address 1"));
    let mut ana = Tab::join(&server, "ana", "192.0.2.1");
    assert_eq!(Tab::open(&server, "bo", "192.0.2.1").goodbye().why, Farewell::Full);
    server.ctl("ban ana --address");
    assert_eq!(ana.goodbye().why, Farewell::Kicked);
    assert_eq!(Tab::open(&server, "bo", "192.0.2.1").goodbye().why, Farewell::Kicked);
    Tab::join(&server, "bo", "192.0.2.2");
}

#[test]
fn a_tab_that_may_have_come_through_a_local_relay_is_never_banned_by_its_address() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), PLAY);
    let join = |name| {
        let mut tab = Tab::on(TcpStream::connect(server.play.unwrap()).unwrap(), name, &[]);
        tab.play_until(Client::is_playing);
        tab
    };
    let (mut ana, _local) = (join("ana"), Player::join(&server, "local"));
    server.ctl("ban ana --address");
    server.ctl("ban local --address");
    assert_eq!(ana.goodbye().why, Farewell::Kicked);
    join("bo");
}

#[test]
fn a_first_message_has_room_for_a_long_ticket() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), PLAY);
    let mut tab = Tab::open(&server, "ana", "192.0.2.1");
    tab.client = Client::new(&Identity::new("ana", [7; 32]).with_ticket(&"a".repeat(16_000)), 0);
    tab.play_until(Client::is_playing);
}

#[test]
fn a_stalled_tab_is_sent_no_pile_of_snapshots() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), PLAY);
    let mut tab = Tab::join(&server, "ana", "192.0.2.1");
    until("the server drops its snapshots", || server.metric("lost_packets_total") >= 30.0);
    let before = tab.client.snapshots().0;
    let now = secondwind_protocol::Tick(server.state("tick").as_u64().unwrap());
    tab.play_until(|client| client.view().now() >= now);
    let waded_through = tab.client.snapshots().0 - before;
    assert!(waded_through < 25, "{waded_through}");
}

#[test]
fn a_message_that_is_not_of_the_protocol_is_refused_with_the_reason() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), PLAY);
    for message in [Message::text("hello"), Message::binary(vec![]), Message::binary(vec![1, 0])] {
        let mut tab = Tab::open(&server, "ana", "192.0.2.1");
        tab.socket.send(message).unwrap();
        assert_eq!(tab.goodbye().why, Farewell::Malformed);
    }
}

#[test]
fn a_flood_of_pings_or_pongs_ends_the_connection() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), PLAY);
    for message in [Message::Ping(vec![0; 125].into()), Message::Pong(vec![].into())] {
        let mut tab = Tab::join(&server, "ana", "192.0.2.1");
        for _ in 0..1000 {
            tab.socket.write(message.clone()).unwrap();
        }
        tab.socket.flush().unwrap();
        assert_eq!(tab.goodbye().why, Farewell::Flooding);
    }
}

#[test]
fn a_message_past_the_limit_ends_the_connection() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), PLAY);
    let mut tab = Tab::join(&server, "ana", "192.0.2.1");
    tab.socket.send(Message::binary(vec![2; 8 * 1024 + 1])).unwrap();
    until("it is dropped", || server.log().contains("8193 is over the limit of 8192"));
    until("ana has left", || server.metric("players") == 0.0);
}

#[test]
fn a_tab_s_close_is_answered() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), PLAY);
    let mut tab = Tab::join(&server, "ana", "192.0.2.1");
    tab.socket.close(None).unwrap();
    while !matches!(tab.socket.read().unwrap(), Message::Close(_)) {}
}

#[test]
fn a_stopping_server_tells_its_tabs() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), PLAY);
    let mut tab = Tab::join(&server, "ana", "192.0.2.1");
    server.ctl("stop");
    while !matches!(tab.read(), Packet::Close(_)) {}
    assert_eq!(tab.goodbye().why, Farewell::Stopping);
}

#[test]
fn the_players_address_has_nothing_of_the_admin_api() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), PLAY);
    for path in ["/api/state", "/api/scene", "/metrics", "/healthz", "/openapi.json"] {
        assert_eq!(server.get(path).0, 200);
        let request = http_agent().get(format!("http://{}{path}", server.play.unwrap()));
        let request = request.header("Authorization", format!("Bearer {}", server.token()));
        assert_eq!(request.call().unwrap().status(), 404, "{path}");
    }
}
