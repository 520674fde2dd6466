//! The dashboard and reports, in a real browser, and what they are drawn from.

use secondwind::{Command, Host, Reel, Save, WorldSource};
use secondwind_tests::{Browser, Player, Serve, finish, program, until};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use tempfile::tempdir;

/// Would end the embedded data, or swallow its end, or run, if it were ever taken for markup.
const MARKUP: &str = "</script><!--<script><img src=x onerror=alert(1)><u>hi</u> {player} &amp;";

/// Whether the map has a pixel of exactly this colour.
fn painted([r, g, b]: [u8; 3]) -> String {
    format!(
        "$('#map').getContext('2d').getImageData(0, 0, $('#map').width, $('#map').height).data\
         .some((r, n, all) => n % 4 == 0 && r == {r} && all[n + 1] == {g} && all[n + 2] == {b})"
    )
}
const BLEEDING: [u8; 3] = [0xff, 0x5d, 0x6c];
const PLAYER: [u8; 3] = [0x5c, 0xc8, 0xff];
/// Whether the map's corner, where nobody stands, is a fiery colour.
const LAVA_IN_THE_CORNER: &str =
    "$('#map').getContext('2d').getImageData(4, 4, 1, 1).data[0] > 150";

#[test]
fn the_dashboard_shows_a_down_runs_a_command_and_keeps_chat_as_text() {
    let Some(mut browser) = Browser::start("the dashboard's browser test") else { return };
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    let ana = Player::join(&server, "ana");

    browser.open(&format!("http://{}/#token=wrong", server.http));
    browser.sees("#login", "That token is wrong");
    browser.enter("#token", &server.token());
    browser.sees("#squad", "ana");
    browser.open("about:blank#away");
    browser.open(&format!("http://{}/#token={}", server.http, server.token()));
    browser.sees("#squad", "ana");
    assert_eq!(browser.eval("location.hash"), "");
    browser.wait(&painted(PLAYER));
    assert_eq!(browser.eval(&painted(BLEEDING)), false);

    server.ctl("damage ana 500");
    browser.sees("#squad", "down");
    browser.sees("#feed", "ana was downed");
    browser.wait(&painted(BLEEDING));

    browser.enter("#command", "revive ana");
    until("ana is up", || server.state("players.ana.state") == "alive");
    browser.sees("#feed", "ana was revived");
    browser.enter("#command", "reviv ana");
    browser.sees("#answer", "revive");

    assert_eq!(browser.eval(LAVA_IN_THE_CORNER), false);
    server.ctl("fill -90 63 -90 -5 63 -5 lava");
    browser.wait(LAVA_IN_THE_CORNER);

    ana.act(&format!("say {MARKUP}")).unwrap();
    browser.sees("#feed", &format!("ana: {MARKUP}"));
    browser.sees("#tick-time", " ms");
    assert_eq!(browser.eval("$('img, u')"), Value::Null);
    assert_eq!(browser.errors, [""; 0]);
}

/// Runs the scenarios in `folder`, with their reports going to `folder/reports`.
fn run(folder: &Path, flags: &[&str]) -> Option<i32> {
    let mut sim = program("secondwind-sim");
    finish(sim.current_dir(folder).args(["run", ".", "--report", "reports"]).args(flags)).status
}

#[test]
fn a_reports_slider_moves_through_the_game_and_its_text_stays_text() {
    let Some(mut browser) = Browser::start("the report's browser test") else { return };
    let folder = tempdir().unwrap();
    let steps = json!([
        "ana: join",
        "wait 1s",
        "/damage ana 500",
        "/fill -90 63 -90 -5 63 -5 lava",
        format!("/say '{MARKUP}'"),
        "wait 1s",
        "expect revived player=ana",
    ]);
    fs::write(folder.path().join("<u>.toml"), format!("steps = {steps}")).unwrap();
    assert_eq!(run(folder.path(), &[]), Some(1));

    browser.open(&format!("file://{}/reports/<u>.html", folder.path().display()));
    browser.sees("#world", "<u>.toml");
    browser.sees("#note", "expect revived player=ana");
    browser.sees("#feed", MARKUP);
    browser.sees("#squad", "down");
    browser.wait(&painted(BLEEDING));
    browser.wait(LAVA_IN_THE_CORNER);

    browser.press("#time", json!({ "key": "Home", "windowsVirtualKeyCode": 36 }));
    browser.press("#time", json!({ "key": "ArrowRight", "windowsVirtualKeyCode": 39 }));
    browser.sees("#clock", "tick 1");
    browser.sees("#squad", "100");
    assert_eq!(browser.eval("$('#feed').innerText.includes('downed')"), false);
    assert_eq!(browser.eval(&painted(BLEEDING)), false);
    browser.wait(&format!("!({LAVA_IN_THE_CORNER})"));

    browser.enter("#play", "");
    browser.sees("#feed", "ana was downed");
    assert_eq!(browser.eval("$('img, u')"), Value::Null);
    assert_eq!(browser.errors, [""; 0]);
}

/// The data that a report carries.
fn film(html: &str) -> Value {
    let (_, rest) = html.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once('<').unwrap().0).unwrap()
}

