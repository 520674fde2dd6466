//! What effects do that no scenario step can see.

use secondwind_protocol::movement::Input;
use secondwind_protocol::{DVec3, Ticks};
use secondwind_sim::testbed::{Setup, Sim, WorldSource};

#[test]
fn a_far_client_predicts_the_start_and_the_end_of_a_limp() {
    let world = WorldSource::new("flat").set("effects.limp.speed_percent=50");
    let mut sim = Setup::new(world).unwrap().link("rtt=250".parse().unwrap()).start().unwrap();
    sim.join("ana").unwrap();
    sim.client("ana").unwrap().steer(Some(Input::toward(DVec3::X)));
    sim.run(Ticks(40)).unwrap();
    sim.command("effect ana limp 2").unwrap();
    let x = |sim: &mut Sim| sim.lookup("players.ana.x").unwrap().as_f64().unwrap();
    let from = x(&mut sim);
    sim.run(Ticks(60)).unwrap();
    // Two seconds at half of four blocks a second, and one more at full speed.
    assert!((x(&mut sim) - from - 8.0).abs() < 0.01, "{}", x(&mut sim) - from);
    assert_eq!(sim.client("ana").unwrap().corrections(), 0);
}

#[test]
fn a_world_is_refused_for_an_effect_or_a_weapon_that_cannot_work() {
    for (setting, words) in [
        ("rules.revive.effects={lymp=1}", "there is no effect `lymp`"),
        ("items.sword.weapon.effects={pinned=1}", "there is no effect `pinned`"),
        ("effects.wounded={}", "of that name already"),
        ("npcs.dummy.pins=true", "needs a `weapon`"),
        ("npcs.dummy.weapon=bandage", "no item `bandage` is a weapon"),
    ] {
        let why = WorldSource::new("flat").set(setting).load().unwrap_err().to_string();
        assert!(why.contains(words), "{setting}: {why}");
    }
}

#[test]
fn a_team_is_sent_its_own_markers_and_there_are_at_most_256() {
    let mut sim = Setup::new(WorldSource::new("flat")).unwrap().start().unwrap();
    sim.join("ana").unwrap();
    sim.join("bo").unwrap();
    sim.command("team bo rivals").unwrap();
    sim.command("mark players ours 1 64 1").unwrap();
    (1..256).for_each(|it| _ = sim.command(&format!("mark rivals m{it} 2 64 2")).unwrap());
    assert!(sim.command("mark rivals more 2 64 2").unwrap_err().to_string().contains("the most"));
    let labels = |sim: &mut Sim| {
        let markers = &sim.view("ana").unwrap().round().unwrap().markers;
        Vec::from_iter(markers.iter().map(|marker| marker.label.clone()))
    };
    assert_eq!(labels(&mut sim), ["ours"]);
    sim.command("team ana rivals").unwrap();
    assert_eq!(labels(&mut sim).len(), 255);
}

#[test]
fn every_npc_of_a_hidden_spawn_is_out_of_sight() {
    let spawn = "{npc='dummy',at=[30.5,64,0.5],count=12,hidden=[8,12]}";
    let world = WorldSource::new("flat")
        .set("structures=[{from=[3,64,0],to=[3,67,0],block='stone'}]")
        .set(&format!(
            "stages=[{{name='a',phases=[{{name='b',until='cleared',spawns=[{spawn}]}}]}}]"
        ));
    let mut sim = Setup::new(world).unwrap().start().unwrap();
    sim.join("ana").unwrap();
    let view = sim.view("ana").unwrap();
    assert_eq!(view.entities().count(), 12);
    for seen in view.entities() {
        let distance = seen.pos.distance(view.position());
        assert!(!view.sees(seen.pos) && (8.0..=12.0).contains(&distance), "{}", seen.pos);
    }
}
