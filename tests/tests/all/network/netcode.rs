//! The server against hand-made packets, and what each client is and is not sent.

use secondwind::{ConnId, WorldSource};
use secondwind_protocol::codec::{self, Frames};
use secondwind_protocol::movement::{Aim, Input};
use secondwind_protocol::*;
use secondwind_tests::Pure;
use secondwind_tests::wire::request_frame;
use std::collections::BTreeMap;

/// A server, and all that it has sent.
struct Bench {
    server: Pure,
    sent: BTreeMap<ConnId, Vec<Packet>>,
}

impl Bench {
    fn new(settings: &[&str]) -> Self {
        Self { server: Pure::new(Pure::flat(settings)), sent: BTreeMap::new() }
    }

    fn step(&mut self) {
        for (conn, packet) in self.server.step().packets {
            self.sent.entry(conn).or_default().push(packet);
        }
    }

    fn hello(&mut self, name: &str, secret: u8) -> ConnId {
        let (conn, hello) = (
            self.server.connect(None),
            Hello { version: VERSION, name: name.into(), secret: [secret; 32] },
        );
        self.server.receive(conn, Packet::Control(hello.frame_with(&Profile::default()).into()));
        conn
    }

    fn join(&mut self, name: &str) -> ConnId {
        let conn = self.hello(name, 0);
        self.step();
        conn
    }

    fn run(&mut self, lines: &[&str]) {
        for line in lines {
            self.server.submit(line);
        }
        self.step();
    }

    fn request(&mut self, conn: ConnId, request: &Request) {
        self.server.receive(conn, Packet::Control(request_frame(request.clone()).into()));
    }

    /// Sends a full datagram of sprinting along x.
    fn sprint(&mut self, conn: ConnId, teleport: u32, newest: u32) {
        let input = Input { sprint: true, x: i8::MAX, ..Input::default() };
        let inputs = vec![Controls::new(input, Aim::default()); limits::INPUTS_PER_DATAGRAM];
        let datagram = InputBatch::builder()
            .terrain_frames(0)
            .teleport(teleport)
            .newest(newest)
            .inputs(inputs)
            .build();
        self.server.receive(conn, Packet::Datagram(codec::encode(&datagram).into()));
    }

    fn snapshots(&self, conn: ConnId) -> Vec<(Snapshot, Vec<EntityState>)> {
        let decode = |packet: &Packet| match packet {
            Packet::Datagram(bytes) => {
                assert!(bytes.len() <= limits::SNAPSHOT_BYTES);
                match Datagram::decode(bytes).unwrap().unwrap() {
                    Datagram::Snapshot(head, entities) => Some((head, entities)),
                    _ => None,
                }
            }
            _ => None,
        };
        self.sent[&conn].iter().filter_map(decode).collect()
    }

    fn stream(&self, conn: ConnId, terrain: bool) -> Vec<Vec<u8>> {
        let mut frames = Frames::new(limits::SERVER_FRAME_BYTES);
        for packet in &self.sent[&conn] {
            if let (Packet::Control(bytes), false) | (Packet::Terrain(bytes), true) =
                (packet, terrain)
            {
                frames.push(bytes);
            }
        }
        std::iter::from_fn(|| frames.pop().unwrap().map(Vec::from)).collect()
    }

    fn messages(&self, conn: ConnId) -> Vec<Message> {
        self.stream(conn, false)
            .iter()
            .map(|frame| codec::decode(frame).unwrap().unwrap())
            .collect()
    }

    fn farewell(&self, conn: ConnId) -> Option<Farewell> {
        if let Packet::Close(goodbye) = self.sent[&conn].last()? { Some(goodbye.why) } else { None }
    }

    fn teleport(&self, conn: ConnId) -> u32 {
        self.snapshots(conn).last().unwrap().0.own.unwrap().teleport
    }

    fn x(&self, name: &str) -> f64 {
        self.server.lookup(&format!("players.{name}.x")).unwrap().as_f64().unwrap()
    }
}

#[test]
fn sending_more_inputs_is_no_faster() {
    let mut bench = Bench::new(&[]);
    let ana = bench.join("ana");
    for tick in 1..=20 {
        bench.sprint(ana, bench.teleport(ana), tick * 8);
        bench.step();
    }
    assert!((bench.x("ana") - 6.5).abs() < 1e-9, "{}", bench.x("ana"));
}

#[test]
fn inputs_from_before_a_teleport_are_dropped_and_disconnect_nobody() {
    let mut bench = Bench::new(&[]);
    let ana = bench.join("ana");
    let old = bench.teleport(ana);
    bench.sprint(ana, old, 8);
    bench.run(&["tp ana 50.5 64 0.5"]);
    bench.sprint(ana, old, 16);
    bench.step();
    assert_eq!((bench.x("ana"), bench.farewell(ana)), (50.5, None));
    bench.sprint(ana, bench.teleport(ana), 24);
    bench.step();
    assert!(bench.x("ana") > 50.5);
}

