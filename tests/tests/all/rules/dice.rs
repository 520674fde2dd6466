//! Each live game has dice of its own, and a test has the world's.

use secondwind::{Replay, Settings};
use secondwind_tests::{Player, Pure, Serve, run, until};
use serde_json::Value;
use std::collections::BTreeSet;

/// A round of `flat` whose ring may drift anywhere.
const RING: [&str; 4] = [
    "rules.preset=squad",
    "rules.ring.radius=400",
    "rules.ring.drift_percent=100",
    "rules.ring.phases=[{wait_seconds=0,close_seconds=0.05,radius=1,damage=0}]",
];

/// Starts a round on a real server, and returns where its ring has closed.
fn ring_of(server: &Serve) -> String {
    let _ana = Player::join(server, "ana");
    until("the ring has closed", || server.state("round.ring.radius") == 1.0);
    server.state("round.ring").to_string()
}

#[test]
fn each_server_and_each_reset_has_its_own_ring_which_is_saved_and_recorded() {
    let world = format!("flat --set {}", RING.join(" --set "));
    let [first, second] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let server = Serve::start(first.path(), &format!("{world} --record take.jsonl"));
    let other = Serve::start(second.path(), &world);
    let mut rings = vec![ring_of(&other), ring_of(&server)];
    server.ctl("reset");
    rings.push(ring_of(&server));
    assert_eq!(BTreeSet::from_iter(&rings).len(), 3, "{rings:?}");

    server.ctl("stop");
    server.wait();
    assert!(run(first.path(), "replay take.jsonl").ok().starts_with("verified"));
    let server = Serve::start(first.path(), &world);
    assert_eq!(ring_of(&server), rings[2]);

    let [one, two] = [&server, &other].map(|server| {
        server.ctl("reset --seed 7");
        ring_of(server)
    });
    assert_eq!(one, two);
    let third = tempfile::tempdir().unwrap();
    assert_eq!(ring_of(&Serve::start(third.path(), &format!("{world} --seed 7"))), one);
}

/// What a script draws on a tick of a new game, and then on the same tick after a `reset`.
fn draws(change: impl Fn(&mut Settings)) -> [Value; 2] {
    let folder = tempfile::tempdir().unwrap();
    let world = secondwind::init_world(&folder.path().join("w"), "flat", None).unwrap();
    let script = "game.on('chat', function() game.memory.drawn = game.random(1000000000) end)";
    std::fs::write(world.with_file_name("draw.lua"), script).unwrap();
    let source = secondwind::WorldSource::new(world.to_str().unwrap()).set("scripts=['draw.lua']");
    let mut settings = Settings::new(secondwind::World::load(source).unwrap());
    settings.record = true;
    change(&mut settings);

    let mut server = Pure::new(settings);
    let mut recording = Vec::new();
    let draws = [(); 2].map(|()| {
        let mut drawn = None;
        for line in ["say hello", "tick step 1", "reset"] {
            drawn = server.lookup("memory.drawn");
            server.submit(line);
            recording.extend(server.step().recording);
        }
        drawn.unwrap()
    });
    let mut replay = Replay::open(&recording[..]).unwrap();
    while replay.next_tick().unwrap().is_some() {}
    draws
}

#[test]
fn scripts_draw_from_the_games_own_dice_unless_it_is_a_test() {
    let exact = draws(|_| {});
    assert_eq!(exact[0], exact[1]);
    let frozen = draws(|it| (it.dice_seed, it.frozen) = (Some([1; 32]), true));
    assert_eq!(frozen, exact);
    let live = [1, 2].map(|secret| draws(|it| it.dice_seed = Some([secret; 32])));
    let all = live.iter().flatten().chain(&exact[..1]).map(Value::to_string);
    assert_eq!(all.collect::<BTreeSet<_>>().len(), 5);
}
