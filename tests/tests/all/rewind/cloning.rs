//! A clone plays on as its original would, and neither touches the other.

use secondwind_protocol::Ticks;
use secondwind_sim::testbed::{Link, Setup, Sim, WorldSource};
use secondwind_sim::{Action, Behaviour, Brain, View};
use secondwind_tests::Scripted;

fn raid() -> Sim {
    let setup = Setup::new(WorldSource::new("outpost")).unwrap();
    let mut sim = setup.link(Link::AWFUL).record(true).start().unwrap();
    for name in ["ana", "bo", "cy", "di"] {
        sim.join(name).unwrap();
        sim.act(name, Behaviour::Squad.into()).unwrap();
    }
    sim.run(Ticks(400)).unwrap();
    sim
}

#[test]
fn a_raid_with_packets_in_flight_goes_on_alike_in_its_clone() {
    let mut sim = raid();
    let (mut twin, mut vandal) = (sim.try_clone().unwrap(), sim.try_clone().unwrap());
    vandal.command("fill -8 60 -8 8 70 8 lava").unwrap();
    vandal.run(Ticks(100)).unwrap();
    for game in [&mut sim, &mut twin] {
        game.run(Ticks(400)).unwrap();
        game.check_clients().unwrap();
    }
    assert_eq!(sim.recording(), twin.recording());
    assert_ne!(sim.lookup("blocks.0,62,0").unwrap(), "lava");
    assert_eq!(vandal.lookup("blocks.0,62,0").unwrap(), "lava");
}

#[test]
fn a_clone_has_its_own_script_memory_and_its_own_save() {
    let script =
        "game.on('downed', function() game.memory.downs = (game.memory.downs or 0) + 1 end)";
    let mut sim = Scripted::new(script, "").start();
    sim.command("damage ana 500").unwrap();
    sim.command("revive ana").unwrap();
    sim.restart().unwrap();
    sim.join("ana").unwrap();
    sim.join("bo").unwrap();

    let mut twin = sim.try_clone().unwrap();
    twin.command("damage bo 500").unwrap();
    for (game, downs) in [(&mut twin, 2), (&mut sim, 1)] {
        game.crash().unwrap();
        assert_eq!(game.lookup("memory.downs").unwrap(), downs);
    }
}

#[derive(Clone)]
struct Walker {
    has_clone: bool,
}

impl Brain for Walker {
    fn think(&mut self, _: &View) -> Action {
        "walk 1 0".parse().unwrap()
    }

    fn try_clone(&self) -> Option<Box<dyn Brain>> {
        self.has_clone.then(|| Box::new(self.clone()) as _)
    }
}

#[test]
fn a_brain_is_cloned_with_its_bot_or_else_the_clone_is_refused() {
    let mut sim = Setup::new(WorldSource::new("flat")).unwrap().start().unwrap();
    sim.join("ana").unwrap();
    sim.client("ana").unwrap().set_brain(Some(Box::new(Walker { has_clone: true })));
    let mut twin = sim.try_clone().unwrap();
    twin.run(Ticks(20)).unwrap();
    assert!(twin.lookup("players.ana.x").unwrap().as_f64() > Some(3.0));

    sim.client("ana").unwrap().set_brain(Some(Box::new(Walker { has_clone: false })));
    assert!(sim.try_clone().is_err_and(|why| why.to_string().contains("ana's brain")));
}