#[test]
fn an_input_that_was_dropped_is_not_reported_as_applied() {
    let mut bench = Bench::new(&[]);
    let ana = bench.join("ana");
    let report = |bench: &Bench| {
        let own = bench.snapshots(ana).last().unwrap().0.own.unwrap();
        (own.input, own.queued, own.dropped, own.early)
    };
    let first = bench.teleport(ana);
    bench.sprint(ana, first, 8);
    bench.sprint(ana, first, 8);
    bench.step();
    assert_eq!(report(&bench), (1, 7, 0, 25_000), "an input that comes twice is queued once");
    bench.step();
    assert_eq!(report(&bench), (2, 6, 0, 75_000));
    bench.run(&["tp ana 50.5 64 0.5"]);
    assert_eq!(report(&bench), (2, 5, 1, 0), "the teleport undid its own tick's input");
    bench.step();
    assert_eq!(report(&bench), (2, 0, 6, 0));
    bench.sprint(ana, bench.teleport(ana), 20);
    bench.step();
    assert_eq!(report(&bench), (13, 7, 10, 25_000), "9 to 12 never came");
    bench.sprint(ana, bench.teleport(ana), 7);
    bench.step();
    assert_eq!(bench.farewell(ana), Some(Farewell::Malformed), "eight inputs cannot end at 7");
}

#[test]
fn wild_requests_are_each_refused_once() {
    let mut bench = Bench::new(&[]);
    let ana = bench.join("ana");
    bench.run(&["give ana bow", "give ana arrow", "give ana stone"]);
    bench.request(ana, &Request::Equip("bow".into()));
    let (far, nobody) = (BlockPos::new(i32::MAX, i32::MIN, i32::MAX), EntityId(u32::MAX));
    let wild = [
        Request::Break(far),
        Request::Break(BlockPos::new(6, 63, 0)),
        Request::Place(far, Block::Stone),
        Request::Place(BlockPos::new(1, 64, 0), Block::Bedrock),
        Request::Drop("stone".into(), u32::MAX),
        Request::Drop("stone".into(), 0),
        Request::Strike(nobody),
        Request::Shoot(DVec3::NAN),
        Request::Shoot(DVec3::INFINITY),
        Request::Use("\0".into(), Some(nobody)),
        Request::Revive(nobody),
        Request::Finish(nobody),
        Request::Drag(nobody),
        Request::Ping(Ping::Place(DVec3::NAN)),
        Request::Ping(Ping::Enemy(nobody)),
        Request::Say("x".repeat(limits::CHAT_CHARS + 1)),
        Request::GiveUp,
    ];
    wild.iter().for_each(|request| bench.request(ana, request));
    bench.step();
    let refused = |message| {
        if let Message::Outcome(number, Outcome::Refused(_)) = message {
            Some(number)
        } else {
            None
        }
    };
    let mut numbers: Vec<u32> = bench.messages(ana).into_iter().filter_map(refused).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, (2..wild.len() as u32 + 2).collect::<Vec<_>>());
}

#[test]
fn a_name_belongs_to_its_secret_and_a_new_login_replaces_the_old() {
    let mut bench = Bench::new(&[]);
    let first = bench.join("ana");
    let thief = bench.hello("ana", 1);
    bench.step();
    assert_eq!((bench.farewell(thief), bench.farewell(first)), (Some(Farewell::WrongSecret), None));
    let second = bench.join("ana");
    assert_eq!(bench.farewell(first), Some(Farewell::Replaced));
    assert_eq!(bench.messages(first)[0], bench.messages(second)[0]);
}

#[test]
fn the_teleport_to_limbo_comes_before_the_page_and_nobody_sees_the_body() {
    let mut bench = Bench::new(&[]);
    let (ana, bo) = (bench.join("ana"), bench.join("bo"));
    assert_eq!(bench.snapshots(bo).last().unwrap().1.len(), 1);
    bench.run(&["damage ana 500"]);
    bench.run(&["tp bo 2.5 318 0.5"]);
    assert_eq!(bench.snapshots(bo).last().unwrap().1, []);

    (0..45).for_each(|_| bench.step());
    let told = bench.messages(ana).into_iter().filter_map(|message| match message {
        Message::Teleport { to, .. } => Some(to.y as u32),
        Message::Status(status) => status.page?.seconds_left,
        _ => None,
    });
    assert_eq!(told.collect::<Vec<_>>(), [64, 318, 60, 59, 58]);
}

