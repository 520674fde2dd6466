//! The state at any tick of a recording, the same orders under other rules, and tests that start there.

use super::{FIXED, LAST_TICK, SECOND_DOWN, stuck_game, timerless};
use secondwind_protocol::Ticks;
use secondwind_sim::testbed::Scenario;
use secondwind_tests::{recorded_lines, run};
use serde_json::{Value, json};

#[test]
fn the_state_the_memory_and_the_offers_of_any_tick_are_printed() {
    let world = stuck_game();
    let replay = |flags: &str| run(world.0.path(), &format!("replay stuck.rec {flags}"));
    let value = |flags: &str| serde_json::from_str::<Value>(&replay(flags).ok()).unwrap();
    assert_eq!(value(&format!("--until {} --state players.ana.state", SECOND_DOWN - 1)), "alive");
    assert_eq!(
        value(&format!("--until {SECOND_DOWN} --state"))["players"]["ana"]["state"],
        "downed"
    );
    assert_eq!(value("--state memory"), json!({ "ana": "saved" }));
    assert_eq!(value("--state offers.bo")[0]["reason"], "already saved");

    replay("--until 9999").failed(2, &["no tick 9999", &format!("ends at tick {LAST_TICK}")]);
    replay("--state players.cy").failed(2, &["cy"]);
    replay("--set seed=1").failed(2, &["--world"]);
}

#[test]
fn a_scripts_refusal_of_an_offer_is_an_event_once() {
    let world = stuck_game();
    run(world.0.path(), "replay stuck.rec --events events.jsonl").ok();
    let events = std::fs::read_to_string(world.0.path().join("events.jsonl")).unwrap();
    assert_eq!(
        events.matches("bo is refused `revive` on ana: already saved").count(),
        1,
        "{events}"
    );
}

#[test]
fn the_same_orders_under_another_world_name_the_first_tick_and_path_that_differ() {
    let world = stuck_game();
    let replay = |flags: &str| run(world.0.path(), &format!("replay stuck.rec --world . {flags}"));
    assert!(replay("").ok().starts_with("nothing differs"));
    replay("--set rules.down.seconds=30").failed(1, &["tick 3 is the first", "players.ana."]);

    world.write(FIXED);
    let fixed = replay("--state players.ana.state");
    assert_eq!(fixed.stdout.trim(), "\"alive\"");
    fixed.failed(1, &[&format!("tick {SECOND_DOWN} is the first"), "already saved", "players."]);
}

