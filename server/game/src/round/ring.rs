//! The ring that closes on a round, and hurts whoever is outside it.
//!
//! The keys, the round's seed and its age say where it is.

use crate::body::Hit;
use crate::config::WorldConfig;
use crate::life::{Comeback, Player, Players, Playfield, cycle};
use crate::scoreboard::Scoreboard;
use crate::tick::Context;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind_protocol::hud::{Circle, ClosingRing};
use secondwind_protocol::{Cause, Event, TICKS_PER_SECOND, Tick};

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

/// Announces the ring as it begins to shrink. Returns the hits that it deals on this tick.
pub(crate) fn close(players: &Players, scoreboard: &Scoreboard, ctx: &mut Context) -> Vec<Hit> {
    let ring = current(scoreboard, ctx.config, ctx.now);
    let (Some(ring), Some(since)) = (ring, scoreboard.running_since()) else { return Vec::new() };
    // A phase with no wait is first seen on the tick after it began to shrink.
    let before = Tick(ctx.now.0 - 1);
    let was_shrinking = current(scoreboard, ctx.config, before)
        .is_some_and(|last| last.phase == ring.phase && since < before && last.closes <= before);
    if since < ctx.now && ring.closes <= ctx.now && !was_shrinking {
        let Circle { x, z, radius } = ring.to;
        ctx.announce(Event::RingClosing { phase: ring.phase, x, z, radius });
    }
    if since == ctx.now || !since.until(ctx.now).0.is_multiple_of(TICKS_PER_SECOND) {
        return Vec::new();
    }
    let circle = ring.at(ctx.now);
    // A duel is fought off the field, and someone in limbo is where their grave is.
    let is_on_field = |player: &&Player| player.state().stands() || player.state().down().is_some();
    players
        .present()
        .filter(is_on_field)
        .filter(|player| circle.depth(player.rescue_point()) <= 0.0)
        .map(|player| Hit::from_hazard(player.id().into(), Cause::Ring, ring.damage))
        .collect()
}

/// Once the ring has closed to nothing, revives stop and nobody comes back. Otherwise players who
/// revive each other, or respawn in turn, could outlast it for ever.
pub(super) fn enforce_sudden_death(field: &mut Playfield, ctx: &mut Context) {
    let ring = current(&field.scoreboard, ctx.config, ctx.now);
    let has_closed = ring.is_some_and(|ring| ring.at(ctx.now).radius <= 0.0 && ring.damage > 0.0);
    if has_closed && !field.scoreboard.is_sudden_death() {
        let members = field.players.admitted_in(|_| true);
        for id in members.into_iter().map(Player::id).collect::<Vec<_>>() {
            cycle::reschedule(field, ctx, id, Comeback::Never);
        }
    }
    field.scoreboard.set_sudden_death(has_closed);
    if has_closed {
        field.scoreboard.set_revives(ctx, false);
    }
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
