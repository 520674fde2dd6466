//! Random games under random faults, checked against what must always hold.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod trial;

mod neighbours;

mod moves;

mod draw;

use crate::scenario::Mismatch;
use crate::violation::argument;
use crate::{Coverage, LoadError, Violation, WorldSource};
use trial::Trial;

/// For how many ticks a game has faults, unless it is told otherwise.
const USUAL_TICKS: u32 = 600;

/// Plays one random game for each seed that it is given.
///
/// A seed draws a world, rules and bots, and then a series of bad links, disconnects, restarts,
/// crashes, failed saves and admin commands. Invariants are checked on every tick. Then the faults
/// stop, and every down must end and every client must agree with the server.
#[derive(Clone, Debug)]
pub struct Soak {
    world: Option<String>,
    draws_rules: bool,
    ticks: u32,
}

impl Default for Soak {
    fn default() -> Self {
        Self { world: None, draws_rules: true, ticks: USUAL_TICKS }
    }
}

impl Soak {
    /// Each seed draws its world and its rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Every seed plays in `world`, a built-in name or a folder, under that world's own rules.
    pub fn in_world(world: &str) -> Result<Self, LoadError> {
        WorldSource::new(world).load()?;
        Ok(Self { world: Some(world.to_owned()), draws_rules: false, ..Self::default() })
    }

    /// Has each seed draw a preset and keys, in place of the world's own rules.
    #[must_use]
    pub fn redraw(self) -> Self {
        Self { draws_rules: true, ..self }
    }

    /// Gives each game this many ticks of faults, rather than 600.
    #[must_use]
    pub fn ticks(self, ticks: u32) -> Self {
        Self { ticks, ..self }
    }

    /// Plays one seed. The same seed always plays the same game.
    pub fn run(&self, seed: u64) -> Result<Coverage, Box<Violation>> {
        let mut trial = None;
        let played = Mismatch::catching(|| trial.insert(Trial::new(self, seed)?).play());
        played.map_err(|mismatch| {
            let game = trial.as_ref().map(Trial::game);
            let mut violation = Violation::new(game, mismatch, self.repeat(seed));
            violation.seed = seed;
            violation.into()
        })
    }

    fn repeat(&self, seed: u64) -> String {
        let mut repeat = format!("secondwind-sim soak --seeds {seed}..={seed}");
        if let Some(world) = &self.world {
            let redraw = if self.draws_rules { " --redraw" } else { "" };
            repeat += &format!(" --world {}{redraw}", argument(world));
        }
        if self.ticks != USUAL_TICKS {
            repeat += &format!(" --ticks {}", self.ticks);
        }
        repeat
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scenario;

    #[test]
    fn a_seeds_steps_play_the_same_game_as_a_scenario() {
        for seed in 0..6 {
            let mut trial = Trial::new(&Soak::new().ticks(200), seed).unwrap();
            trial.play().unwrap();
            let run = Scenario::parse("soak.toml", &trial.game().draft().text()).unwrap().run();
            assert!(run.failure.is_none(), "{}", run.failure.unwrap());
            assert_eq!(run.events, trial.game().sim().backend.events().all(), "seed {seed}");
        }
    }
}
