//! The paths that a profile of the four loads shows, without the network.

use criterion::{Criterion, criterion_main};
use secondwind::{Command, ConnId, Game, Host, Save, WorldSource};
use secondwind_protocol::movement::Input;
use secondwind_protocol::{ColumnPos, Hello, Inputs, Packet, VERSION, codec};

/// A host whose players stand on a square grid, `gap` apart, with NPCs between them.
fn host(players: u32, gap: f64, npcs_each: u32) -> (Host, Vec<ConnId>) {
    let world = WorldSource::new("flat").set("npcs.raider.weapon.damage=0");
    let mut host = Host::new(world.load().unwrap().into(), &Save::default()).unwrap();
    let conns: Vec<ConnId> = (0..players).map(|_| host.connect()).collect();
    for (number, &conn) in (0..).zip(&conns) {
        let hello = Hello { version: VERSION, name: format!("bot{number}"), secret: [0; 32] };
        host.receive(conn, Packet::Control(codec::frame(&hello).into()));
        let [x, z] = [number % 32, number / 32].map(|at: u32| (f64::from(at) - 16.0) * gap);
        let summons =
            (0..npcs_each).map(|at| format!("summon raider {} 64 {}", x + f64::from(at), z + 5.0));
        for line in summons.chain([format!("tp bot{number} {x} 64 {z}")]) {
            host.submit("bench", Command::parse(&line).unwrap());
        }
    }
    (host, conns)
}

fn beats(criterion: &mut Criterion) {
    for (name, players, gap, npcs_each) in
        [("spread", 1000, 19.0, 0), ("crowd", 1000, 1.0, 0), ("battle", 200, 14.0, 10)]
    {
        let ((mut host, conns), mut newest) = (host(players, gap, npcs_each), 0);
        criterion.bench_function(&format!("beat/{name}"), |bencher| {
            bencher.iter(|| {
                newest += 1;
                let input =
                    Input { x: if newest / 40 % 2 == 0 { 127 } else { -127 }, ..Input::default() };
                // Joining, standing up and the `tp` were three teleports.
                let inputs =
                    Inputs { terrain_frames: u32::MAX, teleport: 3, newest, inputs: vec![input] };
                let datagram = Packet::Datagram(codec::encode(&inputs).into());
                conns.iter().for_each(|&conn| host.receive(conn, datagram.clone()));
                host.step()
            });
        });
    }
}

fn saves(criterion: &mut Criterion) {
    let (mut host, _) = host(200, 14.0, 10);
    host.step();
    criterion.bench_function("save/2000 npcs", |bencher| bencher.iter(|| host.game().save()));
}

fn columns(criterion: &mut Criterion) {
    let world =
        std::sync::Arc::new(WorldSource::new("graveyard").set("border=100000").load().unwrap());
    let mut x = 0;
    criterion.bench_function("column/generate and compress", |bencher| {
        let make = |game: &mut Game| {
            x = (x + 1) % 5000;
            game.column(ColumnPos { x, z: 100 })
        };
        bencher.iter_batched_ref(
            || Game::new(world.clone()),
            make,
            criterion::BatchSize::PerIteration,
        );
    });
}

fn all() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    [beats, saves, columns].iter().for_each(|bench| bench(&mut criterion));
}

criterion_main!(all);
