//! Cases of fair play that are shorter to generate, or that no scenario step can see.

use secondwind_protocol::{Event, Look, PingKind, Ticks};
use secondwind_sim::testbed::{Setup, Sim, WorldSource};

fn squad(players: &[&str]) -> Sim {
    let world = WorldSource::new("flat").set("rules.preset=squad");
    let mut sim = Setup::new(world).unwrap().start().unwrap();
    players.iter().for_each(|name| sim.join(name).unwrap());
    sim
}

fn act(sim: &mut Sim, name: &str, action: &str) {
    sim.act(name, action.parse().unwrap()).unwrap();
}

fn number(sim: &mut Sim, path: &str) -> f64 {
    sim.lookup(path).unwrap().as_f64().unwrap()
}

#[test]
fn no_amount_of_chatter_drowns_a_call_for_help_or_a_quiet_player() {
    let talkers: Vec<String> = (0..8).map(|n| format!("talker{n}")).collect();
    let mut sim =
        squad(&talkers.iter().map(String::as_str).chain(["ilse", "tarek"]).collect::<Vec<_>>());
    sim.command("damage ilse 500").unwrap();
    // Sixteen of these fill a tick's budget to the byte.
    let line = format!("say {}", "x".repeat(192));
    sim.freeze(true);
    for talker in talkers.iter().cycle().take(40) {
        act(&mut sim, talker, &line);
    }
    act(&mut sim, "ilse", "ping");
    act(&mut sim, "tarek", "say coming");
    sim.freeze(false);
    sim.run(Ticks(1)).unwrap();

    let count =
        |test: fn(&Event) -> bool| sim.events().iter().filter(|one| test(&one.event)).count();
    assert_eq!(count(|event| matches!(event, Event::Pinged { kind: PingKind::Help, .. })), 1);
    assert_eq!(count(|event| matches!(event, Event::Chat { text, .. } if text == "coming")), 1);
    assert_eq!(count(|event| matches!(event, Event::Refused { .. })), 25);
}

#[test]
fn items_dropped_in_one_cell_are_one_stack() {
    let mut sim = squad(&["ilse"]);
    sim.command("give ilse arrow 20").unwrap();
    (0..20).for_each(|_| act(&mut sim, "ilse", "drop arrow 1"));
    let ground = sim.host().unwrap().game().census().ground;
    assert_eq!(ground.iter().map(|stack| stack.count).collect::<Vec<_>>(), [20]);
}

#[test]
fn an_enemy_is_in_every_snapshot_whatever_lies_nearer() {
    let supply = |n| format!("{{item='arrow',at=[{},64,{}]}}", 3 + n % 15, n / 15);
    let supplies: Vec<String> = (0..225).map(supply).collect();
    let world = WorldSource::new("flat").set(&format!("supplies=[{}]", supplies.join(",")));
    let mut sim = Setup::new(world).unwrap().start().unwrap();
    sim.join("ilse").unwrap();
    sim.command("summon dummy 40.5 64 0.5 --tag foe").unwrap();
    for z in 1..60 {
        let z = f64::from(z) / 4.0;
        sim.command(&format!("tp foe 40.5 64 {z}")).unwrap();
        let view = sim.view("ilse").unwrap();
        assert_eq!(view.entity(view.find("foe").unwrap()).unwrap().pos.z, z);
    }
    let items =
        sim.view("ilse").unwrap().entities().filter(|seen| matches!(seen.look, Look::Item(_)));
    assert_eq!(items.count(), 225, "the litter is still shown, in turns");
}

#[test]
fn a_pack_that_sets_out_from_one_spot_does_not_arrive_as_one_point() {
    let mut sim = squad(&["ilse"]);
    sim.freeze(true);
    for n in 0..4 {
        sim.command(&format!("summon raider 14.5 64 0.5 --tag r{n}")).unwrap();
        sim.command(&format!("damage r{n} 1 --by ilse")).unwrap();
    }
    sim.freeze(false);
    sim.run(Ticks(85)).unwrap();
    assert!(number(&mut sim, "players.ilse.health") < 100.0);
    let places: Vec<[f64; 2]> = (0..4)
        .map(|n| ["x", "z"].map(|axis| number(&mut sim, &format!("npcs.r{n}.{axis}"))))
        .collect();
    for (at, [x, z]) in places.iter().enumerate() {
        assert!(places[..at].iter().all(|[x2, z2]| (x - x2).hypot(z - z2) > 0.4), "{places:?}");
    }
}

/// How a bear fares over 20 s against players who attack it in turn, each with a weapon.
fn survives(
    weapon: &str,
    setup: &[&str],
    names: &[&str],
    between: impl Fn(u32) -> Option<&'static str>,
) -> bool {
    let mut sim = squad(names);
    for name in names {
        sim.command(&format!("give {name} {weapon}")).unwrap();
        sim.command(&format!("give {name} arrow 60")).unwrap();
        act(&mut sim, name, &format!("equip {weapon}"));
    }
    for line in setup.iter().chain(&["summon bear 14.5 64 10.5 --tag bruin"]) {
        sim.command(line).unwrap();
    }
    for (turn, name) in (0..40).zip(names.iter().cycle()) {
        sim.run(Ticks(9)).unwrap();
        if sim.lookup("npcs.bruin").is_err() {
            return false;
        }
        act(&mut sim, name, "attack bruin");
        if let Some(line) = between(turn) {
            sim.command(line).unwrap();
        }
    }
    true
}

#[test]
fn no_perch_kills_a_bear_for_free() {
    let pillars = [
        "fill 10 64 10 10 65 10 dirt",
        "tp ilse 10.5 66 10.5",
        "fill 10 64 12 10 65 12 dirt",
        "tp tarek 10.5 66 12.5",
    ];
    let ledge = ["fill 10 64 7 10 65 14 dirt", "tp ilse 10.5 66 10.5"];
    let moat = ["fill 8 63 8 12 63 12 lava", "setblock 10 63 10 stone", "tp ilse 10.5 64 10.5"];
    let pace =
        |turn| Some(if turn % 2 == 0 { "tp ilse 10.5 66 13.5" } else { "tp ilse 10.5 66 10.5" });
    for weapon in ["sword", "bow"] {
        assert!(survives(weapon, &pillars[..2], &["ilse"], |_| None), "{weapon}, one pillar");
        assert!(survives(weapon, &ledge, &["ilse"], pace), "{weapon}, pacing a ledge");
        assert!(survives(weapon, &moat, &["ilse"], |_| None), "{weapon}, a moat");
        assert!(survives(weapon, &pillars, &["ilse", "tarek"], |_| None), "{weapon}, two pillars");
        assert!(
            !survives(weapon, &["tp ilse 10.5 64 10.5"], &["ilse"], |_| None),
            "{weapon}, fairly"
        );
    }
}