#[test]
fn each_scenario_gets_a_report_of_its_own_in_memory_and_over_quic() {
    for flags in [&[][..], &["--quic"]] {
        let folder = tempdir().unwrap();
        for name in ["ana", "bo"] {
            let join = format!("{name}: join");
            let steps = json!([join, "/save", "wait 5t", "crash", join, "expect joined"]);
            fs::create_dir(folder.path().join(name)).unwrap();
            fs::write(folder.path().join(name).join("t.toml"), format!("steps = {steps}")).unwrap();
        }
        assert_eq!(run(folder.path(), flags), Some(0));
        for name in ["ana", "bo"] {
            let file = folder.path().join(format!("reports/{name}-t.html"));
            let film = film(&fs::read_to_string(file).unwrap());
            let frames = film["frames"].as_array().unwrap();
            assert_eq!(frames.last().unwrap()["scene"]["players"][0]["name"], name);
            let times: Vec<_> = frames.iter().map(|frame| frame["at"].as_u64().unwrap()).collect();
            assert_eq!(times, (0..=8).collect::<Vec<_>>(), "a crash must not turn the slider back");
        }
    }
}

#[test]
fn a_long_game_is_thinned_but_keeps_its_ends_and_its_terrain_and_plays_the_same_unfilmed() {
    let start = || Host::new(WorldSource::new("flat").load().unwrap().into(), &Save::default());
    let (mut filmed, mut unfilmed) = (start().unwrap(), start().unwrap());
    let (mut reel, mut told) = (Reel::default(), 0);
    for tick in 1..=1501 {
        let line = match tick {
            ..=200 => format!("summon bear {} 64 {}", tick % 20, tick / 20),
            // An odd frame, which the first thinning drops.
            202 => "setblock 0 70 0 wood".into(),
            _ => format!("say {}", "chatter ".repeat(25)),
        };
        for host in [&mut filmed, &mut unfilmed] {
            for _ in 0..if tick > 202 { 5 } else { 1 } {
                host.submit("test", Command::parse(&line).unwrap());
            }
        }
        let events = filmed.step().events;
        assert_eq!(events, unfilmed.step().events);
        reel.watch(filmed.game(), &events);
        told += events.len() as u64;
    }
    assert_eq!(filmed.state(), unfilmed.state());

    let html = reel.html("long", "");
    assert!(html.len() < 9 << 20, "{} bytes", html.len());
    let film = film(&html);
    let frames = film["frames"].as_array().unwrap();
    assert!((100..750).contains(&frames.len()), "{} frames", frames.len());
    assert_eq!(frames[0]["scene"]["tick"], 1);
    assert_eq!(frames.last().unwrap()["scene"]["tick"], 1501);
    let edit = frames.iter().find(|frame| frame["tiles"].to_string().contains("wood")).unwrap();
    assert!((203..220).contains(&edit["scene"]["tick"].as_u64().unwrap()));
    let (kept, left_out) = (film["events"].as_array().unwrap(), &film["events_left_out"]);
    assert_ne!(left_out, 0);
    assert_eq!(kept.len() as u64 + left_out.as_u64().unwrap(), told);
}

#[test]
fn a_tile_shows_the_top_of_each_cell_and_there_is_none_beyond_the_border() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --set border=454");
    let get = |path: &str| serde_json::from_str::<Value>(&server.get(path).1).unwrap();
    server.ctl("fill -64 316 0 -64 319 0 wood");
    server.ctl("fill -63 61 0 -62 63 0 water");
    // A lintel to walk under, and one that is too low.
    server.ctl("setblock -61 66 0 wood");
    server.ctl("setblock -60 65 0 wood");
    server.ctl("fill -1 0 63 -1 63 63 air");
    let (stone, nothing) = (json!(["stone", 63, 0, null]), json!(["air", 0, 0, null]));
    let runs = json!([
        [1, ["wood", 319, 0, null]],
        [2, ["water", 63, 3, null]],
        [1, ["stone", 63, 0, "wood"]],
        [1, ["wood", 65, 0, null]],
        [4090, stone],
        [1, nothing],
    ]);
    assert_eq!(get("/api/terrain?x=-1&z=0"), json!({ "x": -1, "z": 0, "runs": runs }));

    let edge = get("/api/terrain?x=7&z=0");
    assert_eq!([&edge["runs"][0], &edge["runs"][1]], [&json!([6, stone]), &json!([58, nothing])]);
    for (query, status) in
        [("x=-8&z=0", 200), ("x=8&z=0", 404), ("x=0&z=-2147483648", 404), ("x=1.5&z=0", 400)]
    {
        assert_eq!(server.get(&format!("/api/terrain?{query}")).0, status, "{query}");
    }
}

#[test]
fn a_scene_marks_someone_in_limbo_at_their_stone_with_the_time_they_have_left() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --set rules.down.seconds=30");
    let _ana = Player::join(&server, "ana");
    for line in ["tp ana 10.5 64 -3.5", "tick freeze", "damage ana 500", "tick step 21"] {
        server.ctl(line);
    }
    let scene: Value = serde_json::from_str(&server.get("/api/scene").1).unwrap();
    let ana = &scene["players"][0];
    assert_eq!((&ana["state"], &ana["at"]), (&json!("downed"), &json!([10.5, 64.0, -3.5])));
    assert_eq!(ana["stone"], json!({ "x": 10, "y": 64, "z": -4 }));
    assert_eq!(ana["bleed_out"], json!({ "left": 580, "total": 600, "paused": false }));
    assert_eq!(scene["frozen"], true);
}
