//! The test bed itself: it must fail when it should, and count time as it says.

use secondwind_protocol::{Event, Farewell, Refusal, Tick, Ticks};
use secondwind_sim::ActionError;
use secondwind_sim::testbed::{BadScenario, Failure, Link, Scenario, Setup, SimError, WorldSource};
use secondwind_tests::{finish, program};
use std::fs;

/// Ana is down by a bear's hit on tick 4. `steps` follow, from line 6.
fn scenario(steps: &str) -> Result<Scenario, BadScenario> {
    let start = "ana: join; /summon bear 99.5 64 0.5; /summon dummy 9.5 64 0.5 --tag post; \
                 /damage ana 500 --by post";
    let steps: Vec<&str> = start.split("; ").chain(steps.split("; ")).collect();
    Scenario::parse("my test.toml", &format!("steps = {steps:#?}"))
}

fn failure(steps: &str) -> Option<Failure> {
    scenario(steps).unwrap_or_else(|bad| panic!("{bad}")).run().failure
}

fn flat() -> Setup {
    Setup::new(WorldSource::new("flat")).unwrap()
}

#[test]
fn steps_that_are_true_pass() {
    for steps in [
        "expect downed player=ana by=post x=0.5004; expect died after 1200t",
        "expect died within 60s",
        "expect no died for 1199t",
        "expect downed; expect no downed",
        "/revive ana; expect revived by=none",
        "/revive ana; /tp ana 97.5 64 0.5; expect target_acquired npc=bear",
        "/say two words; expect chat player=none text='two words'",
        "check players.ana.health <= 0.9995; check players.ana.health >= 1; check tick == 4",
        "check players.ana.online == true; check players.ana.state != dead",
        "check ana:players.ana.seconds_left < 59.5",
        "reject /revive post",
        "/tick freeze; /revive ana; ana: say hi; expect no revived; check tick == 4; /tick step; \
         expect revived; expect chat after 0t; check tick == 5",
    ] {
        assert_eq!(failure(steps).map(|failure| failure.to_string()), None);
    }
}

#[test]
fn a_step_that_is_not_true_fails_there() {
    for steps in [
        "expect died",
        "expect died within 1199t",
        "expect downed cause=lava",
        "expect downed by=none",
        "expect downed by=bear",
        "expect downed x=0.502",
        "expect downed; expect downed",
        "expect downed; expect died after 1199t",
        "expect downed; expect died after 1201t",
        "expect no downed",
        "expect no died for 60s",
        "check players.ana.health < 1.0005",
        "check players.ana.health != 1",
        "check players.ana.helth != 1",
        "check players.anna.health != 1",
        "check players.ana.items.arow == 0",
        "check players.ana.health != full",
        "check players.ana.online != flase",
        "check players.ana != 1",
        "check ana:players.ana.seconds_left < 58.5",
        "check ana:blocks.400,0,400 != air",
        "expect downed; /revive post",
        "expect downed; /tp anna 0 64 0",
        "expect downed; /tick freeze; /revive post; /tick step",
        "/tick freeze; /revive ana; expect revived",
        "reject /revive ana",
        "expect downed; restart; ana: give-up",
        "expect downed; /remove post; ana: attack post",
        "expect downed; /ban ana; ana: join",
    ] {
        let failure = failure(steps).unwrap_or_else(|| panic!("`{steps}` passed"));
        assert_eq!(Some(&*failure.step), steps.rsplit("; ").next(), "{failure}");
    }
}

#[test]
fn a_misspelling_is_a_bad_file_that_names_it() {
    for (steps, named) in [
        ("expect no dieed", "dieed"),
        ("expect no died who=ana", "who"),
        ("expect no died player=anna", "anna"),
        ("expect no died player=post", "post"),
        ("expect no died by=baer", "baer"),
        ("expect no died reason=timout", "timout"),
        ("expect no lost item=arow", "arow"),
        ("expect no lost count=many", "many"),
        ("expect no round_ended team=reds", "reds"),
        ("expect no died within 2s", "within"),
        ("expect no died #1", "#1"),
        ("expect died within 2", "not a time"),
        ("expect died within 1.5t", "not a time"),
        ("expect died within -1s", "not a time"),
        ("expect died within 1e9s", "24 hours"),
        ("expect died after 1s", "earlier `expect`"),
        ("check players.ana.state != daed", "daed"),
        ("check blocks.0,0,0 != stoen", "stoen"),
        ("check players.ana.health = 1", "comparison"),
        ("check players.ana.health < NaN", "NaN"),
        ("check bo:tick > 0", "bo: join"),
        ("bo: give-up", "bo: join"),
        ("ana: giveup", "giveup"),
        ("ana: revive anna", "anna"),
        ("ana: use bandge", "bandge"),
        ("/revvie ana", "revvie"),
        ("reject /revvie ana", "revvie"),
        ("sleep 1s", "a step is"),
    ] {
        let bad = scenario(steps).expect_err(steps).to_string();
        assert!(bad.starts_with("my test.toml:6: "), "{bad}");
        assert!(bad.split_once("`: ").unwrap().1.contains(named), "{bad}");
    }
}

#[test]
fn a_file_that_tests_nothing_or_is_too_long_is_bad() {
    let why = |text: &str| Scenario::parse("a.toml", text).unwrap_err().to_string();
    assert!(why("steps = ['ana: join']").contains("tests nothing"));
    assert!(why("[rules]\nsteps = ['expect joined']").contains("above the first [table]"));
    assert!(why("steps = ['expect joined']\nsead = 1").contains("a.toml:2"));
    assert!(why(&"#".repeat(2 << 20)).contains("1 MiB"));
}

