//! Every rule key does something: its scenario passes, and fails once the key's line is gone.

use secondwind_protocol::movement::Input;
use secondwind_protocol::{DVec3, Ticks};
use secondwind_sim::testbed::{Scenario, Setup, Sim, WorldSource};
use std::path::Path;

/// Keys whose effect no scenario step can see. They are tested below, and in `client::lag` and
/// `client::walls`.
const TESTED_HERE: [&str; 5] = [
    "player.sprint_speed",
    "down.stun_pulse_seconds",
    "beacon.contest_range",
    "combat.rewind_seconds",
    "visibility.walls",
];

fn keys() -> impl Iterator<Item = &'static str> {
    let rules = secondwind_worlds::DEFAULTS.lines().filter(|line| !line.starts_with('#'));
    rules.filter_map(|line| Some(line.split_once(" = ")?.0))
}

fn flat(settings: &[&str], players: &[&str]) -> Sim {
    let world = settings.iter().fold(WorldSource::new("flat"), |world, setting| world.set(setting));
    let mut sim = Setup::new(world).unwrap().start().unwrap();
    players.iter().for_each(|name| sim.join(name).unwrap());
    sim
}

#[test]
fn each_key_has_a_scenario_that_fails_without_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios/keys");
    assert!(keys().count() > TESTED_HERE.len());
    for key in keys().filter(|key| !TESTED_HERE.contains(key)) {
        let (table, _) = key.split_once('.').unwrap();
        let file = folder.join(table).join(format!("{key}.toml"));
        let text =
            std::fs::read_to_string(&file).unwrap_or_else(|_| panic!("{key} has no scenario"));
        let kept: Vec<&str> =
            text.lines().filter(|line| !line.starts_with(&format!("{key} = "))).collect();
        assert_eq!(kept.len() + 1, text.lines().count(), "{key} is not set in its scenario");
        let run = Scenario::parse(&file, &kept.join("\n")).unwrap().run();
        assert!(run.failure.is_some(), "the scenario passes without {key}");
    }
}

#[test]
fn the_manual_lists_every_key_with_its_default() {
    let (mut table, mut meaning) = (String::new(), "");
    for line in secondwind_worlds::DEFAULTS.lines() {
        if let Some(heading) = line.strip_prefix("## ") {
            table += &format!("\n### {heading}\n\n| key | default | meaning |\n|---|---|---|\n");
        } else if let Some(comment) = line.strip_prefix("# ") {
            meaning = comment;
        } else if let Some((key, default)) = line.split_once(" = ") {
            table += &format!("| `{key}` | `{default}` | {meaning} |\n");
        }
    }
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/design/modes.md");
    let page = std::fs::read_to_string(&file).unwrap();
    let (prose, listed) =
        page.split_once("<!-- The rest is generated from worlds/defaults.toml. -->\n").unwrap();
    if std::env::var_os("SECONDWIND_BLESS").is_some() {
        std::fs::write(file, format!("{}{table}", &page[..page.len() - listed.len()])).unwrap();
    } else {
        assert!(
            listed == table,
            "docs/design/modes.md is out of date: run this test with SECONDWIND_BLESS=1"
        );
    }

    let example = std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios/variants/reviving/buddy-system.toml"),
    )
    .unwrap();
    assert!(prose.contains(&example), "the worked example is not the scenario that tests it");
}

#[test]
fn sprinting_goes_at_the_sprint_speed() {
    let mut sim = flat(&["rules.player.sprint_speed=10"], &["ana"]);
    sim.client("ana").unwrap().steer(Some(Input { sprint: true, ..Input::toward(DVec3::X) }));
    sim.run(Ticks(20)).unwrap();
    assert_eq!(sim.lookup("players.ana.x").unwrap(), 10.5);
}

#[test]
fn the_stun_cue_pulses_as_set() {
    let mut sim = flat(&["rules.down.stun_pulse_seconds=3"], &["ana", "bo"]);
    sim.command("damage ana 500").unwrap();
    assert_eq!(sim.view("bo").unwrap().player("ana").unwrap().stun.unwrap().period, Ticks(60));
}

#[test]
fn an_enemy_within_the_range_contests_a_pad() {
    for (range, contested) in [(9, false), (10, true)] {
        let setting = format!("rules.beacon.contest_range={range}");
        let mut sim = flat(&["rules.preset=royale", &setting], &["ana", "bo", "cy"]);
        for line in ["team cy blue", "kill ana", "tp bo 20.5 64 20.5", "tp cy 30.5 64 20.5"] {
            sim.command(line).unwrap();
        }
        sim.act("bo", "revive ana".parse().unwrap()).unwrap();
        let pad = &sim.view("cy").unwrap().round().unwrap().pads[0];
        assert_eq!((pad.held_by.as_deref(), pad.contested), (Some("players"), contested));
    }
}
