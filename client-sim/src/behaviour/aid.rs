//! Helping others up, and deciding whose turn it is to.

use super::{Turn, downed};
use crate::requests::Intent;
use crate::rescue::{self, Interaction, aid_for};
use crate::view::nearest;
use secondwind_protocol::hud::Card;
use secondwind_protocol::{LifeState, Request, WorkKind};

/// How long each nearer teammate is given to start a rescue before the next one sets off.
const HEAD_START_SECONDS: f64 = 8.0;
/// Below this share of full health, a bot uses a healing item on itself.
const HURT: f32 = 0.6;

pub(super) fn help_anyone(turn: &mut Turn) -> Option<Intent> {
    help(turn, |_, _, _| true)
}

/// Sends one rescuer rather than all: the nearest. If that one does not go, the next
/// sets off after a delay.
pub(super) fn help_in_turn(turn: &mut Turn) -> Option<Intent> {
    help(turn, |turn, patient, interaction| {
        let aid = turn.view.players().flat_map(aid_for).map(|work| work.by);
        let busy: Vec<_> = aid.collect();
        let ahead = turn.rank(interaction.place, |card| !busy.contains(&card.id));
        let waited = patient.stun.map_or(0.0, |stun| stun.since.until(turn.now).seconds());
        waited >= ahead as f64 * HEAD_START_SECONDS
    })
}

/// Goes on with the patient in hand, or else takes the nearest whom nobody is helping. The
/// downed come before the others.
fn help(turn: &mut Turn, is_my_turn: fn(&Turn, &Card, &Interaction) -> bool) -> Option<Intent> {
    let view = turn.view;
    let me = turn.me.id;
    let free = |card: &&Card| card.id != me && aid_for(card).all(|work| work.by == me);
    let advice = view.offers().iter().filter(|offer| offer.advised);
    let patients = advice.filter_map(|offer| view.players.get(&offer.target)).filter(free);
    let interactions = patients.filter_map(|card| Some((card, rescue::help(view, card)?)));
    let mut urgent = Vec::new();
    let mut others = Vec::new();
    for (patient, interaction) in interactions {
        if turn.held == Some(&interaction.request) {
            return turn.run(interaction);
        }
        if is_my_turn(turn, patient, &interaction) {
            let list = if patient.state == LifeState::Downed { &mut urgent } else { &mut others };
            list.push(interaction);
        }
    }
    let interactions = if urgent.is_empty() { others } else { urgent };
    turn.run(nearest(turn.pos, interactions, |interaction| interaction.place)?)
}

/// Pulls an exposed body that is at hand out of the enemy's sight, once for each down.
pub(super) fn drag_to_cover(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    if let Some(drag @ Request::Drag(_)) = turn.held {
        let cover = downed::cover(turn)?;
        let input = turn.approach(cover, 0.3)?.input?;
        return Some(Intent { input: Some(input), request: Some(drag.clone()) });
    }
    if turn.held.is_some() {
        return None;
    }
    let untended = |card: &&Card| card.state == LifeState::Downed && aid_for(card).next().is_none();
    let (patient, interaction) = view.teammates().filter(untended).find_map(|card| {
        let offer = rescue::possible(view, card.id, WorkKind::Drag)?;
        let interaction = Interaction::taking(view, offer)?;
        let first_time = turn.agent.dragged != Some((card.id, card.downs));
        (first_time && interaction.is_in_range(view)).then_some((card, interaction))
    })?;
    // A drag is of no use unless there is cover to go to.
    downed::cover(turn)?;
    let intent = turn.run(interaction)?;
    if intent.request.is_some() {
        turn.agent.dragged = Some((patient.id, patient.downs));
    }
    Some(intent)
}

/// Treats the bot's own wounds, unless someone else is.
pub(super) fn patch_up(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    if aid_for(turn.me).any(|work| work.by != turn.me.id) {
        return None;
    }
    if rescue::vitals_of(turn.me).is_some() {
        return Some(Intent::ask(rescue::help(view, turn.me)?.request));
    }
    let hurt = turn.status.health < HURT * view.briefing().rules.player.health;
    let offer = rescue::possible(view, turn.me.id, WorkKind::Treat).filter(|_| hurt)?;
    Some(Intent::ask(offer.request.clone()))
}

/// Stays by a teammate who is being treated or is coming round, rather than leave them behind.
pub(super) fn stand_by(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    let mending = |card: &&Card| {
        let body = rescue::vitals_of(card).filter(|_| card.state == LifeState::Downed);
        body.is_some_and(|body| body.dosed || body.blood_due > 0.0 || aid_for(card).count() > 0)
    };
    let places = view.teammates().filter(mending).filter_map(|card| rescue::place_of(view, card));
    turn.approach(nearest(turn.pos, places, |&place| place)?, 6.0)
}
