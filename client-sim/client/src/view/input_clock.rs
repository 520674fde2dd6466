//! When to make each input, so that it reaches the server just before the tick that applies it.
//!
//! docs/program/netcode.md explains the method. Times are in milliseconds, on a clock that counts
//! the client's ticks as long as they were meant to be. So a late timer is just more jitter.

use secondwind_protocol::{TICK, Tick};
use std::collections::VecDeque;
use std::time::Duration;

const TICK_MS: f64 = TICK.as_millis() as f64;
/// How many of the latest lags are kept: two seconds' worth.
const WINDOW: usize = 40;
/// An input that arrives within this of the one before it was held up with it, and tells nothing new.
const TOGETHER_MS: f64 = 2.0;
/// Added to the margin that the jitter needs.
const SAFETY_MS: f64 = 2.0;
/// The share of its error that the clock makes up on each tick.
const GAIN: f64 = 0.25;
/// More than can be unapplied at once.
const REMEMBERED: usize = 32;

#[derive(Clone, Debug, Default)]
pub(crate) struct InputClock {
    /// When the present tick began, and how much longer than usual it is.
    now: f64,
    stretch: f64,
    /// Whether the owner times its ticks by this clock.
    is_followed: bool,
    /// When each of the latest inputs was made, by the remainder of its number.
    made_at: [f64; REMEMBERED],
    /// The latest input to be reported, and its arrival on the server's clock.
    reported: u32,
    arrived_at: f64,
    /// Arrivals on the server's clock, less the times of making on this one.
    lags: VecDeque<f64>,
    /// [`Self::lag_to_allow`], kept because the test bed's perfect link never changes it.
    allowance: f64,
    /// Input `n` is best made `n` ticks after this time.
    origin: Option<f64>,
}

impl InputClock {
    pub fn begin_tick(&mut self) {
        self.now += TICK_MS + std::mem::take(&mut self.stretch);
    }

    pub fn note_input(&mut self, number: u32) {
        self.made_at[number as usize % REMEMBERED] = self.now;
    }

    /// Takes the news that input `number` was `early` microseconds early for `tick`.
    pub fn note_report(&mut self, number: u32, early: u32, tick: Tick) {
        if early == 0 || number <= self.reported {
            return;
        }
        let ticked_at = tick.0 as f64 * TICK_MS;
        let arrived_at = ticked_at - f64::from(early) / 1000.0;
        let lag = arrived_at - self.made_at[number as usize % REMEMBERED];
        // After a freeze the two clocks differ by another amount, so the old lags mean nothing.
        if self.lags.iter().all(|&old| old > lag + TICK_MS / 2.0) {
            self.lags.clear();
        }
        if self.lags.is_empty() || arrived_at - self.arrived_at > TOGETHER_MS {
            let oldest = if self.lags.len() == WINDOW { self.lags.pop_front() } else { None };
            self.lags.push_back(lag);
            if oldest != Some(lag) {
                self.allowance = self.lag_to_allow();
            }
        }
        (self.reported, self.arrived_at) = (number, arrived_at);
        let allowed = self.allowance.max(lag) + SAFETY_MS;
        self.origin = Some(ticked_at - allowed - f64::from(number) * TICK_MS);
    }

    /// The longest recent lag, but for the one in twenty that a loss or a stall made far longer.
    fn lag_to_allow(&self) -> f64 {
        let mut lags = Vec::from(self.lags.clone());
        let (longer, &mut usual, _) =
            lags.select_nth_unstable_by(self.lags.len() / 20, |a, b| b.total_cmp(a));
        longer.iter().copied().filter(|&lag| lag < usual + TICK_MS / 2.0).fold(usual, f64::max)
    }

    /// How much too early input `number` would be if it were made at `time`. An input that is far too
    /// late for its tick aims for a later one.
    fn error(&self, number: u32, time: f64) -> f64 {
        let Some(origin) = self.origin else { return 0.0 };
        let error = origin + f64::from(number) * TICK_MS - time;
        error.max((error + TICK_MS / 2.0).rem_euclid(TICK_MS) - TICK_MS / 2.0)
    }

    /// Sets the length of the present tick, for a next tick that makes input `number`.
    pub fn stretch_for(&mut self, number: u32) -> Duration {
        self.is_followed = true;
        self.stretch = (GAIN * self.error(number, self.now + TICK_MS)).min(TICK_MS);
        Duration::from_secs_f64((TICK_MS + self.stretch) / 1000.0)
    }

    /// Whether to put input `number` off. An owner whose ticks are all alike can shift only by
    /// whole ones.
    pub fn is_a_tick_early(&self, number: u32) -> bool {
        !self.is_followed && self.error(number, self.now) >= TICK_MS
    }
}
