//! Answering a teammate's pings: going where they mark, and attacking whom they mark.

use super::{Plan, Turn, aid, danger, fight, footwork};
use crate::requests::Intent;
use secondwind_protocol::{
    DVec3, EntityId, Event, LifeState, PingKind, Request, Stamped, Tick, Ticks,
};

/// How long a ping stands, unless another replaces it.
const ERRAND_TIME: Ticks = Ticks(300);
/// How near to a marked place a bot goes.
const THERE: f64 = 4.0;
/// A bot says no more than this often, however often it is pinged.
const REPLY_EVERY: Ticks = Ticks(60);

/// What a bot has made of the pings so far.
#[derive(Debug, Default)]
pub(super) struct Heard {
    latest: Tick,
    errand: Option<Plan<Errand>>,
    /// What it has yet to say, and when it may next.
    reply: Option<&'static str>,
    next_reply: Tick,
}

#[derive(Clone, Copy, Debug)]
enum Errand {
    Go(DVec3),
    Attack(EntityId),
}

impl Heard {
    /// What the bot has to say to its team, once.
    pub fn take_reply(&mut self) -> Option<Request> {
        self.reply.take().map(|reply| Request::SayToTeam(reply.into()))
    }

    pub fn has_errand(&self, now: Tick) -> bool {
        self.errand(now).is_some()
    }

    fn errand(&self, now: Tick) -> Option<Errand> {
        self.errand.filter(|plan| now < plan.until).map(|plan| plan.choice)
    }
}

/// Takes in the newest ping, if it has not already.
pub(super) fn listen(turn: &mut Turn) {
    let view = turn.view;
    let mut unheard = view.recent.iter().rev().take_while(|it| it.tick > turn.agent.pings.latest);
    let newest = unheard.find_map(|Stamped { tick, event }| {
        let Event::Pinged { player, kind, target, x, y, z } = event else { return None };
        let by = view.player(player).filter(|by| by.id != turn.me.id)?;
        // Downed bots call for help all the time, and need no answer.
        let is_routine = by.state != LifeState::Alive && !view.leaders.contains(&by.id);
        (!is_routine).then_some((*tick, by, *kind, target, DVec3::new(*x, *y, *z)))
    });
    // A call that was routine when it was made must not become an order once its caller is up.
    turn.agent.pings.latest = view.recent.back().map_or(Tick(0), |newest| newest.tick);
    let Some((tick, by, kind, target, place)) = newest else { return };

    let enemy = target.as_ref().and_then(|label| view.find(label));
    let (errand, reply) = match (kind, by.state, enemy) {
        (PingKind::Help, LifeState::Dead, _) => return,
        (PingKind::Help, LifeState::Downed, _) if aid::patient_place(turn).is_none() => {
            (None, "I can't get you up.")
        }
        (PingKind::Help, LifeState::Downed, _) if danger::at(turn, place) > 1 => {
            (None, "Hold on, clearing them first.")
        }
        (PingKind::Help, LifeState::Downed, _) => (None, "Coming for you."),
        (_, _, Some(enemy)) => (Some(Errand::Attack(enemy)), "On it."),
        _ => (Some(Errand::Go(place)), "On my way."),
    };
    let speaks = turn.me.state == LifeState::Alive
        && turn.agent.pings.next_reply <= turn.now
        && turn.rank(place, |card| card.id != by.id && !view.leaders.contains(&card.id)) == 0;
    let heard = &mut turn.agent.pings;
    heard.errand = errand.map(|choice| Plan { choice, until: tick + ERRAND_TIME });
    // The nearest bot answers for all of them.
    if speaks {
        heard.reply = Some(reply);
        heard.next_reply = turn.now + REPLY_EVERY;
    }
}

pub(super) fn marked_enemy(turn: &Turn) -> Option<EntityId> {
    match turn.agent.pings.errand(turn.now)? {
        Errand::Attack(enemy) => Some(enemy),
        Errand::Go(_) => None,
    }
}

pub(super) fn go_where_marked(turn: &mut Turn) -> Option<Intent> {
    match turn.agent.pings.errand(turn.now)? {
        Errand::Go(place) if place.distance(turn.pos) > 2.0 * THERE => turn.approach(place, THERE),
        _ => None,
    }
}

/// With nothing in sight to fight, it stays at a marked place, or goes after a marked enemy.
pub(super) fn hold_where_marked(turn: &mut Turn) -> Option<Intent> {
    match turn.agent.pings.errand(turn.now)? {
        Errand::Go(place) => footwork::stay_near(turn, place, THERE),
        Errand::Attack(enemy) => {
            let enemy = fight::enemies(turn.view).find(|seen| seen.id == enemy)?;
            fight::fight(turn, enemy)
        }
    }
}