#[test]
fn enemies_are_not_sent_a_teams_markers_or_pings() {
    let mut bench = Bench::new(&["rules.preset=royale"]);
    let (ana, bo, cy) = (bench.join("ana"), bench.join("bo"), bench.join("cy"));
    bench.run(&["team cy blue", "tp cy 200.5 64 0.5", "damage ana 500"]);
    bench.request(ana, &Request::Ping(Ping::Help));
    bench.step();
    let private = |message: &Message| match message {
        Message::Player(card) => card.mate.as_ref().is_some_and(|mate| mate.marker.is_some()),
        Message::Event(stamped) => {
            matches!(stamped.event, Event::Downed { .. } | Event::Pinged { .. })
        }
        _ => false,
    };
    let count = |conn| bench.messages(conn).iter().filter(|message| private(message)).count();
    assert_eq!((count(bo), count(cy)), (3, 0));
}

#[test]
fn in_a_crowd_the_squad_the_downed_and_the_nearest_stay_fresh_and_nobody_goes_stale() {
    let mut bench = Bench::new(&["rules.preset=squad"]);
    let ana = bench.join("ana");
    bench.join("bo");
    bench.join("cy");
    let dummies = (0..1000).map(|n| format!("summon dummy {} 64 {}", 3 + n % 32, n / 32 - 16));
    let lines: Vec<String> = dummies.collect();
    bench.run(&[
        "team cy blue",
        "tp bo -45.5 64 0.5",
        "tp cy -20.5 64 0.5",
        "damage cy 500",
        "summon dummy 1 64 1",
    ]);
    bench.run(&lines.iter().map(String::as_str).collect::<Vec<_>>());
    bench.sent.clear();
    (0..120).for_each(|_| bench.step());

    let mut last_seen = BTreeMap::new();
    for (at, (snapshot, entities)) in bench.snapshots(ana).into_iter().enumerate() {
        assert!(!snapshot.complete);
        assert!(
            [2, 3, 4].iter().all(|&id| entities.iter().any(|entity| entity.id == EntityId(id)))
        );
        last_seen.extend(entities.iter().map(|entity| (entity.id, at)));
        if at >= 40 {
            assert_eq!(last_seen.values().filter(|&&seen| at - seen < 40).count(), 1003);
        }
    }
}

#[test]
fn a_snapshot_of_a_crowd_has_room_for_as_many_of_the_longest_entity_as_fit() {
    let mut bench = Bench::new(&[]);
    let ana = bench.join("ana");
    let dummies = (0..200).map(|n| format!("summon dummy {} 64 {}", 3 + n % 20, n / 20));
    let lines: Vec<String> = dummies.collect();
    bench.run(&lines.iter().map(String::as_str).collect::<Vec<_>>());
    (0..10).for_each(|_| bench.step());
    let entity_bytes = |entity: EntityState| {
        let mut bytes = Vec::new();
        entity.append(&mut bytes);
        bytes.len()
    };
    let longest = bench.server.host().game().entities().map(entity_bytes).max().unwrap();
    let snapshots = bench.snapshots(ana).into_iter();
    let (head, entities) = snapshots.max_by_key(|(_, entities)| entities.len()).unwrap();
    let head_bytes = Datagram::Snapshot(head, Vec::new()).encode().len();
    assert_eq!(entities.len(), (limits::SNAPSHOT_BYTES - head_bytes) / longest);
}

#[test]
fn terrain_comes_nearest_first_and_waits_for_a_client_that_does_not_read() {
    let mut bench = Bench::new(&[]);
    let ana = bench.join("ana");
    (0..20).for_each(|_| bench.step());
    let distance = |frame: &Vec<u8>| match codec::decode(frame).unwrap().unwrap() {
        TerrainUpdate::Column(at, _) => at.x * at.x + at.z * at.z,
        other => panic!("{other:?}"),
    };
    let distances: Vec<i32> = bench.stream(ana, true).iter().map(distance).collect();
    assert_eq!((distances.len(), distances[0], distances.is_sorted()), (32, 0, true));
}

#[test]
fn an_overloaded_server_sheds_the_distant_refuses_logins_and_recovers() {
    let mut bench = Bench::new(&[]);
    let ana = bench.join("ana");
    bench.run(&["summon dummy 10 64 0", "summon dummy 40 64 0"]);
    for (overloaded, in_sight, farewell) in [(true, 1, Some(Farewell::Full)), (false, 3, None)] {
        bench.server.set_overloaded(overloaded);
        let bo = bench.join("bo");
        assert_eq!(
            (bench.snapshots(ana).last().unwrap().1.len(), bench.farewell(bo)),
            (in_sight, farewell)
        );
    }
}

