//! Game time.

use serde::{Deserialize, Serialize};
use std::{ops::Add, time::Duration};

/// How often the game advances.
pub const TICKS_PER_SECOND: u32 = 20;

/// The real time between two ticks.
pub const TICK: Duration = Duration::from_millis(1000 / TICKS_PER_SECOND as u64);

/// A moment of game time: how many ticks the world has run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tick(pub u64);

/// A length of game time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Ticks(pub u32);

impl Tick {
    /// The time from here to `later`, or zero if that has passed.
    pub fn until(self, later: Tick) -> Ticks {
        Ticks(later.0.saturating_sub(self.0).try_into().unwrap_or(u32::MAX))
    }
}

impl Add<Ticks> for Tick {
    type Output = Tick;

    fn add(self, span: Ticks) -> Tick {
        Tick(self.0.saturating_add(span.0.into()))
    }
}

impl Ticks {
    /// No time at all.
    pub const ZERO: Ticks = Ticks(0);

    /// The nearest whole number of ticks.
    pub fn from_seconds(seconds: f64) -> Ticks {
        Ticks((seconds * f64::from(TICKS_PER_SECOND)).round() as u32)
    }

    /// The same length in seconds.
    pub fn seconds(self) -> f64 {
        f64::from(self.0) / f64::from(TICKS_PER_SECOND)
    }

    /// This length times `factor`, to the nearest tick.
    pub fn scaled(self, factor: f64) -> Ticks {
        Ticks((f64::from(self.0) * factor).round() as u32)
    }
}
