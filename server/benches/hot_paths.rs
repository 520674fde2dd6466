//! The paths that a profile of the four loads shows, without the network. Each size is also run at
//! a tenth, to show how its cost grows.

use criterion::{BatchSize, Criterion, criterion_main};
use secondwind::protocol::movement::{Aim, Input};
use secondwind::protocol::{
    ColumnPos, Controls, Datagram, Farewell, Goodbye, Hello, InputBatch, Packet, Profile, Snapshot,
    VERSION, codec,
};
use secondwind::{Command, ConnId, Game, Host, ServerCore, Settings, World, WorldSource};
use std::sync::Arc;

fn empty() -> ServerCore {
    let world = WorldSource::new("flat").set("npcs.raider.weapon.damage=0").set("border=1000");
    ServerCore::new(Settings::new(World::load(world).unwrap())).unwrap()
}

fn host(server: &ServerCore) -> &Host {
    server.host(None).unwrap()
}

fn run(server: &mut ServerCore, lines: impl Iterator<Item = String>) {
    let mut waiting =
        lines.map(|line| server.submit("bench", None, Command::parse(&line).unwrap())).count();
    // A large batch is spread over several ticks.
    while waiting > 0 {
        let replies = server.step().answers;
        assert!(replies.iter().all(|answer| answer.reply.is_ok()));
        waiting -= replies.len();
    }
}

fn log_in(server: &mut ServerCore, number: u32) -> ConnId {
    let conn = server.connect(None);
    let name = format!("bot{number}");
    let hello = Hello { version: VERSION, name, secret: [0; 32] };
    server.receive(conn, Packet::Control(hello.frame_with(&Profile::default()).into()));
    conn
}

/// A server whose players stand on a square grid, `gap` apart, with NPCs between them.
fn populated(players: u32, gap: f64, npcs_each: u32) -> (ServerCore, Vec<ConnId>) {
    let mut server = empty();
    let conns = (0..players).map(|number| log_in(&mut server, number)).collect();
    let side = players.isqrt() + 1;
    let lines = (0..players).flat_map(|number| {
        let [x, z] = [number % side, number / side].map(|at| f64::from(at) * gap);
        let summon = move |at| format!("summon raider {} 64 {}", x + f64::from(at), z + 5.0);
        (0..npcs_each).map(summon).chain([format!("tp bot{number} {x} 64 {z}")])
    });
    run(&mut server, lines);
    (server, conns)
}

/// The number of the teleport that every player's inputs must name.
fn teleport(server: &mut ServerCore) -> u32 {
    let own = |(_, packet)| match packet {
        Packet::Datagram(bytes) if Datagram::is_snapshot(&bytes) => {
            Snapshot::take_head(&mut &bytes[..]).unwrap().own
        }
        _ => None,
    };
    server.step().packets.into_iter().find_map(own).unwrap().teleport
}

fn steps(criterion: &mut Criterion) {
    for (name, players, gap, npcs_each) in [
        ("spread/100", 100, 19.0, 0),
        ("spread/1000", 1000, 19.0, 0),
        ("crowd/100", 100, 1.0, 0),
        ("crowd/1000", 1000, 1.0, 0),
        ("npcs/200", 200, 14.0, 1),
        ("npcs/2000", 200, 14.0, 10),
    ] {
        let (mut server, conns) = populated(players, gap, npcs_each);
        let teleport = teleport(&mut server);
        let mut newest = 0;
        let mut step = || {
            newest += 1;
            let x = if newest / 40 % 2 == 0 { 127 } else { -127 };
            let inputs = vec![Controls::new(Input { x, ..Input::default() }, Aim::default())];
            let inputs = InputBatch::builder()
                .terrain_frames(u32::MAX)
                .teleport(teleport)
                .newest(newest)
                .inputs(inputs)
                .build();
            let datagram = Packet::Datagram(codec::encode(&inputs).into());
            for &conn in &conns {
                server.receive(conn, datagram.clone());
            }
            server.step()
        };
        criterion.bench_function(&format!("step/{name}"), |bencher| bencher.iter(&mut step));
    }
}

fn npc_saves(criterion: &mut Criterion) {
    for npcs_each in [1, 10] {
        let (server, _) = populated(200, 14.0, npcs_each);
        let name = format!("save/npcs/{}", 200 * npcs_each);
        criterion.bench_function(&name, |bencher| bencher.iter(|| host(&server).game().save()));
    }
}

/// Edits of 100 blocks to a section, all over the world.
fn edits(criterion: &mut Criterion) {
    for blocks in [100_000, 1_000_000] {
        let mut server = empty();
        let fills = (0..blocks / 100).map(|at| {
            let [x, z] = [at % 100, at / 100].map(|at| at * 16 - 800);
            format!("fill {x} 64 {z} {} 64 {} dirt", x + 9, z + 9)
        });
        run(&mut server, fills);
        let world = host(&server).config().clone();
        let save = host(&server).game().save();
        criterion.bench_function(&format!("step/edits/{blocks}"), |it| it.iter(|| server.step()));
        let name = format!("save/edits/{blocks}");
        criterion.bench_function(&name, |bencher| bencher.iter(|| host(&server).game().save()));
        let name = format!("restore/edits/{blocks}");
        criterion.bench_function(&name, |it| it.iter(|| Host::new(world.clone(), &save).unwrap()));
    }
}

/// Players who joined once, and are offline. Their number should make no difference.
fn names(criterion: &mut Criterion) {
    for names in [10, 100_000] {
        let mut server = empty();
        for number in 0..names {
            let conn = log_in(&mut server, number);
            server.receive(conn, Packet::Close(Goodbye::new(Farewell::Quit, "")));
            if number % 1000 == 999 {
                server.step();
            }
        }
        server.step();
        let mut recorded =
            Host::recorded(host(&server).config().clone(), &host(&server).game().save()).unwrap();
        let path = format!("players.bot{}.health", names - 1);
        criterion.bench_function(&format!("names/step/{names}"), |it| it.iter(|| server.step()));
        let name = format!("names/recorded-step/{names}");
        criterion.bench_function(&name, |it| it.iter(|| recorded.step()));
        let name = format!("names/state-path/{names}");
        criterion.bench_function(&name, |it| it.iter(|| host(&server).lookup(&path).unwrap()));
    }
}

fn columns(criterion: &mut Criterion) {
    let world = Arc::new(WorldSource::new("graveyard").set("border=100000").load().unwrap());
    let mut x = 0;
    criterion.bench_function("column", |bencher| {
        let make = |game: &mut Game| {
            x = (x + 1) % 5000;
            game.column(ColumnPos { x, z: 100 })
        };
        bencher.iter_batched_ref(|| Game::new(world.clone()), make, BatchSize::PerIteration);
    });
}

fn all() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for bench in [steps, npc_saves, edits, names, columns] {
        bench(&mut criterion);
    }
}

criterion_main!(all);
