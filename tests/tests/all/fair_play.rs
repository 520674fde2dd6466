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
