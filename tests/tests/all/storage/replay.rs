//! A recording replays exactly, or says why it cannot.

use rustix::process::Signal;
use secondwind::Replay;
use secondwind_tests::{Serve, finish, program, recorded_lines, run, until};
use std::path::{Path, PathBuf};

fn committed(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings").join(file)
}

/// The recording that was made under today's rules version.
fn current() -> String {
    std::fs::read_to_string(committed("v3.jsonl")).unwrap()
}

fn ticks(recording: &str) -> usize {
    recording.lines().filter(|line| line.starts_with(r#"{"tick""#)).count()
}

fn replay(text: &str) -> secondwind_tests::Finished {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("game.jsonl"), text).unwrap();
    run(folder.path(), "replay game.jsonl")
}

#[test]
fn a_live_game_of_twenty_bots_replays_to_the_same_hash() {
    let folder = tempfile::tempdir().unwrap();
    let server = Serve::start(folder.path(), "graveyard --record game.jsonl");
    let mut swarm = program("secondwind-sim");
    swarm.env("SECONDWIND_HOME", folder.path()).arg("swarm").arg(server.quic.to_string());
    swarm.args("--bots 20 --seconds 3 --behave chaos --prefix bot".split(' '));
    std::thread::scope(|scope| {
        let playing = scope.spawn(|| finish(&mut swarm).ok());
        until("a bot has joined", || server.admin().command("damage bot1 500").is_ok());
        server.ctl("reload");
        playing.join().unwrap();
    });
    server.signal(Signal::TERM);
    server.wait().ok();

    let text = recorded_lines(&folder.path().join("game.jsonl"));
    assert!(text.contains("\"reload\"") && !text.contains("secret"));
    let last = text.lines().rfind(|line| line.starts_with(r#"{"tick""#)).unwrap();
    let last: serde_json::Value = serde_json::from_str(last).unwrap();
    let said = run(folder.path(), "replay game.jsonl --events events.jsonl").ok();
    assert!(said.contains(last["tick"]["hash"].as_str().unwrap()), "{said}");
    let events = std::fs::read_to_string(folder.path().join("events.jsonl")).unwrap();
    assert_eq!(events.matches(r#""event":"joined""#).count(), 20);
    assert!(events.contains(r#""event":"downed""#));
}

/// If this fails, the rules have changed: see "Changing the rules" in docs/program/replay.md.
#[test]
fn the_committed_recording_replays() {
    if std::env::var_os("SECONDWIND_BLESS").is_some() {
        std::fs::write(committed("v3.jsonl"), first_recording_under_todays_rules()).unwrap();
    }
    let text = current();
    assert!(replay(&text).ok().contains(&format!("verified {} ticks", ticks(&text))));
}

/// The inputs of the first recording, with the rules version and the hashes of this build.
fn first_recording_under_todays_rules() -> String {
    let old = std::fs::read_to_string(committed("v1.jsonl")).unwrap();
    let mut replay = Replay::open(old.as_bytes()).unwrap();
    let (_, version) = replay.other_rules().unwrap();
    let renew = |line: &str| match line.split_once(r#""hash":"#) {
        Some((inputs, _)) => {
            replay.next_tick().unwrap();
            format!("{inputs}\"hash\":\"{}\"}}}}\n", replay.hash())
        }
        None => {
            line.replace(r#""rules_version":1"#, &format!(r#""rules_version":{version}"#)) + "\n"
        }
    };
    old.lines().map(renew).collect()
}

#[test]
fn a_recording_of_earlier_rules_is_read_to_its_end_and_says_that_it_is_not_verified() {
    for version in 1..=2 {
        let folder = tempfile::tempdir().unwrap();
        let file = committed(&format!("v{version}.jsonl"));
        std::fs::copy(file, folder.path().join("old.jsonl")).unwrap();
        let made_under = format!("made under rules version {version}");
        run(folder.path(), "replay old.jsonl --events events.jsonl")
            .failed(2, &[&made_under, "166 ticks", "cannot be verified"]);
        assert_eq!(
            events_without_places(&folder.path().join("events.jsonl")),
            events_without_places(&committed("v1.events.jsonl"))
        );
    }
}

/// Today's rules put teammates side by side, where the earlier ones put them on one spot.
fn events_without_places(file: &Path) -> Vec<serde_json::Map<String, serde_json::Value>> {
    let text = std::fs::read_to_string(file).unwrap();
    let mut events: Vec<serde_json::Map<_, _>> =
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    events.iter_mut().for_each(|event| event.retain(|key, _| key != "x" && key != "z"));
    events
}

#[test]
fn a_changed_input_is_found_on_its_own_tick() {
    let mut lines: Vec<String> = current().lines().map(String::from).collect();
    let at = lines.iter().rposition(|line| line.contains("\"moves\"")).unwrap();
    let mut entry: serde_json::Value = serde_json::from_str(&lines[at]).unwrap();
    for step in entry["tick"]["moves"].as_array_mut().unwrap() {
        step[4] = (step[4].as_u64().unwrap() ^ 1).into();
    }
    lines[at] = entry.to_string();
    replay(&(lines.join("\n") + "\n"))
        .failed(1, &[&format!("tick {} is the first", entry["tick"]["n"])]);
}

#[test]
fn a_recording_that_was_cut_short_plays_to_its_last_whole_tick() {
    let text = current();
    let said = replay(&text[..text.len() - 5]).ok();
    assert!(
        said.contains(&format!("verified {} ticks", ticks(&text) - 1))
            && said.contains("cut short")
    );
}

#[test]
fn other_rules_are_named_rather_than_reported_as_a_mismatch() {
    let text = current().replacen(r#""rules_version":3"#, r#""rules_version":0"#, 1);
    replay(&text.replace(r#""walk_speed":4.0"#, r#""walk_speed":5.0"#))
        .failed(2, &["rules version 0"]);
}

#[test]
fn a_bad_recording_is_refused_with_the_cause() {
    let text = current();
    replay("").failed(2, &["not a Secondwind recording"]);
    replay(&text[..100]).failed(2, &["header"]);
    replay(&text.replacen(r#"_recording":1"#, r#"_recording":9"#, 1)).failed(2, &["format 9"]);
    replay(&text.replacen(r#"{"tick":{"n":2,"#, r#"{"tock":{"n":2,"#, 1))
        .failed(2, &["line 3", "tock"]);
}
