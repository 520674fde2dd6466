//! Tactics for a bot that is down.

use super::roam;
use crate::senses::teammates;
use crate::turn::Turn;
use secondwind_client::{Intent, rescue};
use secondwind_protocol::hud::Revives;
use secondwind_protocol::{LifeState, Ping, Request, Ticks, WorkKind};

const CALL_EVERY: Ticks = Ticks(200);
/// With a teammate this near, crawling would only take the body out of their range.
const HELP_NEARBY: f64 = 4.0;

/// Waits unless the bot is standing, so that the tactics after this one need not check.
pub fn lie_still(turn: &mut Turn) -> Option<Intent> {
    (turn.me.state != LifeState::Alive).then_some(Intent::WAIT)
}

/// Spends a self-revive once a rescue looks unlikely.
pub fn use_kit(turn: &mut Turn) -> Option<Intent> {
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

/// Pings the team at intervals.
pub fn call_for_help(turn: &mut Turn) -> Option<Intent> {
    if turn.me.state != LifeState::Downed || turn.now < turn.memory.next_call {
        return None;
    }
    turn.memory.next_call = turn.now + CALL_EVERY;
    Some(Intent::ask(Request::Ping(Ping::Help)))
}

/// Crawls into the ring, or else out of the enemy's sight.
pub fn crawl_to_safety(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    if turn.me.state != LifeState::Downed || !view.can_move() {
        return None;
    }
    let mut bodies = teammates::bodies(view);
    let tended = !turn.me.mate.as_ref()?.work.is_empty();
    if tended || bodies.any(|body| body.pos.distance(turn.pos) < HELP_NEARBY) {
        return None;
    }
    roam::flee_ring(turn).or_else(|| {
        let cover = turn.cover()?;
        turn.approach(cover, 0.3)
    })
}
