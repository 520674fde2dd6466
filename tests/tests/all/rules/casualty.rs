//! Seeded properties of the medical rules.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind_protocol::{Cause, EndReason, Event, Ticks};
use secondwind_sim::testbed::{Setup, Sim, SimError, WorldSource};
use serde_json::Value;

const NAMES: [&str; 3] = ["ana", "bo", "cy"];
const CAUSES: [&str; 6] = ["melee", "projectile", "explosion", "fall", "lava", "drowning"];
const ZONES: [&str; 6] = ["head", "torso", "left_arm", "right_arm", "left_leg", "right_leg"];

fn casualty(settings: &[&str]) -> Sim {
    let world = WorldSource::new("flat").set("rules.preset=casualty");
    let world = settings.iter().fold(world, |world, setting| world.set(setting));
    let mut sim = Setup::new(world).unwrap().start().unwrap();
    NAMES.iter().for_each(|name| sim.join(name).unwrap());
    sim
}

fn pick<'a>(dice: &mut Pcg32, from: &[&'a str]) -> &'a str {
    from.choose(dice).unwrap()
}

fn random_hit(dice: &mut Pcg32, name: &str) -> String {
    let amount = [1, 15, 40, 99, 100, 5000].choose(dice).unwrap();
    format!("damage {name} {amount} --cause {} --zone {}", pick(dice, &CAUSES), pick(dice, &ZONES))
}

fn number(body: &Value, key: &str) -> f64 {
    body[key].as_f64().unwrap()
}

#[test]
fn no_run_of_ordinary_damage_kills_an_admitted_player() {
    let mut hazards = Vec::new();
    for seed in 0..8 {
        let (mut dice, mut sim) = (Pcg32::seed_from_u64(seed), casualty(&[]));
        sim.command("fill 10 64 10 12 67 12 water").unwrap();
        sim.command("fill 20 64 20 22 64 22 lava").unwrap();
        for _ in 0..30 {
            // Cy stays conscious, so the round goes on.
            let name = pick(&mut dice, &NAMES[..2]);
            let line = match dice.random_range(0..4) {
                0 => format!(
                    "tp {name} {}",
                    pick(&mut dice, &["11.5 64 11.5", "21.5 64 21.5", "0.5 120 0.5"])
                ),
                _ => random_hit(&mut dice, name),
            };
            sim.command(&line).unwrap();
            sim.run(Ticks(dice.random_range(0..120))).unwrap();
            let body = sim.lookup(&format!("players.{name}")).unwrap();
            let lowest =
                ZONES.iter().map(|zone| number(&body["zones"], zone)).fold(f64::MAX, f64::min);
            assert!(
                lowest.min(number(&body, "health")).min(number(&body, "blood")) >= 1.0,
                "seed {seed}: {body}"
            );
        }
        for stamped in sim.events() {
            assert!(!matches!(stamped.event, Event::Died { .. }), "seed {seed}: {stamped}");
            if let Event::Damaged { cause, amount, .. } = stamped.event {
                // The amounts that the world deals, and that no command here does.
                hazards.extend([20.0, 10.0, 265.0].contains(&amount).then_some(cause));
            }
        }
    }
    assert!(
        [Cause::Lava, Cause::Drowning, Cause::Fall].iter().all(|cause| hazards.contains(cause))
    );
}

/// Two games take the same hits on the same ticks. In one, the victim keeps reconnecting.
#[test]
fn reconnecting_never_improves_a_body() {
    for seed in 0..8 {
        let mut dice = Pcg32::seed_from_u64(seed);
        let (mut steady, mut flaky) = (casualty(&[]), casualty(&[]));
        for _ in 0..12 {
            let line = match dice.random_range(0..4) {
                0 => "heal ana 60".to_owned(),
                _ => format!(
                    "damage ana {} --cause {}",
                    dice.random_range(1..40),
                    pick(&mut dice, &CAUSES)
                ),
            };
            flaky.command(&line).unwrap();
            steady.command(&line).unwrap();
            match dice.random_range(0..4) {
                0 => flaky.quit("ana").unwrap(),
                1 => flaky.vanish("ana").unwrap(),
                2 => flaky.restart().unwrap(),
                _ => {}
            }
            flaky.run(Ticks(dice.random_range(0..300))).unwrap();
            ["ana", "bo"].iter().for_each(|name| flaky.join(name).unwrap());
            steady.run(steady.now().until(flaky.now())).unwrap();
            let [expected, seen] =
                [&mut steady, &mut flaky].map(|sim| sim.lookup("players.ana").unwrap());
            assert_eq!(seen, expected, "seed {seed}");
        }
    }
}

