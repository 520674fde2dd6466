//! Where the ring that closes on a round is. `round/ring.rs` has what it does.
//!
//! It has no state of its own. The keys, the round's seed and its age say where it is.

use crate::config::WorldConfig;
use crate::scoreboard::Scoreboard;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind_protocol::Tick;
use secondwind_protocol::hud::{Circle, ClosingRing};

/// The phase that the ring is in, while a round that has one is being played.
pub(crate) fn current(
    scoreboard: &Scoreboard,
    config: &WorldConfig,
    now: Tick,
) -> Option<ClosingRing> {
    let rules = &config.rules.ring;
    let mut begins = scoreboard.running_since()?;
    let mut rng = Pcg32::seed_from_u64(scoreboard.seed(config));
    let centre = rules.centre.get().unwrap_or(&config.spawn).get();
    let mut from = Circle { x: centre.x, z: centre.z, radius: config.ring_radius() };
    let mut ring = None;
    for (phase, number) in rules.phases.iter().zip(1..) {
        let mut next = ClosingRing::default();
        next.phase = number;
        next.phases = rules.phases.len() as u32;
        next.from = from;
        next.to = drift(from, phase.radius.get(), rules.drift_percent.share(), &mut rng);
        next.closes = begins + phase.wait_seconds.ticks();
        next.closed = next.closes + phase.close_seconds.ticks();
        next.damage = phase.damage.get();
        ring = Some(next);
        if now <= next.closed {
            break;
        }
        (from, begins) = (next.to, next.closed);
    }
    ring
}

/// A circle that lies wholly inside `outer`, off its centre by up to `share` of the room there is.
fn drift(outer: Circle, radius: f64, share: f64, rng: &mut Pcg32) -> Circle {
    let most = (outer.radius - radius) * share;
    // The square root spreads the centres evenly over the area.
    let distance = most * rng.random::<f64>().sqrt();
    let (sin, cos) = libm::sincos(rng.random::<f64>() * std::f64::consts::TAU);
    Circle { x: outer.x + cos * distance, z: outer.z + sin * distance, radius }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::DVec3;

    #[test]
    fn each_circle_lies_inside_the_one_before() {
        let outer = Circle { x: 5.0, z: -9.0, radius: 40.0 };
        let mut rng = Pcg32::seed_from_u64(1);
        let depths: Vec<f64> = (0..200)
            .map(|_| drift(outer, 15.0, 1.0, &mut rng))
            .map(|inner| outer.depth(DVec3::new(inner.x, 0.0, inner.z)))
            .collect();
        assert!(depths.iter().all(|&depth| depth >= 15.0));
        assert!(depths.iter().any(|&depth| depth < 16.0), "the circles use the room they have");
    }
}
