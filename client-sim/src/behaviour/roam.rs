//! Where a bot goes when nothing is urgent.

use super::{Plan, Turn};
use crate::requests::Intent;
use crate::track::Seen;
use crate::view::nearest;
use rand::RngExt;
use secondwind_protocol::hud::Goal;
use secondwind_protocol::{BlockPos, DVec3, Ticks};

/// How far a bot goes out of its way for a stack on the ground.
const DETOUR: f64 = 14.0;
/// How near a bot comes to the objective's enemy before it looks for a way to hit it.
const CLOSE: f64 = 8.0;
/// How far from home a stroll ends, along each axis.
const STROLL: f64 = 16.0;

pub(super) fn gather(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    turn.agent.left_lying.retain(|&id| view.entity(id).is_some());
    let wanted = |seen: &&Seen| {
        // One kit is all that a player can use, and a teammate may have none.
        let spare = |item| view.self_revive() == Some(item);
        view.item_kind(seen).is_some_and(|(item, _)| !spare(item))
            && seen.pos.distance(turn.pos) < DETOUR
            && !turn.agent.left_lying.contains(&seen.id)
    };
    let stack = nearest(turn.pos, view.entities().filter(wanted), |seen| seen.pos)?;
    let intent = turn.approach(stack.pos, 1.0);
    if intent.as_ref().is_none_or(|intent| intent.input.is_none()) {
        turn.agent.left_lying.push(stack.id);
    }
    intent
}

pub(super) fn follow_objective(turn: &mut Turn) -> Option<Intent> {
    match turn.view.round()?.objective.as_ref()?.goal {
        Goal::Reach(zone) if !zone.contains(BlockPos::of(turn.pos)) => {
            let low = zone.min.feet();
            let high = zone.max.feet();
            let middle = low.midpoint(high).with_y(turn.pos.y.max(low.y).min(high.y));
            turn.agent.route.steer(turn.view, middle, |cell| zone.contains(cell)).map(Intent::go)
        }
        // An enemy that is close and still unseen is behind something, and has to be hunted. The
        // way round may lead off again, and must not bring the bot back here.
        Goal::Defeat(Some(near)) => {
            let near = near.feet();
            if near.distance(turn.pos) <= CLOSE {
                turn.agent.closed_in_on = Some(near);
            }
            let hunted = turn.agent.closed_in_on.is_some_and(|was| was.distance(near) <= CLOSE);
            if hunted && turn.view.entities().any(|seen| seen.pos.distance(near) <= CLOSE) {
                return None;
            }
            turn.approach(near, CLOSE).filter(|intent| intent.input.is_some())
        }
        _ => Some(Intent::WAIT),
    }
}

/// Stays within a short run of the nearest teammate.
pub(super) fn keep_up(turn: &mut Turn) -> Option<Intent> {
    let bodies = turn.view.standing_teammates().filter_map(|card| turn.view.entity(card.id));
    turn.approach(nearest(turn.pos, bodies, |body| body.pos)?.pos, 12.0)
}

/// Strolls about where it began or, where teams fight, about the spawn, so that they meet.
pub(super) fn wander(turn: &mut Turn) -> Option<Intent> {
    let briefing = turn.view.briefing();
    let agent = &mut *turn.agent;
    let home = if briefing.rules.combat.pvp {
        briefing.spawn
    } else {
        *agent.home.get_or_insert(turn.pos)
    };
    if agent.stroll.is_some_and(|plan| plan.until <= turn.now) {
        agent.stroll = None;
    }
    let plan = agent.stroll.get_or_insert_with(|| {
        let x = agent.rng.random_range(-STROLL..STROLL);
        let z = agent.rng.random_range(-STROLL..STROLL);
        let choice = DVec3::new(home.x + x, turn.pos.y, home.z + z);
        Plan { choice, until: turn.now + Ticks(agent.rng.random_range(60..160)) }
    });
    let goal = plan.choice;
    let there = |from: DVec3| (from - goal).with_y(0.0).length() < 2.0;
    if there(turn.pos) {
        return None;
    }
    agent.route.steer(turn.view, goal, |cell| there(cell.feet())).map(Intent::go)
}
