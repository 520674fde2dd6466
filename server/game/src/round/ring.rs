//! The ring that closes on a round, and hurts whoever is outside it.

use crate::body::Hit;
use crate::life::{Comeback, Player, Players, Playfield, cycle};
use crate::ring::current;
use crate::scoreboard::Scoreboard;
use crate::tick::Context;
use secondwind_protocol::hud::Circle;
use secondwind_protocol::{Cause, DeathReason, Event, TICKS_PER_SECOND, Tick};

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

/// The ring cannot hurt a down that has left the world with its owner, so a closed ring ends it.
pub(super) fn end_absent_downs(field: &mut Playfield, ctx: &mut Context) {
    if !field.scoreboard.is_sudden_death() {
        return;
    }
    let absent = field.players.downed().into_iter().filter(|player| !player.state().is_present());
    for id in absent.map(Player::id).collect::<Vec<_>>() {
        cycle::die(field, ctx, id, DeathReason::Disconnected, None);
    }
}
