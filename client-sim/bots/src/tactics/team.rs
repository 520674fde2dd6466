//! Staying with a person who leads, and with each other.

use super::footwork;
use crate::senses::{nearest, teammates};
use crate::turn::Turn;
use secondwind_client::Intent;
use secondwind_protocol::BlockPos;
use secondwind_protocol::hud::Goal;

/// How near a bot stays to whoever it follows.
const BESIDE: f64 = 6.0;
/// From this far behind a leader, a bot runs to catch up, even from a fight.
const LEFT_BEHIND: f64 = 18.0;

/// Runs to a leader who is far ahead, unless a ping has sent the bot elsewhere.
pub fn catch_up(turn: &mut Turn) -> Option<Intent> {
    let has_errand = turn.memory.errand(turn.now).is_some();
    let place = teammates::leader(turn.view)
        .filter(|place| !has_errand && place.distance(turn.pos) > LEFT_BEHIND)?;
    let is_beside = |cell: BlockPos| cell.feet().distance(place) <= BESIDE;
    turn.memory.route.hurry(turn.view, place, is_beside).map(Intent::go)
}

/// Lets a leader set the pace. If they wait where everyone must gather, the bot goes there too.
pub fn stay_with_leader(turn: &mut Turn) -> Option<Intent> {
    let place = teammates::leader(turn.view)?;
    let goal = turn.view.round()?.objective.as_ref().map(|objective| objective.goal);
    if matches!(goal, Some(Goal::Reach(zone)) if zone.contains(BlockPos::of(place))) {
        return None;
    }
    footwork::stay_near(turn, place, BESIDE)
}

/// Under a ring there is nothing to gain by hunting alone, so a team of bots moves as one.
pub fn stay_together(turn: &mut Turn) -> Option<Intent> {
    turn.view.ring()?;
    footwork::stay_near(turn, teammates::first_of_team(turn.view)?, BESIDE)
}

/// Stays within a short run of the nearest teammate.
pub fn keep_up(turn: &mut Turn) -> Option<Intent> {
    let bodies = teammates::bodies(turn.view);
    turn.approach(nearest(turn.pos, bodies, |body| body.pos)?.pos, 12.0)
}
