//! Answering a teammate's pings: going where they mark, and attacking whom they mark.

use super::{fight, footwork};
use crate::senses::{danger, enemies, teammates};
use crate::turn::{Errand, Plan, Turn};
use secondwind_client::Intent;
use secondwind_protocol::{DVec3, Event, LifeState, PingKind, Stamped, Tick, Ticks};

/// How long a ping stands, unless another replaces it.
const ERRAND_TIME: Ticks = Ticks(300);
/// How near to a marked place a bot goes.
const ARRIVED: f64 = 4.0;
/// A bot says no more than this often, however often it is pinged.
const REPLY_EVERY: Ticks = Ticks(60);

/// Turns the newest unread ping into an errand and a reply.
pub fn listen(turn: &mut Turn) {
    let view = turn.view;
    let mut unheard =
        view.recent_events().rev().take_while(|event| event.tick > turn.memory.pings.read_until);
    let newest = unheard.find_map(|Stamped { tick, event }| {
        let Event::Pinged { player, kind, target, x, y, z } = event else { return None };
        let by = view.player(player).filter(|by| by.id != turn.me.id)?;
        // Downed bots call for help all the time, and need no answer.
        let is_routine = by.state != LifeState::Alive && !view.is_leader(by.id);
        (!is_routine).then_some((*tick, by, *kind, target, DVec3::new(*x, *y, *z)))
    });
    // A call that was routine when it was made must not become an order once its caller is up.
    turn.memory.pings.read_until =
        view.recent_events().next_back().map_or(Tick(0), |newest| newest.tick);
    let Some((tick, by, kind, target, place)) = newest else { return };

    let enemy = target.as_ref().and_then(|label| view.find(label));
    let (errand, reply) = match (kind, by.state, enemy) {
        (PingKind::Help, LifeState::Dead, _) => return,
        (PingKind::Help, LifeState::Downed, _) if turn.nearest_patient().is_none() => {
            (None, "I can't get you up.")
        }
        (PingKind::Help, LifeState::Downed, _) if danger::at(turn.view, place) > 1 => {
            (None, "Hold on, clearing them first.")
        }
        (PingKind::Help, LifeState::Downed, _) => (None, "Coming for you."),
        (_, _, Some(enemy)) => (Some(Errand::Attack(enemy)), "On it."),
        _ => (Some(Errand::Go(place)), "On my way."),
    };
    let speaks = turn.me.state == LifeState::Alive
        && turn.memory.pings.next_reply <= turn.now
        && teammates::count_nearer(turn.view, place, |card| {
            card.id != by.id && !view.is_leader(card.id)
        }) == 0;
    let pings = &mut turn.memory.pings;
    pings.errand = errand.map(|choice| Plan { choice, until: tick + ERRAND_TIME });
    // The nearest bot answers for the whole team.
    if speaks {
        pings.reply = Some(reply);
        pings.next_reply = turn.now + REPLY_EVERY;
    }
}

/// Goes to a marked place that is not near.
pub fn go_where_marked(turn: &mut Turn) -> Option<Intent> {
    match turn.memory.errand(turn.now)? {
        Errand::Go(place) if place.distance(turn.pos) > 2.0 * ARRIVED => {
            turn.approach(place, ARRIVED)
        }
        _ => None,
    }
}

/// With nothing in sight to fight, stays at a marked place, or goes after a marked enemy.
pub fn hold_where_marked(turn: &mut Turn) -> Option<Intent> {
    match turn.memory.errand(turn.now)? {
        Errand::Go(place) => footwork::stay_near(turn, place, ARRIVED),
        Errand::Attack(enemy) => {
            let enemy = enemies::all(turn.view).find(|seen| seen.id == enemy)?;
            fight::fight(turn, enemy)
        }
    }
}