#[test]
fn a_mismatch_shows_what_differs_and_writes_the_events_of_its_tick() {
    let world = stuck_game();
    let lines = recorded_lines(&world.0.path().join("stuck.rec"));
    let tampered = lines.replacen(r#""amount":500.0"#, r#""amount":5.0"#, 1);
    std::fs::write(world.0.path().join("tampered.jsonl"), tampered).unwrap();
    run(world.0.path(), "replay tampered.jsonl --events events.jsonl").failed(
        1,
        &[
            "tick 3 is the first",
            "the players",
            r#""amount":5"#,
            "tick 200",
            "players.ana.downs is 0, and was recorded as 1",
        ],
    );
    let events = std::fs::read_to_string(world.0.path().join("events.jsonl")).unwrap();
    assert!(events.lines().last().unwrap().contains(r#""tick":3,"event":"damaged""#), "{events}");
}

#[test]
fn a_compressed_recording_that_is_cut_short_or_damaged_says_so() {
    let world = stuck_game();
    let lines = recorded_lines(&world.0.path().join("stuck.rec"));
    let mut killed = zstd::Encoder::new(Vec::new(), 3).unwrap();
    std::io::Write::write_all(&mut killed, lines.as_bytes()).unwrap();
    std::io::Write::flush(&mut killed).unwrap();
    let mut damaged = std::fs::read(world.0.path().join("stuck.rec")).unwrap();
    *damaged.last_mut().unwrap() ^= 1;
    let replay = |bytes: &[u8]| {
        std::fs::write(world.0.path().join("other.rec"), bytes).unwrap();
        run(world.0.path(), "replay other.rec")
    };
    let said = replay(killed.get_ref()).ok();
    assert!(said.contains(&format!("{LAST_TICK} ticks")) && said.contains("cut short"), "{said}");
    replay(&damaged).failed(2, &["checksum"]);
    replay(&zstd::encode_all(&b"other text\n"[..], 3).unwrap())
        .failed(2, &["not a Secondwind recording"]);
}

#[test]
fn a_scenario_from_a_recording_fails_before_the_fix_and_passes_after_it() {
    let world = stuck_game();
    let text = format!(
        "recording = 'stuck.rec'\ntick = {SECOND_DOWN}.0\nworld = '.'\n\
         steps = ['check memory.ana == saved', 'bo: revive ana', 'expect revived within 10s', 'expect no left', 'restart',
                  'check players.ana.downs == 2']"
    );
    let play = || Scenario::parse(world.0.path().join("test.toml"), &text).unwrap().run().failure;
    assert_eq!(play().unwrap().step, "expect revived within 10s");
    world.write(FIXED);
    assert_eq!(play().map(|failure| failure.to_string()), None);
}

#[test]
fn a_revive_that_is_under_way_in_the_recording_goes_on() {
    let world = stuck_game();
    let parse = |text: &str| Scenario::parse(world.0.path().join("test.toml"), text);
    let steps = "steps = ['check tick == 10', 'check bo:players.ana.state == downed', 'expect revived by=bo within 10s']";
    let run = parse(&format!("recording = 'stuck.rec'\ntick = 10\n{steps}")).unwrap().run();
    assert_eq!(run.failure.map(|failure| failure.to_string()), None);

    for (keys, cause) in [
        ("tick = 10", "there is none"),
        ("recording = 'stuck.rec'\ntick = 9999", "no tick 9999"),
        ("recording = 'stuck.rec'\nborder = 99", "name the `world`"),
        ("recording = 'rule.lua'", "not a Secondwind recording"),
    ] {
        let why = parse(&format!("{keys}\n{steps}")).unwrap_err().to_string();
        assert!(why.contains(cause), "{why}");
    }
}

#[test]
fn a_mended_copy_of_the_world_may_have_another_name() {
    let world = stuck_game();
    let said = run(world.0.path(), "replay stuck.rec --world . --set name=copy").ok();
    assert!(said.starts_with("nothing differs"), "{said}");
}

#[test]
fn no_output_overwrites_a_recording_or_is_left_empty_by_a_bad_path() {
    let world = stuck_game();
    let path = |name: &str| world.0.path().join(name);
    std::fs::copy(path("stuck.rec"), path("other.rec")).unwrap();
    run(world.0.path(), "replay stuck.rec --events other.rec").failed(2, &["would be lost"]);
    run(world.0.path(), "replay stuck.rec --state nothing --report page.html").failed(2, &[]);
    assert!(std::fs::read_to_string(path("page.html")).unwrap().contains("</html>"));
}

#[test]
fn an_event_after_a_reset_has_the_tick_that_until_takes() {
    let world = timerless(FIXED);
    let mut sim = world.load().unwrap().record(true).start().unwrap();
    sim.run(Ticks(100)).unwrap();
    sim.command("reset").unwrap();
    sim.join("ana").unwrap();
    sim.command("damage ana 500").unwrap();
    std::fs::write(world.0.path().join("reset.rec"), sim.recording().unwrap()).unwrap();

    run(world.0.path(), "replay reset.rec --events events.jsonl").ok();
    let events = std::fs::read_to_string(world.0.path().join("events.jsonl")).unwrap();
    let down = events.lines().find(|line| line.contains("downed")).unwrap();
    let position = &serde_json::from_str::<Value>(down).unwrap()["position"];
    let flags = format!("replay reset.rec --until {position} --state players.ana.state");
    assert_eq!(run(world.0.path(), &flags).ok().trim(), "\"downed\"");
}

#[test]
fn an_invariant_that_broke_before_a_scenario_starts_still_fails_it() {
    let world = timerless("game.invariant('calm', function() return game.memory.calm, 'no' end)");
    let mut sim = world.load().unwrap().record(true).start().unwrap();
    sim.run(Ticks(10)).unwrap_err();
    std::fs::write(world.0.path().join("broken.rec"), sim.recording().unwrap()).unwrap();
    let said = run(world.0.path(), "replay broken.rec").stderr;
    assert!(said.contains("a script first failed on tick 1:"), "{said}");

    let text = "recording = 'broken.rec'\nsteps = ['wait 1s', 'check tick > 0']";
    let run = Scenario::parse(world.0.path().join("test.toml"), text).unwrap().run();
    assert!(run.failure.unwrap().seen.contains("`calm` is broken"));
}