/// The failure rule, from nothing but what the state and the events show.
#[derive(Default)]
struct Model {
    before: Value,
    treatments: i32,
    /// Ticks in a row on which every condition has held.
    unbroken: u32,
    seen: usize,
    resets: u32,
}

impl Model {
    /// Looks at the tick that has just run. Returns whether the round has failed.
    fn judge(&mut self, sim: &mut Sim, grace: u32) -> bool {
        let (now, mut failed, mut hit) = (sim.lookup("players").unwrap(), false, false);
        for stamped in &sim.events()[self.seen..] {
            match stamped.event {
                Event::TreatmentStarted { .. } => self.treatments += 1,
                Event::Treated { .. } | Event::TreatmentInterrupted { .. } => self.treatments -= 1,
                Event::RoundEnded { reason, .. } => failed = reason == EndReason::AllUnconscious,
                Event::Damaged { .. } => hit = true,
                _ => {}
            }
        }
        let anyone = |test: &dyn Fn(&str) -> bool| NAMES.iter().any(|name| test(name));
        let rose = |name: &str, key| {
            self.before[name][key].as_f64().is_some_and(|was| number(&now[name], key) > was)
        };
        let holds = anyone(&|name| now[name]["online"] == true)
            && !anyone(&|name| now[name]["state"] == "alive")
            && self.treatments == 0
            && !anyone(&|name| rose(name, "blood") || rose(name, "resilience"));
        // A hit and a dose on one tick hide the dose's rise from this model, so it asks.
        let holds =
            if hit && holds { sim.lookup("round.status").unwrap() != "recovering" } else { holds };
        self.resets += u32::from(!holds && self.unbroken > 0);
        self.unbroken = if holds { self.unbroken + 1 } else { 0 };
        assert_eq!(
            failed,
            self.unbroken > grace,
            "tick {:?}, after {} unbroken",
            sim.now(),
            self.unbroken
        );
        (self.before, self.seen) = (now, sim.events().len());
        failed
    }
}

#[test]
fn the_round_fails_exactly_when_the_rule_says() {
    let (mut failures, mut resets) = (0, 0);
    for seed in 0..12 {
        let (mut dice, mut model) = (Pcg32::seed_from_u64(seed), Model::default());
        let mut sim =
            casualty(&["rules.wipe.grace_seconds=3", "rules.medical.recovery_delay_seconds=2"]);
        for (name, item) in NAMES
            .iter()
            .flat_map(|name| ["bandage", "saline", "epinephrine"].map(|item| (name, item)))
        {
            sim.command(&format!("give {name} {item} 8")).unwrap();
        }
        for _ in 0..2500 {
            let (name, other) = (pick(&mut dice, &NAMES), pick(&mut dice, &NAMES));
            let item = pick(&mut dice, &["bandage", "bandage", "saline", "epinephrine"]);
            // Each of these is one tick, or none if the bot is not connected.
            let step = match dice.random_range(0..if model.unbroken > 0 { 40 } else { 400 }) {
                0..3 => sim.command(&random_hit(&mut dice, name)).map(drop),
                3..5 => sim.command(&format!("heal {name} 50")).map(drop),
                5..12 => sim.act(name, format!("use {item} {other}").parse().unwrap()).map(drop),
                12..15 => sim.quit(name),
                15..19 => sim.join(name),
                _ => sim.tick(),
            };
            match step {
                Err(SimError::Disconnected(..)) => continue,
                step => step.unwrap(),
            }
            if model.judge(&mut sim, 60) {
                failures += 1;
                break;
            }
        }
        resets += model.resets;
    }
    assert!(
        failures >= 5 && resets >= 3,
        "too little was tried: {failures} failures, {resets} resets"
    );
}
