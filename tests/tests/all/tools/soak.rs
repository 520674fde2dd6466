//! A fixed few of the soak's seeds.

use secondwind_sim::testbed::{Coverage, Soak};
use secondwind_tests::{finish, program};
use std::ops::Range;

fn play(soak: &Soak, seeds: Range<u64>) -> Coverage {
    let mut total = Coverage::default();
    seeds.for_each(|seed| total.merge(soak.run(seed).unwrap_or_else(|broken| panic!("{broken}"))));
    total
}

#[test]
fn the_invariants_hold_through_every_kind_of_fault() {
    let coverage = play(&Soak::new(), 0..50);
    for path in [
        "fault crash while down",
        "fault restart while down",
        "fault second login while down",
        "fault disk full",
        "ticks lost to a crash",
        "revived method=gravestone",
        "died reason=rejoined",
        "round_ended reason=all_dead",
        "lost",
        "clients compared with the server",
    ] {
        assert!(coverage.count(path) > 0, "these seeds never reach `{path}`:\n{coverage}");
    }
}

#[test]
fn the_rarest_outcomes_are_reached_within_a_few_hundred_seeds() {
    let mut missing = vec![
        "countdown_stopped",
        "downed cause=admin",
        "downed cause=ring",
        "refused reason=round_underway",
        "revived method=channel",
        "round_ended reason=time_limit",
        "wave_started",
        "refused reason=not_operator",
        "revive_interrupted reason=suppressed",
    ];
    let reached = (0..400).any(|seed| {
        let coverage = play(&Soak::new(), seed..seed + 1);
        missing.retain(|path| coverage.count(path) == 0);
        missing.is_empty()
    });
    assert!(reached, "these seeds never reach {missing:?}");
}

/// Each seed's draw checks that a refusal names a key, and its game that every down has exactly
/// one outcome and leaves nothing behind.
#[test]
fn any_combination_of_keys_is_refused_by_name_or_plays_cleanly() {
    let coverage = play(&Soak::in_world("arena").unwrap().redraw(), 1000..1012);
    assert!(coverage.count("rules refused at load") > 0, "{coverage}");
    assert!(coverage.count("downed cause=melee") > 0, "{coverage}");
}

#[test]
fn a_seed_plays_the_same_game_every_time() {
    assert_eq!(play(&Soak::new(), 7..8), play(&Soak::new(), 7..8));
}

#[test]
fn the_program_counts_seeds_and_paths_and_refuses_bad_usage() {
    let soak = |line: &str| finish(program("secondwind-sim").arg("soak").args(line.split(' ')));
    let report = soak("--seeds 3..5").ok();
    assert!(report.contains("2 passed, 0 failed") && report.contains("died reason=timeout"));
    soak("--seeds 5..5").failed(2, &["at least one seed"]);
    soak("--seeds 0..1 --world nowhere").failed(2, &["no such world"]);
}
