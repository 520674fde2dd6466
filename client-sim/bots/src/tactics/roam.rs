//! Where a bot goes when nothing is urgent.

use super::footwork;
use crate::senses::{nearest, ring};
use crate::turn::{Plan, Turn};
use rand::RngExt;
use secondwind_client::{Intent, Seen};
use secondwind_protocol::hud::{Circle, Goal};
use secondwind_protocol::{BlockPos, DVec3, Name, Ticks};

/// How far a bot goes out of its way for a stack on the ground.
const DETOUR: f64 = 14.0;
/// How near a bot comes to the objective's enemy before it looks for a way to hit it.
const CLOSE: f64 = 8.0;
/// How far from home a stroll ends, along each axis.
const STROLL: f64 = 16.0;
/// How long a bot with no enemy in sight keeps to the middle, and then to the far side.
const SEARCH_TICKS: u64 = 600;

/// How far inside the ring a bot keeps.
const RING_MARGIN: f64 = 3.0;
/// How early a bot sets off for the ring's next circle.
const RING_SPARE_SECONDS: f64 = 10.0;
/// A bot's speed, in blocks per second. It allows for detours and for fights on the way.
const SLOW_PACE: f64 = 3.0;

/// A self-revive kit is worth fetching even in a fight, since the downed can pick nothing up.
pub fn fetch_kit(turn: &mut Turn) -> Option<Intent> {
    let kit = turn.view.briefing().rules.self_revive.item.as_ref()?;
    if turn.status.self_revives == 0 || turn.view.carries(kit) {
        return None;
    }
    fetch(turn, |item| item == kit)
}

/// Picks up stacks that lie nearby.
pub fn gather(turn: &mut Turn) -> Option<Intent> {
    // One kit is all that a player can use, and a teammate may have none.
    let spare = turn.view.self_revive();
    fetch(turn, |item| Some(item) != spare)
}

fn fetch(turn: &mut Turn, is_wanted: impl Fn(&Name) -> bool) -> Option<Intent> {
    let view = turn.view;
    turn.memory.left_lying.retain(|&id| view.entity(id).is_some());
    let wanted = |seen: &&Seen| {
        view.item_kind(seen).is_some_and(|(item, _)| is_wanted(item))
            && seen.pos.distance(turn.pos) < DETOUR
            && !turn.memory.left_lying.contains(&seen.id)
            && ring::has_time_to_visit(turn.view, seen.pos, SLOW_PACE)
    };
    let stack = nearest(turn.pos, view.entities().filter(wanted), |seen| seen.pos)?;
    let intent = turn.approach(stack.pos, 1.0);
    if intent.as_ref().is_none_or(|intent| intent.input.is_none()) {
        turn.memory.left_lying.push(stack.id);
    }
    intent
}

/// Goes where the round's objective is, or waits there.
pub fn follow_objective(turn: &mut Turn) -> Option<Intent> {
    match turn.view.round()?.objective.as_ref()?.goal {
        Goal::Reach(zone) if !zone.contains(BlockPos::of(turn.pos)) => {
            let low = zone.min.feet();
            let high = zone.max.feet();
            let middle = low.midpoint(high).with_y(turn.pos.y.max(low.y).min(high.y));
            let input = turn.memory.route.steer(turn.view, middle, |cell| zone.contains(cell))?;
            Some(footwork::in_file(turn, input))
        }
        // An enemy that is close and still unseen is behind something, and has to be hunted. The
        // way round may lead off again, and must not bring the bot back here.
        Goal::Defeat(Some(near)) => {
            let near = near.feet();
            if near.distance(turn.pos) <= CLOSE {
                turn.memory.closed_in_on = Some(near);
            }
            let hunted = turn.memory.closed_in_on.is_some_and(|was| was.distance(near) <= CLOSE);
            if hunted && turn.view.entities().any(|seen| seen.pos.distance(near) <= CLOSE) {
                return None;
            }
            let input = turn.approach(near, CLOSE)?.input?;
            Some(footwork::in_file(turn, input))
        }
        Goal::Survive(_) => Some(footwork::spread_out(turn)),
        _ => Some(Intent::WAIT),
    }
}

/// Sets off for the ring's next circle in time to be there before the ring is.
pub fn flee_ring(turn: &mut Turn) -> Option<Intent> {
    let ring = turn.view.ring()?;
    let centre = DVec3::new(ring.to.x, turn.pos.y, ring.to.z);
    // The last circle may have no room at all, and then its middle is the best there is.
    let goal = Circle { radius: (ring.to.radius - RING_MARGIN).max(RING_MARGIN), ..ring.to };
    let way = -goal.depth(turn.pos);
    let is_late = turn.now.until(ring.closed).seconds() < way / SLOW_PACE + RING_SPARE_SECONDS;
    let is_at_edge = ring.at(turn.now).depth(turn.pos) < 2.0 * RING_MARGIN;
    if way <= 0.0 || !(is_late || is_at_edge) {
        return None;
    }
    let is_inside = |cell: BlockPos| goal.depth(cell.feet()) > 1.0;
    turn.memory.route.hurry(turn.view, centre, is_inside).map(Intent::go)
}

/// Strolls about where the bot began. Under a ring it keeps to the next circle. Where players fight
/// and there is no ring, it strolls about the spawn, so that the teams meet. By turns it searches
/// the side opposite its start, since walls hide an enemy who stays there.
pub fn wander(turn: &mut Turn) -> Option<Intent> {
    let briefing = turn.view.briefing();
    let memory = &mut *turn.memory;
    let ring = turn.view.ring().map(|ring| ring.to);
    let reach = ring.map_or(STROLL, |ring| (ring.radius / 2.0).clamp(1.0, STROLL));
    let home = if let Some(ring) = ring {
        let centre = DVec3::new(ring.x, turn.pos.y, ring.z);
        centre + (turn.pos - centre).clamp_length_max((ring.radius - 1.5 * STROLL).max(0.0))
    } else if briefing.rules.combat.pvp {
        let start = *memory.home.get_or_insert(turn.pos);
        let is_searching = turn.now.0 / SEARCH_TICKS % 2 == 1;
        if is_searching { 2.0 * briefing.spawn - start } else { briefing.spawn }
    } else {
        *memory.home.get_or_insert(turn.pos)
    };
    if memory.stroll.is_some_and(|plan| plan.until <= turn.now) {
        memory.stroll = None;
    }
    let plan = memory.stroll.get_or_insert_with(|| {
        let x = memory.rng.random_range(-reach..reach);
        let z = memory.rng.random_range(-reach..reach);
        let choice = DVec3::new(home.x + x, turn.pos.y, home.z + z);
        Plan { choice, until: turn.now + Ticks(memory.rng.random_range(60..160)) }
    });
    let goal = plan.choice;
    let there = |from: DVec3| (from - goal).with_y(0.0).length() < 2.0;
    if there(turn.pos) {
        return None;
    }
    memory.route.steer(turn.view, goal, |cell| there(cell.feet())).map(Intent::go)
}
