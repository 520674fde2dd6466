//! Invariants in scenarios and scripted worlds, and failures that come back as short scenarios.

use super::{BUGGY, FIXED, timerless};
use secondwind_sim::testbed::{Scenario, Soak};
use secondwind_tests::{Scripted, finish, program};

fn failure(world: &Scripted, keys: &str, steps: &str) -> Option<String> {
    let text = format!("world = '.'\n{keys}\nsteps = ['ana: join', 'bo: join', {steps}]");
    let run = Scenario::parse(world.0.path().join("test.toml"), &text).unwrap().run();
    run.failure.map(|failure| failure.to_string())
}

#[test]
fn a_scenario_fails_on_a_broken_invariant_that_no_step_asks_about() {
    let steps = "'/damage ana 500', '/revive ana', 'wait 5s', '/damage ana 500', 'wait 61s', 'check tick > 0'";
    let why = failure(&timerless(BUGGY), "", steps).unwrap();
    assert!(why.contains("`wait 61s`") && why.contains("ana is down for ever"), "{why}");
    assert_eq!(failure(&timerless(BUGGY), "invariants = false", steps), None);
    assert_eq!(failure(&timerless(FIXED), "", steps), None);
}

#[test]
fn a_scripts_own_invariant_is_checked_on_every_tick_and_changes_nothing() {
    let script = r#"game.invariant("nobody flies", function()
        game.memory.checked = true
        local y = game.get("players.ana.y") or 0
        return y < 100, "ana is too high"
    end)"#;
    let world = Scripted::new(script, "");
    assert_eq!(failure(&world, "", "'wait 1s', 'reject /state memory.checked'"), None);
    let why = failure(&world, "", "'/tp ana 0 200 0', 'check invariants'").unwrap();
    assert!(
        why.contains("rule.lua:1: the invariant `nobody flies` is broken: ana is too high"),
        "{why}"
    );
}

#[test]
fn a_sent_step_takes_no_tick_and_may_be_refused() {
    let steps =
        "'send /revive ana', 'send /damage bo 500', 'send ana: quit', 'check tick == 2', 'wait 1t',
                 'expect downed player=bo', 'expect left player=ana after 0t'";
    assert_eq!(failure(&Scripted::new("", "down.when_alone = 'down'"), "", steps), None);
}

#[test]
fn a_crash_on_a_full_disk_loses_the_down() {
    let steps =
        "'/save', 'disk full', '/damage ana 500', 'crash', 'disk free', 'link wifi', 'ana: join',
                 'check players.ana.state == alive'";
    assert_eq!(failure(&Scripted::new("", ""), "", steps), None);
}

#[test]
fn the_soak_plays_a_worlds_own_rules_unless_it_is_told_to_redraw_them() {
    let refused_draws = |soak: Soak| -> u64 {
        let soak = soak.ticks(20);
        (0..12).map(|seed| soak.run(seed).unwrap().count("rules refused at load")).sum()
    };
    let world = timerless(FIXED);
    let soak = Soak::in_world(world.0.path().to_str().unwrap()).unwrap();
    assert_eq!(refused_draws(soak.clone()), 0);
    assert!(refused_draws(soak.redraw()) > 0);
}

#[test]
fn a_script_that_keeps_someone_down_fails_the_soak_and_comes_back_as_a_short_scenario() {
    let world = timerless("game.before('revive', function() return false, 'never' end)");
    let own = Soak::in_world(world.0.path().to_str().unwrap()).unwrap().ticks(100);
    let seed = (0..50).find(|&seed| own.run(seed).is_err()).expect("some seed ends with a down");
    let sim = |line: &str| {
        finish(program("secondwind-sim").current_dir(world.0.path()).args(line.split(' ')))
    };
    let soaked = sim(&format!("soak --world . --ticks 100 --seeds {seed}..={seed} --out found"));
    assert_eq!(soaked.status, Some(1));

    let file = format!("found/seed-{seed}.toml");
    let text = std::fs::read_to_string(world.0.path().join(&file)).unwrap();
    assert!(text.lines().filter(|line| line.starts_with("  ")).count() <= 8, "{text}");
    assert!(sim(&format!("run {file}")).stdout.contains("is down for ever"));
    world.write(FIXED);
    sim(&format!("run {file}")).ok();
}