#[test]
fn an_overloaded_server_lets_a_player_back_to_the_body_that_they_left() {
    let mut bench = Bench::new(&["rules.preset=casualty"]);
    let ana = bench.join("ana");
    bench.server.receive(ana, Packet::Close(Goodbye::new(Farewell::Lost, "")));
    bench.step();
    bench.server.set_overloaded(true);
    let [ana, bo] = ["ana", "bo"].map(|name| bench.join(name));
    assert_eq!([bench.farewell(ana), bench.farewell(bo)], [None, Some(Farewell::Full)]);
}

#[test]
fn the_list_tells_those_who_watch_from_the_dead() {
    let mut bench = Bench::new(&["rules.preset=squad", "rules.admission.places=1"]);
    let _ = ["ana", "bo"].map(|name| bench.join(name));
    let id = bench.server.submit("list");
    let list = "2 online\nana (alive, team players)\nbo (watching, with no place in this round)";
    assert_eq!(bench.server.step().replies, [(id, Ok(list.into()))]);
}

#[test]
fn a_reload_sends_terrain_again_within_the_window() {
    let mut bench = Bench::new(&[]);
    let ana = bench.join("ana");
    let acknowledge = |bench: &mut Bench| {
        let terrain_frames = bench.stream(ana, true).len() as u32;
        let mut inputs = InputBatch::default();
        inputs.terrain_frames = terrain_frames;
        bench.server.receive(ana, Packet::Datagram(codec::encode(&inputs).into()));
        bench.step();
        bench.stream(ana, true).len()
    };
    assert_eq!([(); 3].map(|()| acknowledge(&mut bench)), [64, 69, 69]);
    bench.run(&["reload"]);
    assert_eq!([(); 4].map(|()| acknowledge(&mut bench) - 69), [32, 64, 69, 69]);
    let frames = bench.stream(ana, true);
    assert_eq!(frames[69], frames[0], "the nearest comes first");
}

#[test]
fn a_burst_of_chat_from_many_cannot_fill_a_listeners_connection() {
    let mut bench = Bench::new(&[]);
    let listener = bench.join("listener");
    let talkers: Vec<ConnId> = (0..20).map(|n| bench.join(&format!("talker{n}"))).collect();
    bench.sent.clear();
    for &talker in &talkers {
        for _ in 0..50 {
            bench.request(talker, &Request::Say("🐻".repeat(limits::CHAT_CHARS)));
            bench.request(talker, &Request::Ping(Ping::Help));
        }
    }
    bench.step();
    let control =
        |packet: &Packet| if let Packet::Control(bytes) = packet { bytes.len() } else { 0 };
    let heard: usize = bench.sent[&listener].iter().map(control).sum();
    assert!((1024..=4096).contains(&heard), "{heard}");
    let too_soon = Message::Outcome(100, Outcome::Refused(Refusal::Cooldown));
    assert!(bench.messages(talkers[19]).contains(&too_soon));
}

#[test]
fn nobody_can_take_the_name_of_an_npc() {
    let mut bench = Bench::new(&[]);
    bench.run(&["summon dummy 5 64 5 --tag boss"]);
    let impostor = bench.join("boss");
    assert_eq!(bench.farewell(impostor), Some(Farewell::BadName));
}

#[test]
fn a_recording_survives_requests_that_are_not_numbers() {
    let mut settings = Pure::flat(&[]);
    settings.record = true;
    let mut server = Pure::new(settings);
    let conn = server.connect(None);
    server.receive(conn, Packet::Control(secondwind_tests::wire::hello(VERSION, "ana").into()));
    let mut recording = server.step().recording;
    for request in [Request::Shoot(DVec3::NAN), Request::Ping(Ping::Place(DVec3::INFINITY))] {
        server.receive(conn, Packet::Control(request_frame(request).into()));
        recording.extend(server.step().recording);
    }
    let mut replay = secondwind::Replay::open(&recording[..]).unwrap();
    assert_eq!(std::iter::from_fn(|| replay.next_tick().unwrap()).count(), 3);
}

#[test]
fn a_reload_strands_nobody_in_death_or_beyond_the_border() {
    let mut bench = Bench::new(&["rules.death.respawn=never"]);
    let _players = ["ana", "bo"].map(|name| bench.join(name));
    bench.run(&["kill ana", "tp bo 500 64 0", "summon dummy 500 64 0 --tag post"]);
    bench.server.edited_world = Some(WorldSource::new("flat").set("border=410"));
    bench.run(&["reload"]);
    bench.step();
    assert_eq!(bench.server.lookup("players.ana.state").unwrap(), "alive");
    for path in ["players.bo.x", "npcs.post.x"] {
        assert!(bench.server.lookup(path).unwrap().as_f64() < Some(410.0), "{path}");
    }
}
