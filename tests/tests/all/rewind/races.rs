//! Every order of the moves round one down.

use secondwind_sim::testbed::{Races, Scenario};
use secondwind_tests::{Scripted, finish, program};
use secondwind_worlds::PRESETS;

#[test]
fn no_two_moves_break_an_invariant_under_any_preset() {
    let mut reached = secondwind_sim::testbed::Coverage::default();
    for (preset, _) in PRESETS {
        let duel_room = "duel_room=[[20.5,64,0.5],[24.5,64,0.5]]";
        let keys = [&format!("rules.preset={preset}"), "pads=[[3,64,3]]", duel_room];
        let report = Races::new("flat", &keys).unwrap().run(2).unwrap();
        assert_eq!(report.violations.first().map(ToString::to_string), None, "{preset}");
        reached.merge(report.coverage);
    }
    for path in [
        "revived method=channel",
        "revived method=gravestone",
        "revived method=self",
        "died reason=finished",
        "died reason=gave_up",
        "died reason=rejoined",
        "died reason=timeout",
        "round_ended reason=abandoned",
    ] {
        assert!(reached.count(path) > 0, "no race reaches `{path}`:\n{reached}");
    }
}

#[test]
fn a_fault_that_needs_a_revive_on_the_very_last_tick_is_found_and_shrunk() {
    let script = r#"
        game.on("downed", function(event) game.memory[event.player] = event.tick end)
        game.on("revived", function(event)
          game.memory.is_last = event.tick - game.memory[event.player] == 400
        end)
        game.invariant("no last-tick revive", function() return not game.memory.is_last end)"#;
    let world = Scripted::new(script, "down.seconds = 20\nrevive.pauses_timer = false");
    let report = Races::new(world.0.path().to_str().unwrap(), &[""; 0]).unwrap().run(1).unwrap();
    let [violation] = &report.violations[..] else { panic!("{report:?}") };

    let shrunk = violation.shrink(world.0.path());
    assert!(shrunk.fails && shrunk.steps <= 10, "{}", shrunk.text);
    let run = Scenario::parse(world.0.path().join("race.toml"), &shrunk.text).unwrap().run();
    assert!(run.failure.unwrap().seen.contains("no last-tick revive"));
}

#[test]
fn the_program_says_what_it_reached_and_refuses_a_world_with_no_round_for_three() {
    let races = |line: &str| finish(program("secondwind-sim").arg("races").args(line.split(' ')));
    let report = races("graveyard --depth 1").ok();
    assert!(
        report.contains("states, and 0 kinds of fault") && report.contains("died reason=gave_up")
    );
    races("nowhere").failed(2, &["no such world"]);
    races("outpost --set rules.round.min_players=4").failed(2, &["no round to three players"]);
}
