//! What a bot does while it is down.

use super::{Plan, Turn, fight, roam};
use crate::requests::Intent;
use crate::rescue;
use secondwind_protocol::hud::Revives;
use secondwind_protocol::path::Path;
use secondwind_protocol::{BlockPos, DVec3, LifeState, Ping, Request, Ticks, WorkKind, sight};

const CALL_EVERY: Ticks = Ticks(200);
/// How many cells are searched for cover: those within about eight blocks.
const COVER_BUDGET: usize = 200;
/// How long a choice of cover stands, though enemies move.
const COVER_STANDS: Ticks = Ticks(60);
/// With a teammate this near, crawling would only take the body out of their range.
const HELP_AT_HAND: f64 = 4.0;

/// Waits unless the bot is standing, so that the tactics after this one need not check.
pub(super) fn lie_still(turn: &mut Turn) -> Option<Intent> {
    (turn.me.state != LifeState::Alive).then_some(Intent::WAIT)
}

/// Spends a self-revive once a rescue looks unlikely.
pub(super) fn use_kit(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    let mate = turn.me.mate.as_ref()?;
    let marker = mate.marker?;
    let request = rescue::possible(view, turn.me.id, WorkKind::SelfRevive)?.request.clone();
    let alone = view.standing_teammates().next().is_none();
    let late = marker.countdown.is_none_or(|countdown| {
        let (left, total) = countdown.left_of_total(turn.now);
        left.0 < total.0 / 2
    });
    let last_chance = matches!(view.round()?.revives, Revives::Ending(_));
    let helped = mate.work.iter().any(|work| work.kind == WorkKind::Revive);
    let begun = turn.held == Some(&request);
    (begun || ((alone || late || last_chance) && !helped)).then(|| Intent::ask(request))
}

pub(super) fn call_for_help(turn: &mut Turn) -> Option<Intent> {
    if turn.me.state != LifeState::Downed || turn.now < turn.agent.next_call {
        return None;
    }
    turn.agent.next_call = turn.now + CALL_EVERY;
    Some(Intent::ask(Request::Ping(Ping::Help)))
}

/// Crawls into the ring, or else out of the enemy's sight.
pub(super) fn crawl_to_safety(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    if turn.me.state != LifeState::Downed || !view.can_move() {
        return None;
    }
    let mut bodies = view.standing_teammates().filter_map(|card| view.entity(card.id));
    let tended = !turn.me.mate.as_ref()?.work.is_empty();
    if tended || bodies.any(|body| body.pos.distance(turn.pos) < HELP_AT_HAND) {
        return None;
    }
    roam::flee_ring(turn).or_else(|| {
        let cover = cover(turn)?;
        turn.approach(cover, 0.3)
    })
}

/// The nearest place that no enemy can see, if there is one close by and the bot is exposed.
pub(super) fn cover(turn: &mut Turn) -> Option<DVec3> {
    if let Some(plan) = turn.agent.cover.filter(|plan| turn.now < plan.until) {
        return plan.choice;
    }
    let view = turn.view;
    let terrain = turn.view.terrain();
    let hidden = |cell: BlockPos| {
        !fight::enemies(view).any(|enemy| sight::sees(terrain, enemy.pos, cell.feet()))
    };
    let path = Path::find(terrain, turn.pos, turn.pos, COVER_BUDGET, hidden);
    let choice = path.remaining().next_back().filter(|_| path.is_complete()).map(BlockPos::feet);
    turn.agent.cover = Some(Plan { choice, until: turn.now + COVER_STANDS });
    choice
}
