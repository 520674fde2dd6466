//! Helping others up: whose turn it is, whether it is safe, and covering whoever does it.

use super::{Behaviour, Turn, danger, downed, footwork};
use crate::requests::Intent;
use crate::rescue::{self, Interaction, aid_for};
use crate::view::nearest;
use secondwind_protocol::hud::{Card, Pad};
use secondwind_protocol::{DVec3, LifeState, Request, Ticks, WorkKind};

/// How long each nearer teammate is given to start a rescue before the next one sets off.
const HEAD_START_SECONDS: f64 = 5.0;
/// Below this share of full health, a bot heals itself even if part of the item is wasted.
const HURT: f32 = 0.6;
/// How near to a patient the others stay, to cover them and their rescuer.
const COVER_RANGE: f64 = 8.0;
/// A rescue is risked, whatever the danger, once the bleed-out has only this much to spare.
const LAST_CHANCE_SECONDS: f64 = 8.0;
/// With no bleed-out to force it, a rescue is risked after this long, or a bot could hide for ever.
const LONGEST_WAIT_SECONDS: f64 = 20.0;
/// In a revive this long, an enemy that only watches has time to arrive.
const LONG_REVIVE_SECONDS: f64 = 5.0;
/// A slow guess at how fast a rescuer gets somewhere, in blocks per second.
const PACE: f64 = 4.0;
/// A bot counts as under fire for this long after a hit, and starts nothing that one would interrupt.
const UNDER_FIRE: Ticks = Ticks(30);
/// A call at a pad is long, so it is begun only after this much quiet.
const QUIET_FOR_BEACON: Ticks = Ticks(80);

pub(super) fn help_anyone(turn: &mut Turn) -> Option<Intent> {
    help(turn, |_, _, _| true)
}

/// Sends one rescuer rather than all, and only when the rescue is likely to be finished.
pub(super) fn help_if_safe(turn: &mut Turn) -> Option<Intent> {
    help(turn, |turn, patient, interaction| {
        patient.state != LifeState::Dead
            && is_my_turn(turn, patient, interaction)
            && is_worth_the_risk(turn, patient, interaction)
    })
}

/// The nearest goes. If that one does not, the next sets off after a delay.
fn is_my_turn(turn: &Turn, patient: &Card, interaction: &Interaction) -> bool {
    let aid = turn.view.players().flat_map(aid_for).map(|work| work.by);
    let busy: Vec<_> = aid.collect();
    // A bot does not leave a rescue to a person, who may not have noticed.
    let is_able = |card: &Card| {
        let is_pressed =
            turn.view.entity(card.id).is_some_and(|mate| danger::is_at_blade(turn, mate.pos));
        !busy.contains(&card.id) && !turn.view.leaders.contains(&card.id) && !is_pressed
    };
    let ahead = turn.rank(interaction.place, is_able);
    let Some(stun) = patient.stun else { return ahead == 0 };
    let waited = (stun.since + turn.agent.skill.reaction()).until(turn.now);
    waited > Ticks::ZERO && waited.seconds() >= ahead as f64 * HEAD_START_SECONDS
}

fn is_worth_the_risk(turn: &Turn, patient: &Card, interaction: &Interaction) -> bool {
    let rules = &turn.view.briefing().rules;
    let way = (turn.pos.distance(interaction.place) - interaction.range).max(0.0);
    let spot = if way > 0.0 { interaction.place } else { turn.pos };
    if danger::is_far_outside_ring(turn, spot) || !danger::is_unhurt_for(turn, UNDER_FIRE) {
        return false;
    }
    let countdown = patient.mate.as_ref().and_then(|mate| mate.marker?.countdown);
    let left = countdown.map(|countdown| countdown.left_of_total(turn.now).0.seconds());
    let needed = way / PACE + rules.revive.channel_seconds;
    let waited = patient.stun.map_or(0.0, |stun| stun.since.until(turn.now).seconds());
    if left.map_or(waited > LONGEST_WAIT_SECONDS, |left| left < needed + LAST_CHANCE_SECONDS) {
        return true;
    }
    // A teammate who stands can draw the fire of one enemy.
    let covered = u32::from(turn.view.standing_teammates().next().is_some());
    danger::at(turn, spot) <= covered
}

