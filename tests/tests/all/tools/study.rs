//! `secondwind-sim study` and `bench`, as programs.

use secondwind_tests::{Browser, Finished, finish, program, skip_without};
use serde_json::json;
use std::path::Path;

fn sim(folder: &Path, line: &str) -> Finished {
    finish(program("secondwind-sim").current_dir(folder).args(line.split(' ')))
}

/// A world whose round is won by killing one bear.
const PIT: &str = r#"
    name = "pit"
    border = 32
    spawn = [0.5, 64, 0.5]
    terrain = { kind = "flat", height = 64 }
    loadout = [{ item = "sword" }]
    rules = { preset = "squad", down.seconds = 3 }
    [[stages]]
    name = "Pit"
    phases = [{ name = "Bear", spawns = [{ npc = "bear", at = [5.5, 64, 0.5] }], until = "cleared" }]
"#;

#[test]
fn a_study_compares_settings_and_repeats_exactly() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("world.toml"), PIT).unwrap();
    let line =
        "study . --vary npcs.bear.health=20,100000 --vary stages[0].name==<b> --squad 1 --runs 3";
    let table = sim(folder.path(), line).ok();
    assert_eq!(sim(folder.path(), line).ok(), table);

    let read = |name| std::fs::read_to_string(folder.path().join("study").join(name)).unwrap();
    let csv = read("study.csv");
    let rows: Vec<&str> = csv.lines().skip(1).collect();
    assert!(rows[0].starts_with("20,'=<b>,1,3,0,100.000,"), "{csv}");
    assert!(rows[1].starts_with("100000,'=<b>,1,3,0,0.000,"), "{csv}");
    assert!(read("study.html").contains("100000, =&lt;b&gt;: 3 deaths<"));
    assert_eq!(read("study.txt"), table);
}

#[test]
fn a_study_of_teams_says_who_wins_and_varies_one_side() {
    let folder = tempfile::tempdir().unwrap();
    let line =
        "study arena --squad 4 --runs 2 --vary bots.red.count=1,3 --vary bots.red.skill=strong";
    let table = sim(folder.path(), line).ok();
    assert!(table.contains("red wins, %") && !table.contains("cleared"), "{table}");

    let csv = std::fs::read_to_string(folder.path().join("study/study.csv")).unwrap();
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    let column = |name| rows[0].iter().position(|&title| title == name).unwrap();
    let wins =
        |row: usize| ["win_percent_red", "win_percent_blue"].map(|name| rows[row][column(name)]);
    assert_eq!([wins(1), wins(2)], [["0.000", "100.000"], ["100.000", "0.000"]], "{table}");
}

#[test]
fn a_study_refuses_sides_that_cannot_be_played() {
    let folder = tempfile::tempdir().unwrap();
    for (flags, why) in [
        ("arena --vary bots.pink.skill=weak", "no team `pink` among [red, blue]"),
        ("arena --vary bots.skill=good", "`good` is not a skill"),
        ("arena --vary bots.red.luck=1", "bots.TEAM.count"),
        ("arena --vary bots.red.count=5", "come to 5 bots"),
        ("arena --vary bots.red.count=4", "every bot in one team"),
        ("island --vary bots.red.count=1", "a team that holds 3"),
        ("island --squad 1", "waits for 2 players"),
        ("island --squad 25", "admits only 24"),
    ] {
        sim(folder.path(), &format!("study {flags} --runs 1")).failed(2, &[why]);
    }
}

