//! Judges from how much the game's thread rests whether the server is overloaded.

use secondwind_protocol::TICK;
use std::time::Duration;
use tokio::time::Instant;

/// Late steps are made up for, unless they are later than this: the game would visibly race.
const CATCH_UP: Duration = Duration::from_secs(1);
/// A server with fewer players than this gains too little from shedding load.
pub(super) const CROWD: usize = 128;
/// A server is overloaded once it rests for less than this share of the time.
const OVERLOADED_BELOW: f64 = 0.03;
/// A server stays overloaded until it rests for this share, so that it does not flip to and fro.
const RECOVERED_AT: f64 = 0.2;
/// How many steps that share is averaged over.
const AVERAGED_STEPS: f64 = 40.0;

pub(super) struct Overload {
    /// How long the thread has had nothing to do since the last step.
    rested: Duration,
    /// The share of recent time that was spent so.
    rest: f64,
    overloaded: bool,
}

impl Overload {
    pub fn new() -> Self {
        Self { rested: Duration::ZERO, rest: 1.0, overloaded: false }
    }

    pub fn count_rest(&mut self, span: Duration) {
        self.rested += span;
    }

    /// When the step that was `due` counts as having been due. Skipping steps is overload without
    /// waiting for the average.
    pub fn catch_up(&mut self, due: Instant, crowded: bool) -> Instant {
        if due.elapsed() <= CATCH_UP {
            return due;
        }
        tracing::warn!(behind = ?due.elapsed(), "cannot keep up; skipping steps");
        if crowded {
            self.rest = 0.0;
        }
        Instant::now()
    }

    /// Counts a step, and says whether the server is overloaded.
    pub fn is_overloaded_after_step(&mut self, crowded: bool) -> bool {
        let rested = std::mem::take(&mut self.rested);
        let rest = if crowded { rested.div_duration_f64(TICK) } else { 1.0 };
        self.rest += (rest - self.rest) / AVERAGED_STEPS;
        let threshold = if self.overloaded { RECOVERED_AT } else { OVERLOADED_BELOW };
        self.overloaded = self.rest < threshold;
        self.overloaded
    }

    /// Whether the server has so little time to spare that work which can wait should.
    pub fn is_busy(&self) -> bool {
        self.rest < RECOVERED_AT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overload_takes_seconds_without_rest_and_passes_with_the_load() {
        let mut overload = Overload::new();
        let steps = (1..).find(|_| overload.is_overloaded_after_step(true));
        assert!(steps > Some(40), "{steps:?}");
        assert!(overload.is_overloaded_after_step(false));
        assert!((0..40).any(|_| !overload.is_overloaded_after_step(false)));
    }

    #[test]
    fn a_crowded_server_that_rests_for_a_tenth_of_each_tick_is_not_overloaded() {
        let mut overload = Overload::new();
        for _ in 0..1000 {
            overload.count_rest(TICK / 10);
            assert!(!overload.is_overloaded_after_step(true));
        }
    }

    #[test]
    fn work_that_waits_while_the_server_is_busy_never_overloads_it() {
        let mut overload = Overload::new();
        let mut busy_steps = 0;
        for _ in 0..1000 {
            if overload.is_busy() {
                overload.count_rest(TICK / 3);
                busy_steps += 1;
            }
            assert!(!overload.is_overloaded_after_step(true));
        }
        assert!((1..700).contains(&busy_steps), "{busy_steps}");
    }

    #[test]
    fn skipping_steps_is_overload_at_once() {
        let mut overload = Overload::new();
        overload.catch_up(Instant::now() - 2 * CATCH_UP, true);
        assert!(overload.is_overloaded_after_step(true));
    }
}
