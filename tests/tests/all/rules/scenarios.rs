//! The files in `tests/scenarios`, and the cases that are shorter to generate.

use secondwind_sim::testbed::{Link, Run, Scenario};
use std::path::PathBuf;

fn folder() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "scenarios"].iter().collect()
}

fn load(name: &str) -> Scenario {
    Scenario::load(folder().join(name)).unwrap_or_else(|bad| panic!("{bad}"))
}

fn assert_all_pass(runs: impl IntoIterator<Item = Run>) {
    let failures = runs.into_iter().filter_map(|run| Some(run.failure?.to_string()));
    let failures: Vec<String> = failures.collect();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn every_scenario_passes_in_virtual_time() {
    let files = Scenario::find(folder()).unwrap();
    assert_all_pass(files.iter().map(|file| load(&file.to_string_lossy()).run()));
}

#[test]
fn a_real_server_gives_the_same_events_on_the_same_ticks() {
    for name in [
        "gravestone/reviving/rescue.toml",
        "gravestone/leaving/quit-and-rejoin.toml",
        "gravestone/leaving/crash-doubles-nothing.toml",
        "gravestone/graves/two-graves-in-one-cell.toml",
        "squad/reviving/interrupted-channel.toml",
        "world/terrain/walking.toml",
        "world/terrain/bounds.toml",
    ] {
        let (memory, quic) = (load(name).run(), load(name).quic(true).run());
        assert_all_pass([quic.clone()]);
        assert_eq!(memory.events, quic.events, "{name}");
    }
}

#[test]
fn a_real_server_of_many_matches_is_stepped_like_the_one_in_memory() {
    let files = Scenario::find(folder().join("matches")).unwrap();
    assert_all_pass(files.iter().map(|file| load(&file.to_string_lossy()).quic(true).run()));
}

/// A real server counts silence in real time, so the test bed must slow down for it.
#[test]
fn a_bot_that_vanishes_is_dropped_over_quic_too() {
    assert_all_pass([load("world/players/silence-is-leaving.toml").quic(true).run()]);
}

#[test]
fn a_rescue_completes_on_every_link() {
    let links = [Link::LAN, Link::WIFI, Link::AWFUL];
    for name in ["gravestone/reviving/rescue.toml", "gravestone/reviving/not-back-into-lava.toml"] {
        assert_all_pass(links.map(|link| load(name).link(link).run()));
    }
}

#[test]
fn a_rescue_completes_over_quic_on_the_awful_link() {
    assert_all_pass([load("gravestone/reviving/rescue.toml").link(Link::AWFUL).quic(true).run()]);
}

/// Each way of leaving: its name, the steps that take ana away, and the steps that bring her back.
const WAYS_OUT: [(&str, &str, &str); 5] = [
    ("quit", "ana: quit; expect left player=ana", "ana: join"),
    ("vanish", "ana: vanish; expect left player=ana within 11s", "ana: join"),
    ("restart", "restart; bo: join", "ana: join"),
    ("crash", "crash; bo: join", "ana: join"),
    ("second login", "ana: join; expect left player=ana", ""),
];

/// Each disconnect policy, with the checks for while ana is away and once she is back. Her timer is
/// 30 s.
const POLICIES: [(&str, &str, &str); 4] = [
    (
        "die_on_return",
        "check blocks.10,64,10 == air; check blocks.10,317,10 == air; expect no died for 40s",
        "expect died player=ana reason=rejoined cause=lava",
    ),
    (
        "keep_body",
        "wait 5s; check blocks.10,64,10 == gravestone; check players.ana.seconds_left < 20",
        "check players.ana.state == downed; expect died player=ana reason=timeout after 30s",
    ),
    (
        "pause",
        "check blocks.10,64,10 == air; check blocks.10,317,10 == air; expect no died for 40s",
        "check players.ana.state == downed; check blocks.10,64,10 == gravestone; \
         check players.ana.seconds_left <= 25; expect no died for 13s; \
         expect died player=ana reason=timeout within 12s",
    ),
    (
        "die",
        "check players.ana.deaths == 1",
        "expect died player=ana reason=disconnected cause=lava",
    ),
];

#[test]
fn no_way_of_leaving_while_down_escapes_the_policy_or_is_charged_twice() {
    let mut runs = Vec::new();
    for (policy, away, back) in POLICIES {
        for (way, leave, rejoin) in WAYS_OUT {
            // A second login is over at once, and `after` counts from the last event taken.
            let away = if rejoin.is_empty() { "" } else { away };
            let steps = format!(
                "ana: join; bo: join; /tp ana 10.5 64 10.5; /give ana arrow 16; \
                 /damage ana 500 --cause lava; wait 6s; {leave}; {away}; {rejoin}; \
                 expect downed player=ana; {back}; expect no died for 40s; expect no revived; \
                 check players.ana.state == alive; check players.ana.items.arrow == 8; \
                 check blocks.10,64,10 == air; check blocks.10,317,10 == air"
            );
            let steps: Vec<&str> = steps.split("; ").filter(|step| !step.is_empty()).collect();
            let rules = format!("down.seconds = 30\ndown.on_disconnect = {policy:?}");
            let text = format!("steps = {steps:#?}\n[rules]\n{rules}");
            runs.push(Scenario::parse(format!("{policy} after {way}"), &text).unwrap().run());
        }
    }
    assert_all_pass(runs);
}