#[test]
fn a_studys_page_names_its_keys_wraps_its_labels_and_keeps_unfinished_games_apart() {
    let Some(mut browser) = Browser::start("the study's browser test") else { return };
    let folder = tempfile::tempdir().unwrap();
    // The second phase outlasts the study's one minute, so only a loss can end a game.
    let world = PIT.replace(
        r#"until = "cleared" }"#,
        r#"until = "cleared" }, { name = "Wait", until = { seconds = 600 } }"#,
    );
    std::fs::write(folder.path().join("world.toml"), world).unwrap();
    let name = "The_pit_".repeat(8);
    let keys = format!("--vary npcs.bear.health=20,100000 --vary stages[0].name={name}");
    sim(folder.path(), &format!("study . {keys} --squad 1 --runs 2 --minutes 1")).ok();

    browser.open(&format!("file://{}/study/study.html", folder.path().display()));
    browser.sees("#varied", "npcs.bear.health, then stages[0].name");
    let figures = |plot: &str| {
        format!("[...$('#{plot}').querySelectorAll('b')].map((figure) => figure.innerText)")
    };
    assert_eq!(browser.eval(&figures("outcomes")), json!(["0 / 0 / 2", "0 / 2 / 0"]));
    assert_eq!(browser.eval(&figures("clear_percent_of_finished")), json!(["no data", "0.0"]));

    let scale = |plot: &str| format!("[...$('{plot} .scale').children].map((it) => it.innerText)");
    assert_eq!(browser.eval(&scale("#outcomes")), json!(["0%", "50%", "100%"]));
    assert_eq!(browser.eval(&scale("#deaths")), json!(["0", "0.5", "1"]));
    assert_eq!(browser.eval("$('figure:not(:has(.scale))') === null"), true);

    browser.fits_a_phone();
    browser.sees(".plot > span", &format!("1 bot, 20, {name}"));
    assert_eq!(
        browser.eval("$('.plot > span').scrollWidth <= $('.plot > span').clientWidth"),
        true
    );

    // Scripts read `clear_percent`, so it keeps its place and still counts every game.
    let csv = std::fs::read_to_string(folder.path().join("study/study.csv")).unwrap();
    let lines: Vec<&str> = csv.lines().collect();
    assert!(lines[0].contains(",unfinished,clear_percent,"), "{csv}");
    assert!(lines[1].starts_with(&format!("20,{name},1,2,2,0.000,")), "{csv}");
}

#[test]
fn a_studys_map_shows_deaths_where_players_fell_and_plainly_on_high_ground() {
    let Some(mut browser) = Browser::start("the death map's browser test") else { return };
    let folder = tempfile::tempdir().unwrap();
    // A short bleed-out makes deaths come one by one, so that some start a duel at once.
    let keys = "--vary rules.preset=gulag --vary rules.down.seconds=1";
    sim(folder.path(), &format!("study arena {keys} --squad 4 --runs 4")).ok();
    let page = format!("file://{}/study/study.html", folder.path().display());
    browser.open(&page);
    let dots = "[...document.querySelectorAll('.map circle')]";
    browser.wait(&format!("{dots}.length >= 4"));
    // The duel room is at z = 100.5, far beyond the field.
    assert_eq!(browser.eval(&format!("{dots}.some((dot) => dot.cy.baseVal.value > 90)")), false);

    // The island is wide and hilly, which must neither shrink a dot nor darken the ground round it.
    sim(folder.path(), "study island --squad 9 --runs 2").ok();
    browser.open("about:blank#away");
    browser.open(&page);
    browser.wait("$('.map circle').getBoundingClientRect().width >= 6");
    let red = "Number(getComputedStyle(path).fill.match(/\\d+/)[0])";
    assert_eq!(
        browser.eval(&format!("[...$('#ground').children].every((path) => {red} > 160)")),
        true
    );
}

#[test]
fn a_study_that_cannot_run_is_refused_before_it_starts() {
    let folder = tempfile::tempdir().unwrap();
    sim(folder.path(), "study outpost --runs 9 --vary rules.down.secs=1")
        .failed(2, &["--vary", "secs"]);
    sim(folder.path(), "study flat --runs 9").failed(2, &["rounds"]);
    sim(folder.path(), "study outpost --runs 9 --squad 2,5").failed(2, &["admits only 4"]);
    assert!(!folder.path().join("study").exists());
}

#[test]
fn a_benchmark_reports_every_figure() {
    if !cfg!(target_os = "linux") || std::thread::available_parallelism().unwrap().get() < 2 {
        return skip_without("Linux and two cores", "the benchmark");
    }
    // Its exit status says whether the bots kept up, which is a matter of speed.
    let ran = sim(&std::env::temp_dir(), "bench crowd --bots 8 --seconds 1 --json");
    let figures: serde_json::Value = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    assert_eq!((&figures["joined"], &figures["failed"]), (&8.into(), &0.into()));
    for name in
        ["delivered", "rtt_p99_ms", "tps", "tick_p99_ms", "server_rss_mb", "down_kb_per_player_s"]
    {
        assert!(figures[name].as_f64() > Some(0.0), "{name} in {figures}");
    }
    for name in ["server_us_per_player_tick", "floor_us_per_player_tick", "bots_cpu_percent"] {
        assert!(figures[name].is_number(), "{name} in {figures}");
    }
}
