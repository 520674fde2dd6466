//! The moment of game time at which a client draws other bodies.
//!
//! The clock runs at the server's pace, just late enough that nineteen frames in twenty fall
//! between two snapshots that have arrived. It finds that delay without measuring anything: it slows
//! down a lot on a frame that is past the newest snapshot, and speeds up a little on any other.

use secondwind_protocol::{TICK, Tick};
use std::time::Duration;

/// The pace on a frame that has run past the newest snapshot, and on one that has not. They cancel
/// out when one frame in twenty is of the first kind.
const SLOW: f64 = 0.9;
const STEADY: f64 = 1.005;
/// The pace when the clock is more than [`FAR_BEHIND`] ticks behind, as after a stall.
const FAST: f64 = 1.1;
const FAR_BEHIND: f64 = 4.0;
/// The most ticks that the clock may be behind the newest snapshot, and ahead of it.
pub(crate) const MOST_BEHIND: f64 = 10.0;
pub(crate) const MOST_AHEAD: f64 = 2.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Clock {
    moment: f64,
    newest: Option<Tick>,
    /// Whether the two newest snapshots were of the same tick.
    is_frozen: bool,
}

impl Clock {
    /// The moment to draw, in ticks.
    pub fn moment(&self) -> f64 {
        self.moment
    }

    /// Notes a snapshot that is newer than any before it.
    pub fn note_snapshot(&mut self, tick: Tick) {
        if self.newest.is_none() {
            self.moment = tick.0 as f64;
        }
        self.is_frozen = self.newest.replace(tick) == Some(tick);
    }

    pub fn advance(&mut self, elapsed: Duration) {
        let Some(newest) = self.newest.map(|tick| tick.0 as f64) else { return };
        let ticks = elapsed.div_duration_f64(TICK);
        let pace = match newest - (self.moment + ticks) {
            ..0.0 => SLOW,
            ..FAR_BEHIND => STEADY,
            _ => FAST,
        };
        let latest = if self.is_frozen { newest } else { newest + MOST_AHEAD };
        self.moment = (self.moment + ticks * pace).clamp(newest - MOST_BEHIND, latest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg32;

    /// Draws 100 frames a second while snapshots come up to `jitter_ms` late. Returns the share of
    /// frames that were past the newest snapshot, and the mean delay in ticks.
    fn play(jitter_ms: u64) -> (f64, f64) {
        let mut rng = Pcg32::seed_from_u64(1);
        let mut arrivals: Vec<_> =
            (1..2000).map(|tick| (tick * 50 + rng.random_range(0..=jitter_ms), tick)).collect();
        arrivals.sort_unstable_by(|a, b| b.cmp(a));
        let mut clock = Clock::default();
        let (mut starved, mut delay) = (0.0, 0.0);
        for ms in (0..90_000).step_by(10) {
            while let Some((_, tick)) = arrivals.pop_if(|(arrives, _)| *arrives <= ms) {
                if clock.newest < Some(Tick(tick)) {
                    clock.note_snapshot(Tick(tick));
                }
            }
            let before = clock.moment();
            clock.advance(Duration::from_millis(10));
            if ms >= 10_000 {
                assert!((0.179..0.221).contains(&(clock.moment() - before)), "it jerked at {ms}");
                starved += f64::from(clock.moment() > clock.newest.unwrap().0 as f64);
                delay += ms as f64 / 50.0 - clock.moment();
            }
        }
        (starved / 8000.0, delay / 8000.0)
    }

    #[test]
    fn the_clock_runs_evenly_and_only_as_late_as_the_jitter_needs() {
        let (steady, jittery) = (play(0), play(80));
        assert!(steady.0 < 0.06 && jittery.0 < 0.06, "{steady:?} {jittery:?}");
        assert!(steady.1 < 1.0 && (1.5..2.6).contains(&jittery.1), "{steady:?} {jittery:?}");
    }

    #[test]
    fn the_clock_stops_with_a_frozen_game() {
        let mut clock = Clock::default();
        for _ in 0..10 {
            clock.note_snapshot(Tick(7));
            clock.advance(TICK);
        }
        assert_eq!(clock.moment(), 7.0);
    }
}
