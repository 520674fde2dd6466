//! How dangerous a place is, as far as the bot knows.

use super::{Turn, fight};
use crate::track::Seen;
use crate::view::View;
use secondwind_protocol::{DVec3, Ticks, sight};

/// An enemy that strikes gets this far in about the time that a revive takes.
const MELEE_RANGE: f64 = 9.0;
/// An enemy this near can come round any cover before a long action ends.
const CLEAR_RANGE: f64 = 28.0;
/// A bot goes no further than this out of the ring for a teammate.
const RING_REACH: f64 = 6.0;
/// How long a bot reckons to spend at a place that it goes to.
const STAY_SECONDS: f64 = 10.0;

/// How many enemies could hit someone at `place`. One that could strike them counts twice, and so
/// does a player, who would pick a rescuer out.
pub(super) fn at(turn: &Turn, place: DVec3) -> u32 {
    let threat = |enemy: &Seen| {
        let distance = enemy.pos.distance(place);
        match shot_range(turn.view, enemy) {
            Some(range) if distance <= range => {
                let weight = if turn.view.npc_kind(enemy).is_some() { 1 } else { 2 };
                weight * u32::from(sight::sees(turn.view.terrain(), enemy.pos, place))
            }
            None if distance <= MELEE_RANGE => 2,
            _ => 0,
        }
    };
    fight::enemies(turn.view).map(threat).sum()
}

pub(super) fn is_melee_near(turn: &Turn, place: DVec3) -> bool {
    melee_enemies(turn.view).any(|enemy| enemy.pos.distance(place) <= MELEE_RANGE)
}

/// The enemies that have nothing to shoot with.
pub(super) fn melee_enemies(view: &View) -> impl Iterator<Item = &Seen> {
    fight::enemies(view).filter(|enemy| shot_range(view, enemy).is_none())
}

/// Whether no enemy is known to be anywhere near `place`.
pub(super) fn is_clear(turn: &Turn, place: DVec3) -> bool {
    fight::enemies(turn.view).all(|enemy| enemy.pos.distance(place) > CLEAR_RANGE)
}

pub(super) fn is_far_outside_ring(turn: &Turn, place: DVec3) -> bool {
    turn.view.ring().is_some_and(|ring| ring.at(turn.now).depth(place) < -RING_REACH)
}

/// Whether the bot could get to `place` at `pace`, and stay a while, before the ring does.
pub(super) fn outlasts_ring(turn: &Turn, place: DVec3, pace: f64) -> bool {
    let done = turn.now + Ticks::from_seconds(turn.pos.distance(place) / pace + STAY_SECONDS);
    turn.view.ring().is_none_or(|ring| ring.at(done).depth(place) > 0.0)
}

fn shot_range(view: &View, enemy: &Seen) -> Option<f64> {
    let weapon = match view.npc_kind(enemy) {
        Some((_, kind)) => kind.weapon.as_ref(),
        None => view.held_item(enemy)?.1.weapon.as_ref(),
    };
    Some(weapon?.shot.as_ref()?.range)
}
