//! Clients and servers of different ages, together.

use secondwind::ConnId;
use secondwind_protocol::codec::{self, Frames};
use secondwind_protocol::*;
use secondwind_sim::{ActionError, Client, Identity};
use secondwind_tests::Pure;

/// A server with the latest client, Ana, whose packets a test may rewrite on their way down.
struct Server {
    server: Pure,
    conn: ConnId,
    ana: Client,
    /// What the other connections have been sent.
    others: Vec<Packet>,
}

impl Server {
    fn new(preset: &str) -> Self {
        let mut server = Pure::new(Pure::flat(&[&format!("rules.preset={preset}")]));
        let ana = Client::new(&Identity::new("ana", [0; 32]).with_display_name("Άννα"), 0);
        Self { conn: server.connect(None), server, ana, others: Vec::new() }
    }

    fn run_with(&mut self, ticks: u32, mut rewrite: impl FnMut(Packet) -> Vec<Packet>) {
        for _ in 0..ticks {
            self.ana.tick();
            for packet in self.ana.transmit() {
                self.server.receive(self.conn, packet);
            }
            for (to, packet) in self.server.step().packets {
                if to == self.conn {
                    rewrite(packet).into_iter().for_each(|packet| self.ana.receive(packet));
                } else {
                    self.others.push(packet);
                }
            }
        }
    }

    fn run(&mut self, ticks: u32) {
        self.run_with(ticks, |packet| vec![packet]);
    }

    fn command(&mut self, line: &str) {
        self.server.submit(line);
    }

    fn send_hex(&mut self, conn: ConnId, hex: &str) {
        let bytes = hex::decode(hex.replace(' ', "")).unwrap();
        self.server.receive(conn, Packet::Control(bytes.into()));
    }
}

fn control_frames(packets: &[Packet]) -> Vec<Vec<u8>> {
    let mut frames = Frames::new(limits::SERVER_FRAME_BYTES);
    for packet in packets {
        if let Packet::Control(bytes) = packet {
            frames.push(bytes);
        }
    }
    std::iter::from_fn(|| frames.pop().unwrap().map(Vec::from)).collect()
}

#[test]
fn a_hello_of_version_1_is_told_that_its_version_is_wrong() {
    let mut game = Server::new("squad");
    let bo = game.server.connect(None);
    game.send_hex(bo, &format!("24000000 01 02626f {}", "07".repeat(32)));
    game.run(4);
    let why = "this server speaks protocol version 2, and the client version 1";
    assert_eq!(game.others, [Packet::Close(Goodbye::new(Farewell::WrongVersion, why))]);
    assert_eq!(game.server.host().game().player_id("bo"), None);
}

#[test]
fn a_request_from_the_future_is_refused_and_the_connection_goes_on() {
    let mut game = Server::new("squad");
    game.run(4);
    // Request 77 with three bytes of its own, and then `GiveUp` in a frame with a field too many.
    game.send_hex(game.conn, "06000000 05 4d03010203  07000000 06 0b00 00 00 ffff");
    let mut sent = Vec::new();
    game.run_with(1, |packet| {
        sent.push(packet);
        Vec::new()
    });
    let outcomes = control_frames(&sent).into_iter().filter_map(|frame| {
        match codec::decode(&frame).unwrap().unwrap() {
            Message::Outcome(number, Outcome::Refused(why)) => Some((number, why)),
            _ => None,
        }
    });
    assert_eq!(Vec::from_iter(outcomes), [(1, Refusal::UnknownRequest), (2, Refusal::NotDowned)]);
}

/// Adds two bytes to the record whose length is at `at`, and returns where the record then ends.
fn lengthen(bytes: &mut Vec<u8>, at: usize) -> usize {
    let end = at + 1 + usize::from(bytes[at]);
    bytes[at] += 2;
    bytes.splice(end..end, [0xee, 0xee]);
    end + 2
}

/// What a later server might send in place of `packet`.
fn from_the_future(packet: Packet) -> Vec<Packet> {
    let framed = |frame: &[u8]| [&(frame.len() as u32).to_le_bytes(), frame].concat();
    let unknown = framed(&[90, 3, 1, 2, 3]);
    match packet {
        Packet::Control(_) => {
            let mut stream = unknown;
            // An event that is new, on tick 5.
            stream.extend(framed(&[8, 5, 4, 5, 95, 1, 7]));
            for mut frame in control_frames(&[packet]) {
                if let [9, 4, _, 1, 1, refusal] = &mut frame[..] {
                    // A refusal that is new, and for which this one stands in.
                    *refusal += 200;
                }
                if frame[1] < 240 {
                    lengthen(&mut frame, 1);
                }
                stream.extend(framed(&frame));
            }
            vec![Packet::Control(stream.into())]
        }
        Packet::Terrain(_) => vec![packet, Packet::Terrain(unknown.into())],
        Packet::Datagram(bytes) if Datagram::is_snapshot(&bytes) => {
            let mut bytes = bytes.to_vec();
            let mut at = 0;
            while at < bytes.len() {
                // A packed record leaves out its trailing zeros, so they go back in before the news.
                let end = at + 2 + usize::from(bytes[at + 1]);
                bytes.splice(end..end, [0; 60]);
                bytes[at + 1] += 60;
                at = lengthen(&mut bytes, at + 1);
            }
            // An entity of a kind that is new.
            bytes.extend([40, 2, 9, 9]);
            vec![Packet::Datagram(bytes.into()), Packet::Datagram(vec![77, 1, 1].into())]
        }
        other => vec![other],
    }
}

#[test]
fn a_client_plays_on_with_a_server_from_the_future() {
    let mut game = Server::new("squad");
    game.run_with(4, from_the_future);
    let bo = game.server.connect(None);
    let hello = Hello { version: VERSION, name: "bo".into(), secret: [0; 32] };
    game.server.receive(bo, Packet::Control(hello.frame_with(&Profile::default()).into()));
    game.run_with(2, from_the_future);
    game.command("tp bo 9.5 64 0.5");
    game.ana.act(Request::GiveUp.into());
    game.run_with(2, from_the_future);
    assert_eq!(game.ana.take_finished()[0].1, Err(ActionError::Refused(Refusal::NotDowned)));
    let seen: Vec<_> = game.ana.view().entities().map(|seen| (seen.pos.x, seen.amount)).collect();
    assert_eq!(seen, [(9.5, 100.0)]);

    game.command("damage bo 500");
    game.run_with(1, from_the_future);
    game.ana.act("rescue bo".parse().unwrap());
    game.run_with(170, from_the_future);
    assert_eq!(game.ana.take_finished()[0].1, Ok(()));
    assert_eq!((game.ana.goodbye(), game.ana.corrections()), (None, 0));
}
