//! Staying with a person who leads, and with each other.

use super::{Turn, footwork};
use crate::requests::Intent;
use crate::view::nearest;
use secondwind_protocol::hud::Goal;
use secondwind_protocol::{BlockPos, DVec3, LifeState};

/// How near a bot stays to whoever it follows.
const BESIDE: f64 = 6.0;
/// From this far behind it runs to them, even from a fight.
const LEFT_BEHIND: f64 = 18.0;

/// Where the teammate is whom the bot stays with: a leader, or else the team's first bot.
pub(super) fn anchor(turn: &Turn) -> Option<DVec3> {
    leader(turn).or_else(|| first_of_team(turn))
}

/// Where the nearest standing leader is.
fn leader(turn: &Turn) -> Option<DVec3> {
    let view = turn.view;
    let standing = view.leaders().filter(|card| card.online && card.state == LifeState::Alive);
    let places = standing.filter_map(|card| view.teammate_body(card.id)).map(|(pos, _)| pos);
    nearest(turn.pos, places, |&place| place)
}

/// Where the standing teammate with the lowest id is, if that is lower than the bot's. So every
/// bot picks the same one, who follows nobody.
fn first_of_team(turn: &Turn) -> Option<DVec3> {
    let first = turn.view.standing_teammates().next().filter(|card| card.id < turn.me.id)?;
    turn.view.teammate_body(first.id).map(|(pos, _)| pos)
}

pub(super) fn catch_up(turn: &mut Turn) -> Option<Intent> {
    let is_sent = turn.agent.pings.has_errand(turn.now);
    let place = leader(turn).filter(|place| !is_sent && place.distance(turn.pos) > LEFT_BEHIND)?;
    let is_beside = |cell: BlockPos| cell.feet().distance(place) <= BESIDE;
    turn.agent.route.hurry(turn.view, place, is_beside).map(Intent::go)
}

/// Lets a leader set the pace. If they wait where everyone must gather, the bot goes there too.
pub(super) fn stay_with_leader(turn: &mut Turn) -> Option<Intent> {
    let place = leader(turn)?;
    let goal = turn.view.round()?.objective.as_ref().map(|objective| objective.goal);
    if matches!(goal, Some(Goal::Reach(zone)) if zone.contains(BlockPos::of(place))) {
        return None;
    }
    footwork::stay_near(turn, place, BESIDE)
}

/// Under a ring there is nothing to gain by hunting alone, so a team of bots moves as one.
pub(super) fn stay_together(turn: &mut Turn) -> Option<Intent> {
    turn.view.ring()?;
    footwork::stay_near(turn, first_of_team(turn)?, BESIDE)
}

/// Stays within a short run of the nearest teammate.
pub(super) fn keep_up(turn: &mut Turn) -> Option<Intent> {
    let bodies = turn.view.standing_teammates().filter_map(|card| turn.view.entity(card.id));
    turn.approach(nearest(turn.pos, bodies, |body| body.pos)?.pos, 12.0)
}