#[test]
fn a_failure_says_where_what_and_how_to_repeat_it() {
    let run = scenario("check players.ana.health == 2").unwrap().link(Link::WIFI).run();
    let report = run.failure.unwrap().to_string();
    for part in [
        "my test.toml:6: `check players.ana.health == 2`",
        "expected: players.ana.health == 2",
        "seen:     1.0 on tick 4",
        r#""event":"downed""#,
        "secondwind-sim run 'my test.toml' --link wifi",
    ] {
        assert!(report.contains(part), "no {part:?} in:\n{report}");
    }
}

#[test]
fn a_file_saved_on_windows_reads_like_a_clean_one() {
    let clean =
        "seed = 1\nsteps = [\n'ana: join',\n'ana: behave chaos',\n'expect died within 0t',\n]\n";
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n").replace("= 1", "= 1.0"));
    let report = |text| Scenario::parse("a.toml", text).unwrap().run().failure.unwrap().to_string();
    assert_eq!(report(&saved), report(clean));
    assert!(report(clean).starts_with("a.toml:5:"));
}

#[test]
fn a_world_beside_a_scenario_is_used_and_is_not_itself_a_scenario() {
    let folder = tempfile::tempdir().unwrap();
    let (world, file) = (folder.path().join("mine"), folder.path().join("high.toml"));
    fs::create_dir(&world).unwrap();
    let text = "name = 'mine'\nborder = 16\nspawn = [0.5, 9, 0.5]\nterrain = { kind = 'flat', height = 9 }";
    fs::write(world.join("world.toml"), text).unwrap();
    fs::write(&file, "world = 'mine'\nsteps = ['ana: join', 'check players.ana.y == 9']").unwrap();
    assert_eq!(Scenario::find(folder.path()).unwrap(), [file.as_path()]);
    assert!(Scenario::load(&file).unwrap().run().failure.is_none());
}

#[test]
fn a_seed_repeats_a_game_and_another_seed_changes_it() {
    let play = |seed| {
        let mut sim = flat().seed(seed).link(Link::AWFUL).start().unwrap();
        for name in ["ana", "bo"] {
            sim.join(name).unwrap();
            sim.act(name, "behave chaos".parse().unwrap()).unwrap();
        }
        sim.run(Ticks(600)).unwrap();
        sim.events().to_vec()
    };
    assert_eq!(play(1), play(1));
    assert_ne!(play(1), play(2));
}

#[test]
fn each_step_is_one_tick_on_every_link_and_over_quic() {
    for setup in [flat(), flat().link(Link::AWFUL), flat().quic(true)] {
        let mut sim = setup.start().unwrap();
        sim.join("ana").unwrap();
        sim.command("damage ana 500").unwrap();
        assert_eq!(sim.view("ana").unwrap().lookup("players.ana.state").unwrap(), "downed");
        sim.act("ana", "give-up".parse().unwrap()).unwrap();
        sim.quit("ana").unwrap();
        let when = |wanted: fn(&Event) -> bool| {
            sim.events().iter().find(|stamped| wanted(&stamped.event)).map(|stamped| stamped.tick)
        };
        assert_eq!(when(|event| matches!(event, Event::Joined { .. })), Some(Tick(1)));
        assert_eq!(when(|event| matches!(event, Event::Died { .. })), Some(Tick(3)));
        assert_eq!(when(|event| matches!(event, Event::Left { .. })), Some(Tick(4)));
    }
}

#[test]
fn actions_and_logins_end_in_typed_results() {
    let mut sim = flat().start().unwrap();
    sim.join("ana").unwrap();
    let mut perform =
        |action: &str| sim.perform("ana", action.parse().unwrap(), Ticks(100)).unwrap();
    assert_eq!(perform("goto 5.5 64 5.5"), Some(Ok(())));
    assert_eq!(perform("equip sword"), Some(Err(ActionError::Refused(Refusal::NoItem))));
    assert_eq!(perform("walk 1 0"), None);
    assert!(matches!(sim.quit("bo"), Err(SimError::NoSuchBot(_))));
    let turned_away = sim.join("no spaces").unwrap_err();
    assert!(matches!(turned_away, SimError::Disconnected(_, bye) if bye.why == Farewell::BadName));
}

#[test]
fn the_program_writes_events_and_junit_and_exits_by_the_worst_result() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, last: &str| {
        fs::write(folder.path().join(name), format!("steps = ['ana: join', '{last}']")).unwrap();
    };
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let run = |line: &str| {
        finish(program("secondwind-sim").current_dir(&folder).arg("run").args(line.split(' ')))
    };
    run(".").failed(2, &["no .toml file"]);
    write("good.toml", "expect joined");
    run(". --events events.jsonl").ok();
    assert_eq!(read("events.jsonl"), "{\"tick\":1,\"event\":\"joined\",\"player\":\"ana\"}\n");
    write("false.toml", "check tick < 0");
    run(".").failed(1, &[]);
    write("bad.toml", "expect joind");
    run(". --junit junit.xml").failed(2, &["bad.toml:1", "joind"]);
    let junit = read("junit.xml");
    for part in [r#"tests="3""#, r#"failures="1""#, r#"errors="1""#, "tick &lt; 0"] {
        assert!(junit.contains(part), "no {part} in {junit}");
    }
    run("missing.toml").failed(2, &["missing.toml"]);
    run("good.toml --link slow").failed(2, &["awful"]);
    run("good.toml --events no/such/folder").failed(2, &["cannot write"]);
}
