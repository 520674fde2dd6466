//! Clients and servers of different ages, together.

use secondwind::{Command, ConnId, Host, Save, WorldSource};
use secondwind_protocol::codec::{self, Frames};
use secondwind_protocol::*;
use secondwind_sim::{ActionError, Client, Identity};

/// A host with the latest client, Ana, whose packets a test may rewrite on their way down.
struct Server {
    host: Host,
    conn: ConnId,
    ana: Client,
    /// What the other connections have been sent.
    others: Vec<Packet>,
}

impl Server {
    fn new(preset: &str) -> Self {
        Self::with_rules(&[&format!("preset={preset}")])
    }

    fn with_rules(rules: &[&str]) -> Self {
        let set = |world: WorldSource, rule| world.set(&format!("rules.{rule}"));
        let world = rules.iter().fold(WorldSource::new("flat"), set);
        let mut host = Host::new(world.load().unwrap().into(), &Save::default()).unwrap();
        let ana = Client::new(&Identity::new("ana", [0; 32]).with_display_name("Άννα"), 0);
        Self { conn: host.connect(), host, ana, others: Vec::new() }
    }

    fn run_with(&mut self, ticks: u32, mut rewrite: impl FnMut(Packet) -> Vec<Packet>) {
        for _ in 0..ticks {
            self.ana.tick();
            for packet in self.ana.transmit() {
                self.host.receive(self.conn, packet);
            }
            for (to, packet) in self.host.step().packets {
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
        self.host.submit("test", Command::parse(line).unwrap());
    }

    fn send_hex(&mut self, conn: ConnId, hex: &str) {
        let bytes = hex::decode(hex.replace(' ', "")).unwrap();
        self.host.receive(conn, Packet::Control(bytes.into()));
    }

    /// Bo logs in with version 1's bytes, written out so that no change to the codec can move them.
    fn join_with_version_1(&mut self) -> ConnId {
        let bo = self.host.connect();
        self.send_hex(bo, &format!("24000000 01 02626f {}", "07".repeat(32)));
        self.run(4);
        bo
    }
}

fn frames(packets: &[Packet], terrain: bool) -> Vec<Vec<u8>> {
    let mut frames = Frames::new(limits::SERVER_FRAME_BYTES);
    for packet in packets {
        if let (Packet::Control(bytes), false) | (Packet::Terrain(bytes), true) = (packet, terrain)
        {
            frames.push(bytes);
        }
    }
    std::iter::from_fn(|| frames.pop().unwrap().map(Vec::from)).collect()
}

#[test]
fn a_client_of_version_1_plays_beside_a_new_one_and_is_sent_only_what_it_knows() {
    let mut server = Server::new("squad");
    server.run(4);
    let bo = server.join_with_version_1();
    // One input, the first since the latest teleport: full speed along x.
    let own = |server: &Server| server.host.game().own_body(EntityId(2)).unwrap();
    let input = [0, own(&server).teleport as u8, 1, 1, 127, 0, 0, 0, 0];
    server.host.receive(bo, Packet::Datagram(input.to_vec().into()));
    server.ana.act("say-team help".parse().unwrap());
    server.command("damage ana 500");
    server.run(2);
    assert_eq!(own(&server).body.pos.x, 0.7);
    // `Revive` entity 1, and then a request that no version has.
    server.send_hex(bo, "02000000 08 01  01000000 63");
    server.run(150);
    assert_eq!(server.ana.view().me().unwrap().state, LifeState::Alive);

    let control = frames(&server.others, false);
    assert!(control.iter().all(|frame| frame[0] <= 10), "version 1 ends with `Notice`");
    assert!(control.contains(&vec![9, 1, 0]), "request 1 is done");
    assert!(control.contains(&vec![9, 2, 1, 13]), "request 2 is refused as `not_allowed`");
    let chat = control.iter().find_map(|frame| match Message::decode(frame).unwrap().unwrap() {
        Message::Event(Stamped { event: Event::Chat { text, .. }, .. }) => Some(text),
        _ => None,
    });
    assert_eq!(chat.as_deref(), Some("(team) help"));
    let Ok(Some(TerrainUpdate::Column(_, column))) =
        TerrainUpdate::decode(&frames(&server.others, true)[0])
    else {
        panic!("no column came first");
    };
    assert!(Column::decompress(&column).unwrap().get(BlockPos::new(0, 63, 0)).is_solid());
    for packet in &server.others {
        if let Packet::Datagram(bytes) = packet {
            assert_eq!(Snapshot::decode(bytes).unwrap().1[0].id, EntityId(1));
        }
    }
}

/// The events that a released client of version 1 reads. It skips those after `scored`.
fn events_of_version_1(packets: &[Packet]) -> Vec<Event> {
    const SCORED: u32 = 44;
    let mut events = Vec::new();
    for frame in frames(packets, false) {
        assert!(frame[0] <= 10, "version 1 ends with `Notice`");
        if let Some(Message::Event(stamped)) = Message::decode(&frame).unwrap() {
            let (_, number): (Tick, u32) = codec::take(&mut &frame[1..]).unwrap();
            if number <= SCORED {
                events.push(stamped.event);
            }
        }
    }
    events
}

#[test]
fn a_client_of_version_1_plays_a_match_with_a_lobby_a_ring_and_a_time_limit() {
    let mut server = Server::with_rules(&[
        "round.enabled=true",
        "round.min_players=2",
        "round.ready_seconds=2",
        "round.countdown_seconds=1",
        "round.limit_seconds=3",
        "round.late_join=false",
        "ring.centre=[20.5, 64, 0.5]",
        "ring.radius=30",
        "ring.phases=[{ wait_seconds = 0.5, close_seconds = 1, radius = 5, damage = 1 }]",
    ]);
    server.run(4);
    server.join_with_version_1();
    server.ana.act(Request::Ready(true).into());
    let bo = |server: &Server| server.ana.view().player("bo").unwrap().state;

    // Bo has no way to say that he is ready, so the round waits for as long as it may.
    server.run(50);
    assert_eq!(bo(&server), LifeState::Dead);
    server.run(10);
    assert_eq!(bo(&server), LifeState::Alive);

    let cy = server.host.connect();
    server.send_hex(cy, &format!("24000000 01 026379 {}", "07".repeat(32)));
    server.run(70);
    assert_eq!(server.ana.view().round().unwrap().why, "the round is over: time_limit");

    assert!(!server.others.iter().any(|packet| matches!(packet, Packet::Close(_))));
    let events = events_of_version_1(&server.others);
    for expected in [
        Event::Respawned { player: "bo".into() },
        Event::Refused { player: "cy".into(), action: "join".into(), reason: Refusal::RoundFull },
        Event::Damaged { target: "bo".into(), amount: 1.0, cause: Cause::Drowning, by: None },
        Event::RoundEnded {
            outcome: RoundOutcome::Failed,
            reason: EndReason::Abandoned,
            team: None,
            left_behind: Vec::new(),
        },
    ] {
        assert!(events.contains(&expected), "{expected:?} is not in {events:?}");
    }
}

#[test]
fn a_snapshot_has_the_same_entities_as_version_1s_in_no_more_bytes() {
    for crowd in [0, 10, 400] {
        let mut server = Server::new("squad");
        server.run(4);
        server.join_with_version_1();
        for n in 0..crowd {
            server.command(&format!("summon dummy {} 64 {}", 3 + n % 20, n / 20));
        }
        server.run(40);
        server.others.clear();
        let mut new = Vec::new();
        server.run_with(1, |packet| {
            new.push(packet);
            Vec::new()
        });
        let (Packet::Datagram(new), Packet::Datagram(old)) = (&new[0], &server.others[0]) else {
            panic!("{new:?}");
        };
        let Ok(Some(Datagram::Snapshot(_, entities))) = Datagram::decode(new) else { panic!() };
        assert_eq!(entities.len(), Snapshot::decode(old).unwrap().1.len());
        assert!(new.len() <= old.len(), "{} > {}", new.len(), old.len());
    }
}

#[test]
fn a_request_from_the_future_is_refused_and_the_connection_goes_on() {
    let mut server = Server::new("squad");
    server.run(4);
    // Request 77 with three bytes of its own, and then `GiveUp` in a frame with a field too many.
    server.send_hex(server.conn, "06000000 05 4d03010203  07000000 06 0b00 00 00 ffff");
    let mut sent = Vec::new();
    server.run_with(1, |packet| {
        sent.push(packet);
        Vec::new()
    });
    let outcomes = frames(&sent, false).into_iter().filter_map(|frame| {
        match Version::V2.decode(&frame).unwrap().unwrap() {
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
            for mut frame in frames(&[packet], false) {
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
    let mut server = Server::new("squad");
    server.run_with(4, from_the_future);
    let bo = server.host.connect();
    let hello = Hello { version: 1, name: "bo".into(), secret: [0; 32] };
    server.host.receive(bo, Packet::Control(codec::frame(&hello).into()));
    server.run_with(2, from_the_future);
    server.command("tp bo 9.5 64 0.5");
    server.ana.act(Request::GiveUp.into());
    server.run_with(2, from_the_future);
    assert_eq!(server.ana.take_finished()[0].1, Err(ActionError::Refused(Refusal::NotDowned)));
    let seen: Vec<_> = server.ana.view().entities().map(|seen| (seen.pos.x, seen.amount)).collect();
    assert_eq!(seen, [(9.5, 100.0)]);

    server.command("damage bo 500");
    server.run_with(1, from_the_future);
    server.ana.act("rescue bo".parse().unwrap());
    server.run_with(170, from_the_future);
    assert_eq!(server.ana.take_finished()[0].1, Ok(()));
    assert_eq!((server.ana.goodbye(), server.ana.corrections()), (None, 0));
}