/// Calls a dead teammate back, at the nearest pad that is safe, once the fighting has stopped.
pub(super) fn call_back(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    let is_waiting = |card: &&Card| aid_for(card).next().is_none();
    let mut dead = view.teammates().filter(is_waiting);
    let offer = dead.find_map(|card| rescue::possible(view, card.id, WorkKind::Beacon))?;
    let is_usable =
        |pad: &&Pad| pad.held_by.is_none() && danger::outlasts_ring(turn, pad.at.feet(), PACE);
    let pads = view.round()?.pads.iter().filter(is_usable).map(|pad| pad.at.feet());
    let pad = nearest(turn.pos, pads.filter(|&pad| danger::is_clear(turn, pad)), |&pad| pad)?;
    if turn.rank(pad, |card| !view.leaders.contains(&card.id)) > 0 {
        return turn.approach(pad, COVER_RANGE);
    }
    let interaction = Interaction::beside(view, pad, offer.request.clone());
    let is_quiet = danger::is_quiet_for(turn, QUIET_FOR_BEACON);
    if is_quiet || !interaction.is_in_range(view) {
        turn.run(interaction)
    } else {
        Some(Intent::WAIT)
    }
}

/// Where the nearest downed teammate is who is being helped, or could be.
pub(super) fn patient_place(turn: &Turn) -> Option<DVec3> {
    let view = turn.view;
    let has_hope = |card: &&Card| {
        let is_mending =
            rescue::vitals_of(card).is_some_and(|body| body.dosed || body.blood_due > 0.0);
        is_mending || aid_for(card).next().is_some() || rescue::help(view, card).is_some()
    };
    let downed = view.teammates().filter(|card| card.state == LifeState::Downed);
    let places = downed.filter(has_hope).filter_map(|card| rescue::place_of(view, card));
    nearest(turn.pos, places.filter(|&place| !danger::is_far_outside_ring(turn, place)), |&place| {
        place
    })
}

/// Comes near enough to a patient to fight off whatever is at them.
pub(super) fn close_on_patient(turn: &mut Turn) -> Option<Intent> {
    let place = patient_place(turn).filter(|place| place.distance(turn.pos) > 2.0 * COVER_RANGE)?;
    turn.approach(place, COVER_RANGE)
}

/// Goes on with the patient in hand, or else takes the nearest whom nobody is helping. The
/// downed come before the others.
fn help(turn: &mut Turn, should_go: fn(&Turn, &Card, &Interaction) -> bool) -> Option<Intent> {
    let view = turn.view;
    let me = turn.me.id;
    let free = |card: &&Card| card.id != me && aid_for(card).all(|work| work.by == me);
    let advice = view.offers().iter().filter(|offer| offer.advised);
    let patients = advice.filter_map(|offer| view.players.get(offer.target)).filter(free);
    let interactions = patients.filter_map(|card| Some((card, rescue::help(view, card)?)));
    let mut urgent = Vec::new();
    let mut others = Vec::new();
    for (patient, interaction) in interactions {
        if turn.held == Some(&interaction.request) {
            return Some(Intent::ask(interaction.request));
        }
        if should_go(turn, patient, &interaction) {
            let list = if patient.state == LifeState::Downed { &mut urgent } else { &mut others };
            list.push(interaction);
        }
    }
    let interactions = if urgent.is_empty() { others } else { urgent };
    turn.run(nearest(turn.pos, interactions, |interaction| interaction.place)?)
}

/// Pulls a body that is at hand out of the enemy's sight, once for each down, unless it can be got
/// up quickly and safely where it lies.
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
    // A drag is of no use against a blade, nor unless there is cover to go to.
    if danger::is_at_blade(turn, turn.pos) {
        return None;
    }
    let is_quick = view.briefing().rules.revive.channel_seconds < LONG_REVIVE_SECONDS;
    if is_quick && is_worth_the_risk(turn, patient, &interaction) {
        return None;
    }
    downed::cover(turn).filter(|&cover| danger::outlasts_ring(turn, cover, PACE))?;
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
    let offer = rescue::possible(view, turn.me.id, WorkKind::Treat)?;
    let heal = view.briefing().items.get(offer.item.as_ref()?)?.treatment.as_ref()?.heal;
    let full = view.briefing().rules.player.health;
    let is_worth_it = turn.status.health < HURT * full || turn.status.health + heal <= full;
    (is_worth_it && danger::is_unhurt_for(turn, UNDER_FIRE))
        .then(|| Intent::ask(offer.request.clone()))
}

/// Stays by a teammate who is being helped or is coming round, rather than leave them behind.
pub(super) fn stand_by(turn: &mut Turn) -> Option<Intent> {
    let place = patient_place(turn)?;
    // An enemy that can hit the patient and is out of this bot's sight has to be found.
    let is_at_risk = turn.agent.behaviour != Behaviour::Medic && danger::at(turn, place) > 0;
    footwork::stay_near(turn, place, if is_at_risk { 1.5 } else { COVER_RANGE })
}
