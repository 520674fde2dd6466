//! The dashboard and reports, in a real browser, and what they are drawn from.

use rustix::process::Signal;
use secondwind::{Command, Host, ReportBuilder, Save, WorldSource};
use secondwind_protocol::Event;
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
const RING: [u8; 3] = [0xff, 0x38, 0x6b];
const PLAYER: [u8; 3] = [0x5c, 0xc8, 0xff];
/// Whether the map's corner, where nobody stands, is a fiery colour.
const LAVA_IN_THE_CORNER: &str =
    "$('#map').getContext('2d').getImageData(4, 4, 1, 1).data[0] > 150";
/// The text of a report's events, without the dimmed events that are yet to come.
const PAST_EVENTS: &str =
    "[...$('#feed').querySelectorAll('li:not(.later)')].map((line) => line.textContent).join()";
/// The names in the squad list, from the top.
const LISTED: &str = "[...$('#squad').querySelectorAll('b')].map((name) => name.textContent)";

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
    browser.sees("#squad", "% lost · ");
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

fn open_dashboard(browser: &mut Browser, server: &Serve) {
    browser.open(&format!("http://{}/#token={}", server.http, server.token()));
}

#[test]
fn the_dashboard_lists_matches_opens_one_and_says_when_it_closes() {
    let Some(mut browser) = Browser::start("the match list's browser test") else { return };
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --matches 3");
    server.ctl("match create flat --id east");
    server.ctl("match create flat --id west --private");
    let _ana = Player::join_with(&server, "ana", |it| it.in_match("west"));
    open_dashboard(&mut browser, &server);
    browser.sees("#match-totals", "2 of 3 matches");
    browser.enter("#match-filter", "private");
    browser.wait("$('#match-rows').children.length == 1");

    browser.click_on("#match-rows a");
    browser.sees("#squad", "ana");
    browser.sees("#feed", "ana joined");
    assert_eq!(browser.eval("location.hash"), "#match=west");
    server.ctl("match close west");
    browser.sees("#link", "Match west has closed");
    browser.click_on("#all-matches");
    browser.sees("#match-totals", "1 of 3 matches");
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
fn watchers_are_listed_last_and_only_those_who_play_are_counted() {
    let Some(mut browser) = Browser::start("the watchers' browser test") else { return };
    let folder = tempdir().unwrap();
    let rules = "flat --set rules.preset=casualty --set rules.admission.places=2";
    let server = Serve::start(folder.path(), rules);
    let yan = Player::join(&server, "yan");
    let _zoe = Player::join(&server, "zoe");
    let _abe = Player::knock(&server, "abe");
    open_dashboard(&mut browser, &server);
    browser.sees("#others", "1 watching");
    assert_eq!(browser.eval(LISTED), json!(["yan", "zoe", "abe"]));
    assert_eq!(browser.eval("$('#squad > :last-child span').innerText"), "watching");
    assert_eq!(browser.eval("$('#totals').textContent.includes('Players2')"), true);

    server.ctl("damage yan 500");
    browser.sees("#squad > :first-child", "down");
    drop(yan);
    browser.sees("#others", "1 offline");
    browser.sees("#squad > :first-child", "offline");
    assert_eq!(browser.eval("$('#totals').textContent.includes('Players1')"), true);
    browser.fits_a_phone();
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
fn the_dashboard_counts_the_events_that_it_does_not_list_and_a_search_finds_them() {
    let Some(mut browser) = Browser::start("the event list's browser test") else { return };
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --frozen");
    for number in 1..=237 {
        server.ctl(&format!("say line {number}."));
    }
    server.ctl("tick step 1");
    open_dashboard(&mut browser, &server);
    browser.sees("#feed-more", "200 listed, and 37 earlier");
    browser.enter("#search", "line 1.");
    browser.sees("#feed", "server: line 1.");
    assert_eq!(browser.eval("$('#feed').children.length"), 1);
}

#[test]
fn the_dashboard_says_in_plain_words_that_a_server_has_hung_or_gone() {
    let Some(mut browser) = Browser::start("the hung server's browser test") else { return };
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    open_dashboard(&mut browser, &server);
    browser.sees("#tick-time", " ms");

    server.signal(Signal::STOP);
    browser.sees("#link", "The server does not answer");
    browser.wait("$('#pulse').matches('.bad') && $('#tick-rate').innerText == '–'");

    server.signal(Signal::CONT);
    browser.wait("$('#link').hidden");
    browser.sees("#tick-time", " ms");
    server.ctl("say back again");
    browser.sees("#feed", "server: back again");

    // When only the game's thread hangs, the metrics still come but stop changing.
    let (_, metrics) = server.get("/metrics");
    let stuck = format!("Promise.resolve(new Response({}))", json!(metrics));
    let fetch = format!("(path, options) => path == 'metrics' ? {stuck} : real(path, options)");
    browser.eval(&format!("void (window.fetch = ((real) => {fetch})(fetch))"));
    browser.wait("$('#pulse').matches('.bad') && $('#tick-rate').innerText == '0'");

    drop(server);
    browser.enter("#command", "list");
    browser.sees("#answer", "The server could not be reached");
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
fn the_dashboard_says_why_a_player_was_disconnected_and_who_killed_one_outright() {
    let Some(mut browser) = Browser::start("the departures' browser test") else { return };
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --set rules.down.enabled=false");
    let [_ana, _bo, cy] = ["ana", "bo", "cy"].map(|name| Player::join(&server, name));
    for line in [
        "summon dummy 30 64 30 --tag brute",
        "damage ana 500 --cause explosion --by brute",
        "kick ana time for bed",
        "ban bo",
    ] {
        server.ctl(line);
    }
    drop(cy);
    open_dashboard(&mut browser, &server);
    browser.sees("#feed", "ana died outright, killed by brute (explosion)");
    browser.sees("#feed", "ana was disconnected (kicked by an operator: time for bed)");
    browser.sees("#feed", "bo was disconnected (bo is banned from this server");
    browser.sees("#feed", "cy left");
    assert_eq!(browser.eval("$('#feed').innerText.match(/\\w+ left/g)"), json!(["cy left"]));
}

#[test]
fn the_dashboard_keeps_its_events_through_a_reset_and_a_restart_and_marks_each() {
    let Some(mut browser) = Browser::start("the restart's browser test") else { return };
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    open_dashboard(&mut browser, &server);
    server.ctl("say one");
    browser.sees("#feed", "server: one");
    server.ctl("reset");
    server.ctl("say two");
    browser.sees("#feed", "server: two");

    // The page must find the new server where the old one was.
    let mut again = program("secondwind");
    let admin = format!("--admin={}", server.http);
    again.current_dir(folder.path()).args(["serve", "flat", "--bind=127.0.0.1:0", &admin]);
    drop(server);
    let server = Serve::spawn(&mut again);
    server.ctl("say three");
    browser.sees("#feed", "server: three");
    let lines = "$('#feed').innerText.match(/server: \\w+|was reset|restarted/g)";
    let expected = ["server: three", "restarted", "server: two", "was reset", "server: one"];
    assert_eq!(browser.eval(lines), json!(expected));

    browser.open("about:blank#away");
    open_dashboard(&mut browser, &server);
    browser.sees("#feed-more", "when the server started");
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
    assert_eq!(browser.eval(&format!("{PAST_EVENTS}.includes('downed')")), false);
    assert_eq!(browser.eval(&painted(BLEEDING)), false);
    browser.wait(&format!("!({LAVA_IN_THE_CORNER})"));

    browser.enter("#play", "");
    browser.wait(&format!("{PAST_EVENTS}.includes('ana was downed')"));
    assert_eq!(browser.eval("$('img, u')"), Value::Null);
    assert_eq!(browser.errors, [""; 0]);
}

/// Runs a scenario that must pass, under the `squad` preset, and opens its report.
fn open_report(browser: &mut Browser, steps: &[&str]) {
    open_report_under(browser, "", steps);
}

/// `rules` are further lines of the scenario's `[rules]`.
fn open_report_under(browser: &mut Browser, rules: &str, steps: &[&str]) {
    let folder = tempdir().unwrap();
    let scenario = format!("steps = {}\n[rules]\npreset = 'squad'\n{rules}", json!(steps));
    fs::write(folder.path().join("t.toml"), scenario).unwrap();
    assert_eq!(run(folder.path(), &[]), Some(0));
    browser.open(&format!("file://{}/reports/t.html", folder.path().display()));
    browser.sees("#clock", " of ");
}

#[test]
fn a_report_lists_every_event_and_a_click_on_a_mark_or_a_line_goes_to_it() {
    let Some(mut browser) = Browser::start("the report's marks' browser test") else { return };
    let mut steps = vec!["ana: join", "bo: join", "wait 2s", "/damage ana 500", "wait 2s"];
    steps.extend(["/revive ana", "expect revived"]);
    steps.extend(["/say chatter"; 250]);
    open_report(&mut browser, &steps);
    browser.sees("#feed", "ana joined");
    assert_eq!(browser.eval("$('#feed').innerText.match(/chatter/g).length"), 250);

    browser.click_on("#marks .downed");
    browser.sees("#clock", "0:02 of");
    browser.sees("#squad > [aria-pressed=true]", "down");

    browser.enter("#search", "revived");
    browser.wait("$('#feed').children.length == 1");
    browser.click_on("#feed button");
    browser.sees("#clock", "0:04 of");
    browser.fits_a_phone();
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
fn a_report_opens_where_the_squad_fell_and_not_at_the_next_rounds_start() {
    let Some(mut browser) = Browser::start("the report's opening's browser test") else { return };
    let steps = [
        "ana: join",
        "expect round_started",
        "/fill 160 63 160 240 63 240 wood",
        "/tp ana 200.5 64 200.5",
        "wait 1s",
        "/kill ana",
        "expect round_started within 20s",
        "wait 1s",
    ];
    open_report(&mut browser, &steps);
    browser.wait(&painted(PLAYER));
    browser.point_at("#map");
    browser.sees("#pointer", "wood at 200 63 200");
}

#[test]
fn a_failed_scenarios_report_says_so_and_opens_at_the_failure() {
    let Some(mut browser) = Browser::start("the failed report's browser test") else { return };
    open_report(&mut browser, &["ana: join", "expect joined"]);
    assert_eq!(browser.eval("$('header').innerText.includes('Failed')"), false);

    let folder = tempdir().unwrap();
    let steps = json!(["ana: join", "wait 1s", "/kill ana", "wait 2s", "expect revived"]);
    let scenario = format!("steps = {steps}\n[rules]\npreset = 'squad'");
    fs::write(folder.path().join("t.toml"), scenario).unwrap();
    assert_eq!(run(folder.path(), &[]), Some(1));
    browser.open(&format!("file://{}/reports/t.html", folder.path().display()));
    browser.sees("header", "Failed");
    browser.sees("#feed > .alarm:first-child:not(.later)", "Failed at line 1: expect revived");
    assert_eq!(browser.eval("$('#time').value == $('#time').max"), true);
    assert_eq!(browser.eval("document.title.startsWith('Failed')"), true);
    browser.fits_a_phone();
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
fn a_long_name_overprints_nothing_and_a_search_takes_words_apart() {
    let Some(mut browser) = Browser::start("the long name's browser test") else { return };
    let name = "W".repeat(24);
    let steps = [
        &format!("{name}: join"),
        "bot4: join",
        "bot5: join",
        &format!("/damage {name} 500"),
        &format!("bot5: revive {name}"),
        "/damage bot4 500",
        "expect downed player=bot4",
        "wait 1s",
    ];
    open_report_under(&mut browser, "revive.pauses_timer = true", &steps);
    browser.sees("#squad", "paused");
    let edge = |part, side| format!("row.querySelector('{part}').getBoundingClientRect().{side}");
    let is_apart = format!("{} <= {}", edge("b", "right"), edge("span", "left"));
    assert_eq!(
        browser.eval(&format!("[...$('#squad').children].every((row) => {is_apart})")),
        true
    );

    browser.enter("#search", "bot4 downed");
    browser.wait("$('#feed').children.length == 1");
    browser.sees("#feed", "bot4 was downed");
    browser.wait(&format!("{LISTED}.join() == 'bot4'"));
}

#[test]
fn a_reports_clocks_agree_after_a_crash() {
    let Some(mut browser) = Browser::start("the report's clocks' browser test") else { return };
    let steps = ["ana: join", "/save", "wait 3s", "crash", "ana: join", "wait 1s", "expect joined"];
    open_report(&mut browser, &steps);
    browser.sees("#clock", "0:04 of 0:04");
    assert_eq!(browser.eval("$('#totals dd').innerText"), "0:04");
    assert_eq!(browser.eval("$('#feed time').innerText"), "0:03");
    browser.sees("#feed", "The server restarted from its last save");
}

#[test]
fn a_long_squad_list_is_counted_and_searched_and_holds_still_under_the_mouse() {
    let Some(mut browser) = Browser::start("the squad list's browser test") else { return };
    let joins: Vec<String> = (1..=70).map(|number| format!("p{number}: join")).collect();
    let mut steps: Vec<&str> = joins.iter().map(String::as_str).collect();
    steps.extend(["/damage p70 500", "expect downed"]);
    open_report(&mut browser, &steps);
    browser.sees("#squad-more", "and 6 more");
    assert_eq!(browser.eval(&format!("{LISTED}.slice(0, 3)")), json!(["p70", "p1", "p2"]));

    // A tick earlier nobody is down, so p1 belongs in the top row.
    let second_row = browser.point_at("#squad > :nth-child(2)");
    browser.press("#time", json!({ "key": "ArrowLeft", "windowsVirtualKeyCode": 37 }));
    browser.wait("!$('#squad').innerText.includes('down')");
    browser.click_at(second_row);
    browser.wait("$('#squad > [aria-pressed=true] b')?.innerText == 'p1'");
    browser.point_at("#map");
    browser.wait(&format!("{LISTED}[0] == 'p1'"));

    browser.enter("#search", "P69");
    browser.wait(&format!("{LISTED}.join() == 'p69'"));
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
fn a_downed_row_names_its_reviver_and_events_are_in_plain_words() {
    let Some(mut browser) = Browser::start("the reviver's browser test") else { return };
    let steps = [
        "ana: join",
        "bo: join",
        "cy: join",
        "/damage cy 500",
        "bo: revive cy",
        "/revive cy",
        "expect revive_interrupted reason=moot",
        "/damage ana 500",
        "bo: revive ana",
        "wait 1s",
    ];
    open_report(&mut browser, &steps);
    browser.sees("#squad > :first-child", "bo is reviving");
    browser.sees("#feed", "bo stopped reviving cy (no longer needed)");
}

#[test]
fn a_report_shows_the_lobby_the_ring_and_the_time_limit() {
    let Some(mut browser) = Browser::start("the lobby and ring's browser test") else { return };
    let rules = "round.countdown_seconds = 1
        round.limit_seconds = 4
        ring.radius = 12
        ring.phases = [{ wait_seconds = 1, close_seconds = 10, radius = 2, damage = 1 }]";
    let steps = ["ana: join", "expect round_ended reason=time_limit within 10s"];
    open_report_under(&mut browser, rules, &steps);
    browser.sees("#feed", "The round was lost (time ran out)");

    browser.click_on("#feed li:nth-child(2) button");
    browser.sees("#ring", "Ring 1 of 1 is closing: 10 s");
    browser.sees("#limit", "0:03 left");
    browser.wait(&painted(RING));

    browser.press("#time", json!({ "key": "Home", "windowsVirtualKeyCode": 36 }));
    browser.press("#time", json!({ "key": "ArrowRight", "windowsVirtualKeyCode": 39 }));
    browser.sees("#lobby", "starts in 1 s");
    browser.sees("#others", "1 in the lobby");
    browser.wait(&format!("!({})", painted(RING)));
    browser.fits_a_phone();
    assert_eq!(browser.errors, [""; 0]);
}

#[test]
fn every_event_has_a_sentence() {
    let sentences = include_str!("../../../../web/dashboard/sentences.js");
    for (event, _) in Event::schema() {
        assert!(sentences.contains(&format!("\n  {event}: [")), "sentences.js lacks `{event}`");
    }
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
    let (mut report, mut told) = (ReportBuilder::default(), 0);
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
        report.watch(filmed.game(), &events);
        told += events.len() as u64;
    }
    assert_eq!(filmed.state(), unfilmed.state());

    let html = report.html("long", "");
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
