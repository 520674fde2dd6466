//! `secondwind-sim study` and `bench`, as programs.

use secondwind_tests::{Finished, finish, program, skip_without};
use std::path::Path;

fn sim(folder: &Path, line: &str) -> Finished {
    finish(program("secondwind-sim").current_dir(folder).args(line.split(' ')))
}

#[test]
fn a_study_compares_settings_and_repeats_exactly() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("world.toml"),
        r#"
            name = "pit"
            border = 32
            spawn = [0.5, 64, 0.5]
            terrain = { kind = "flat", height = 64 }
            loadout = [{ item = "sword" }]
            rules = { preset = "squad", down.seconds = 3 }
            [[stages]]
            name = "Pit"
            phases = [{ name = "Bear", spawns = [{ npc = "bear", at = [5.5, 64, 0.5] }], until = "cleared" }]
        "#,
    )
    .unwrap();
    let line =
        "study . --vary npcs.bear.health=20,100000 --vary stages[0].name==<b> --squad 1 --runs 3";
    let table = sim(folder.path(), line).ok();
    assert_eq!(sim(folder.path(), line).ok(), table);

    let read = |name| std::fs::read_to_string(folder.path().join("study").join(name)).unwrap();
    let csv = read("study.csv");
    let rows: Vec<&str> = csv.lines().skip(1).collect();
    assert!(rows[0].starts_with("20,'=<b>,1,3,0,100.000,"), "{csv}");
    assert!(rows[1].starts_with("100000,'=<b>,1,3,0,0.000,"), "{csv}");
    assert!(read("study.html").contains("100000, =&lt;b&gt;: 3<"));
    assert_eq!(read("study.txt"), table);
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
