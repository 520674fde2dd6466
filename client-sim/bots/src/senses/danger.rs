//! How dangerous a place is, as far as the bot knows.

use super::{Turn, fight};
use crate::briefing::Weapon;
use crate::track::Seen;
use crate::view::View;
use secondwind_protocol::{DVec3, Ticks, sight};

/// An enemy that strikes gets this far in about the time that a revive takes.
const MELEE_RANGE: f64 = 9.0;
/// An enemy this near can come round any cover before a long action ends.
const CLEAR_RANGE: f64 = 28.0;
/// A bot goes no further than this out of the ring for a teammate.
const RING_REACH: f64 = 6.0;
/// The share of full health from which a hit is too hard to risk.
const HEAVY_HIT: f64 = 0.3;
/// How long a bot reckons to spend at a place that it goes to.
const STAY_SECONDS: f64 = 10.0;

/// How many enemies could hit someone at `place`. One that could strike them counts twice, unless a
/// teammate has drawn it off. So does one that hits hard, and a player, who would pick a rescuer out.
pub(super) fn at(turn: &Turn, place: DVec3) -> u32 {
    let full_health = f64::from(turn.view.briefing().rules.player.health);
    let threat = |enemy: &Seen| {
        let distance = enemy.pos.distance(place);
        match shot_range(turn.view, enemy) {
            Some(range) if distance <= range => {
                let is_light = |weapon: &Weapon| weapon.damage < HEAVY_HIT * full_health;
                let of_npc = turn.view.npc_kind(enemy).and_then(|(_, kind)| kind.weapon.as_ref());
                let weight = if of_npc.is_some_and(is_light) { 1 } else { 2 };
                weight * u32::from(sight::sees(turn.view.terrain(), enemy.pos, place))
            }
            None if distance <= MELEE_RANGE => {
                let is_drawn_off = distance > MELEE_RANGE / 2.0 && !is_after_me(turn, enemy);
                if is_drawn_off { 1 } else { 2 }
            }
            _ => 0,
        }
    };
    fight::enemies(turn.view).map(threat).sum()
}

/// Whether nobody has hit the bot for `time`. Hazards and the ring do not count.
pub(super) fn is_unhurt_for(turn: &Turn, time: Ticks) -> bool {
    turn.view.hurts.back().is_none_or(|hurt| hurt.tick + time <= turn.now)
}

/// Whether the bot has neither been hit nor had an enemy in its sights for `time`.
pub(super) fn is_quiet_for(turn: &Turn, time: Ticks) -> bool {
    is_unhurt_for(turn, time) && turn.agent.last_contact.is_none_or(|last| last + time <= turn.now)
}

/// Whether an enemy that strikes is a step or two from `place`.
pub(super) fn is_at_blade(turn: &Turn, place: DVec3) -> bool {
    melee_enemies(turn.view).any(|enemy| enemy.pos.distance(place) <= MELEE_RANGE / 2.0)
}

/// Whether an enemy that strikes is near, and after this bot.
pub(super) fn is_chased(turn: &Turn) -> bool {
    melee_enemies(turn.view)
        .any(|enemy| enemy.pos.distance(turn.pos) <= MELEE_RANGE && is_after_me(turn, enemy))
}

/// Nobody is told an enemy's target, so it is taken to be whoever is nearest.
fn is_after_me(turn: &Turn, enemy: &Seen) -> bool {
    turn.rank(enemy.pos, |_| true) == 0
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
