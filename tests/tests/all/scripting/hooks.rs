//! A program that embeds the server: its own rules, commands and bots, all as typed values.

use secondwind::hooks::{Command, Decision, Hooks, Scope};
use secondwind::{Host, Replay, Save, Server, ServerOptions, WorldSource};
use secondwind_sim::protocol::{Event, LifeState, Ticks};
use secondwind_sim::testbed::Setup;
use secondwind_sim::{Action, Behaviour, Brain, View};
use std::sync::Arc;

/// Doubles all damage, counts the hits, and gives whoever is revived a bandage.
struct Harsh;

impl Hooks for Harsh {
    fn decide(&self, scope: &mut Scope, decision: &mut Decision) -> Result<(), String> {
        if let Decision::Damage { amount, .. } = decision {
            *amount *= 2.0;
            let hits = scope.recall("hits").and_then(|hits| hits.as_u64()).unwrap_or(0);
            scope.remember("hits", hits + 1);
        }
        Ok(())
    }

    fn hear(&self, scope: &mut Scope, event: &Event) {
        if let Event::Revived { player, .. } = event {
            scope.command(Command::Give {
                player: player.to_string(),
                item: "bandage".into(),
                count: 1,
            });
        }
    }
}

struct Bodyguard;

impl Brain for Bodyguard {
    fn think(&mut self, view: &View) -> Action {
        let fallen = view.teammates().find(|card| card.state == LifeState::Downed);
        fallen.map_or(Behaviour::Idle.into(), |card| Action::Rescue(card.name.clone()))
    }
}

#[test]
fn hooks_and_a_bot_of_ones_own_work_in_memory_and_over_quic() {
    for quic in [false, true] {
        let setup = Setup::new(WorldSource::new("flat").set("rules.preset=squad")).unwrap();
        let mut sim = setup.hooks(Harsh).quic(quic).start().unwrap();
        sim.restart().unwrap();
        sim.join("ana").unwrap();
        sim.join("bo").unwrap();
        sim.client("bo").unwrap().set_brain(Some(Box::new(Bodyguard)));
        sim.command("tp ana 6.5 64 0.5").unwrap();
        sim.command("damage ana 50").unwrap();
        let revived = sim.run_until(Ticks(200), |event| matches!(event, Event::Revived { .. }));
        assert!(revived.unwrap().is_some());
        assert_eq!(sim.lookup("players.ana.items.bandage").unwrap(), 1);
        assert_eq!(sim.lookup("memory.hits").unwrap(), 1);
    }
}

#[test]
fn a_decision_that_the_rules_could_not_carry_out_is_undone() {
    struct Absurd;
    impl Hooks for Absurd {
        fn decide(&self, _: &mut Scope, decision: &mut Decision) -> Result<(), String> {
            if let Decision::Damage { amount, .. } = decision {
                *amount = f64::NAN;
            }
            Ok(())
        }
    }
    let mut sim = Setup::new(WorldSource::new("flat")).unwrap().hooks(Absurd).start().unwrap();
    sim.join("ana").unwrap();
    assert!(sim.command("damage ana 10").unwrap_err().to_string().contains("`amount` must be"));
    assert_eq!(sim.host().unwrap().player("ana").unwrap().health, 90.0);
}

#[test]
fn a_recording_replays_with_the_same_hooks_and_says_so_without_them() {
    let hooks: [Arc<dyn Hooks>; 1] = [Arc::new(Harsh)];
    let mut host =
        Host::recorded(WorldSource::new("flat").load().unwrap().into(), &Save::default()).unwrap();
    host.add_hooks(&hooks).unwrap();
    for line in ["summon dummy 1 64 1 --tag sack", "damage sack 5"] {
        host.submit("test", secondwind::Command::parse(line).unwrap());
    }
    let recording = host.step().recording;

    let mut replay = Replay::open(&recording[..]).unwrap().with_hooks(&hooks);
    let events = replay.next_tick().unwrap().unwrap();
    assert!(events.iter().any(|it| matches!(it.event, Event::Damaged { amount: 10.0, .. })));
    let without = Replay::open(&recording[..]).unwrap().next_tick().unwrap_err();
    assert!(without.to_string().contains("Harsh"), "{without}");
}

#[test]
fn a_running_server_takes_commands_as_values() {
    let data = tempfile::tempdir().unwrap();
    let mut options = ServerOptions::new(WorldSource::new("flat"), data.path().into());
    options.bind = "127.0.0.1:0".parse().unwrap();
    options.admin = options.bind;
    let server = Server::start(options).unwrap();
    let control = server.control();
    secondwind_tests::wire::NETWORK.block_on(async {
        let block = secondwind_sim::protocol::Block::Wood;
        control.run("test", Command::Setblock { x: 1, y: 70, z: 1, block }).await.unwrap();
        assert_eq!(
            control.look(|host| host.lookup("blocks.1,70,1")).await.unwrap().unwrap(),
            "wood"
        );
        let absurd = Command::Heal { who: "ana".into(), amount: -1.0 };
        assert!(control.run("test", absurd).await.unwrap_err().to_string().contains("`amount`"));
    });
}
