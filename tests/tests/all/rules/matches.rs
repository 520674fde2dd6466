//! Bots play the built-in worlds to their ends, in virtual time.
//!
//! The full counts of seeds are ignored by default. They print the figures in docs/internals/results.md:
//! `cargo test -p secondwind-tests matches -- --ignored --nocapture`.

use secondwind_sim::Behaviour;
use secondwind_sim::protocol::{Cause, Event, RoundOutcome, Stamped, Ticks};
use secondwind_sim::testbed::{Setup, WorldSource};

/// A round that lasts longer than this is stuck.
const LONGEST_SECONDS: f64 = 900.0;

const RAIDS: [&str; 3] = ["squad", "squad-heroic", "instant"];
const VARIANTS: [(&str, &str); 6] = [
    ("arena", "royale"),
    ("arena", "gulag"),
    ("arena", "ranked"),
    ("outpost", "tactical"),
    ("outpost", "mmo"),
    ("outpost", "roguelike"),
];

/// Every event of one round of `squad` bots: three a side where teams fight, and otherwise four.
fn play(world: &str, preset: &str, seed: u64) -> Vec<Stamped> {
    let source = WorldSource::new(world).set(&format!("rules.preset={preset}"));
    let setup = Setup::new(source.set(&format!("seed={seed}"))).unwrap();
    let mut sim = setup.seed(seed).start().unwrap();
    let bots = match world {
        "arena" => 6,
        "island" => 24,
        _ => 4,
    };
    let names: Vec<String> = (1..=bots).map(|number| format!("bot{number}")).collect();
    names.iter().for_each(|name| sim.join(name).unwrap());
    for name in &names {
        sim.act(name, Behaviour::Squad.into()).unwrap();
    }
    let ended = |event: &Event| matches!(event, Event::RoundEnded { .. });
    let end = sim.run_until(Ticks::from_seconds(LONGEST_SECONDS), ended).unwrap();
    assert!(
        end.is_some(),
        "{world} under {preset} is stuck on seed {seed}: {}",
        sim.state().unwrap()
    );
    sim.events().to_vec()
}

fn count(events: &[Stamped], wanted: fn(&Event) -> bool) -> usize {
    events.iter().filter(|stamped| wanted(&stamped.event)).count()
}

/// Plays a round on each seed, prints a row of figures, and returns how many were won.
fn survey(world: &str, preset: &str, seeds: u64) -> u64 {
    let rounds: Vec<_> = (0..seeds).map(|seed| play(world, preset, seed)).collect();
    let mut seconds: Vec<_> =
        rounds.iter().map(|events| events.last().unwrap().tick.0 / 20).collect();
    seconds.sort_unstable();
    let all = rounds.concat();
    let won =
        count(&all, |event| matches!(event, Event::RoundEnded { outcome: RoundOutcome::Won, .. }));
    let mean = |wanted| count(&all, wanted) as f64 / seeds as f64;
    println!(
        "| {world} | {preset} | {won} of {seeds} | {} ({} to {}) | {:.1} | {:.1} | {:.1} |",
        seconds[seconds.len() / 2],
        seconds[0],
        seconds[seconds.len() - 1],
        mean(|event| matches!(event, Event::Downed { .. })),
        mean(|event| matches!(event, Event::Revived { .. })),
        mean(|event| matches!(event, Event::Died { .. })),
    );
    won as u64
}

#[test]
fn bots_play_every_preset_to_its_end() {
    let raids = RAIDS.map(|preset| ("outpost", preset));
    for (world, preset) in raids.into_iter().chain(VARIANTS).chain([("prison", "casualty")]) {
        survey(world, preset, 2);
    }
}

#[test]
fn the_ridge_is_a_raid_of_rescues() {
    let events = play("ridge", "squad", 0);
    assert!(count(&events, |event| matches!(event, Event::WaveStarted { .. })) > 0);
    assert!(count(&events, |event| matches!(event, Event::Revived { .. })) >= 3);
}

#[test]
fn eight_teams_fight_the_island_out_within_ten_minutes() {
    let events = play("island", "royale", 0);
    assert_eq!(count(&events, |event| matches!(event, Event::Wiped { .. })), 7);
    assert!(events.last().unwrap().tick.0 < 10 * 60 * 20);
}

#[test]
fn the_ring_ends_an_island_round_in_which_nobody_moves() {
    let mut sim = Setup::new(WorldSource::new("island")).unwrap().start().unwrap();
    ["ana", "bo"].iter().for_each(|name| sim.join(name).unwrap());
    let ended = |event: &Event| matches!(event, Event::RoundEnded { .. });
    assert!(sim.run_until(Ticks::from_seconds(600.0), ended).unwrap().is_some());
    let by_ring = |event: &Event| matches!(event, Event::Died { cause: Cause::Ring, .. });
    assert!(count(sim.events(), by_ring) > 0);
}

#[test]
fn the_last_prisoner_standing_does_not_hide_from_a_marksman_for_ever() {
    play("prison", "casualty", 37);
}

#[test]
fn a_seed_repeats_a_match_and_another_seed_does_not() {
    let first = play("arena", "royale", 1);
    assert!(first == play("arena", "royale", 1));
    assert!(first != play("arena", "royale", 2));
}

#[test]
#[ignore = "plays 150 raids"]
fn a_squad_clears_the_outpost_more_often_with_revives_than_without() {
    let [squad, heroic, instant] = RAIDS.map(|preset| survey("outpost", preset, 50));
    assert!(0 < instant && instant < squad.min(heroic), "{squad}, {heroic} and {instant}");
}

#[test]
#[ignore = "plays 50 escapes"]
fn prisoners_sometimes_escape_and_sometimes_fail() {
    assert!((1..50).contains(&survey("prison", "casualty", 50)));
}

#[test]
#[ignore = "plays 120 matches"]
fn bots_finish_every_variant_on_twenty_seeds() {
    for (world, preset) in VARIANTS {
        survey(world, preset, 20);
    }
}
