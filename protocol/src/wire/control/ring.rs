//! The ring that closes on a round.

use crate::wire::value::Tick;
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// One phase of the closing ring. It stands at `from`, shrinks evenly to `to`, and stays there
/// until the next phase. Whoever is outside it is hurt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClosingRing {
    /// Which phase, from 1.
    pub phase: u32,
    /// The number of phases.
    pub phases: u32,
    /// The ring's circle until `closes`.
    pub from: Circle,
    /// The ring's circle from `closed` on.
    pub to: Circle,
    /// When the ring begins to shrink.
    pub closes: Tick,
    /// When the ring stops shrinking.
    pub closed: Tick,
    /// The damage each second to a player outside the ring.
    pub damage: f64,
}

/// A circle on the map, at every height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Circle {
    /// Its centre's x.
    pub x: f64,
    /// Its centre's z.
    pub z: f64,
    /// In blocks.
    pub radius: f64,
}

impl ClosingRing {
    /// The ring's circle on a tick of this phase.
    pub fn at(&self, now: Tick) -> Circle {
        if now >= self.closed {
            return self.to;
        }
        let whole = self.closes.until(self.closed).0.max(1);
        let share = f64::from(self.closes.until(now).0) / f64::from(whole);
        let along = |from: f64, to: f64| from + (to - from) * share;
        Circle {
            x: along(self.from.x, self.to.x),
            z: along(self.from.z, self.to.z),
            radius: along(self.from.radius, self.to.radius),
        }
    }
}

impl Circle {
    /// How far inside the circle a position is: 0 or less if it is outside.
    pub fn depth(&self, pos: DVec3) -> f64 {
        self.radius - DVec3::new(self.x, pos.y, self.z).distance(pos)
    }
}
