//! Helping others up: whose turn it is, whether it is safe, and covering whoever does it.

use super::footwork;
use crate::senses::patients::{self, RESCUE_PACE};
use crate::senses::{danger, nearest, ring, teammates};
use crate::turn::Turn;
use secondwind_client::rescue::{self, aid_for};
use secondwind_client::{Intent, Interaction};
use secondwind_protocol::hud::{Card, Pad};
use secondwind_protocol::{LifeState, Request, Ticks, WorkKind};

/// How long each nearer teammate is given to start a rescue before the next one sets off.
const HEAD_START_SECONDS: f64 = 5.0;
/// Below this share of full health, a bot heals itself even if part of the item is wasted.
const HURT: f32 = 0.6;
/// How near to a patient the others stay, to cover them and their rescuer.
const COVER_RANGE: f64 = 8.0;
/// In a revive this long, an enemy that only watches has time to arrive.
const LONG_REVIVE_SECONDS: f64 = 5.0;
/// A call at a pad is long, so it is begun only after this much quiet.
const QUIET_FOR_BEACON: Ticks = Ticks(80);
/// How long another may take to drag a patient to cover and revive them there.
const LONGEST_DRAG: Ticks = Ticks(400);
/// Help that is begun again within this time counts as one try.
const LONGEST_BREAK: Ticks = Ticks(30);

/// Helps the nearest patient, whatever the danger.
pub fn help_anyone(turn: &mut Turn) -> Option<Intent> {
    help(turn, |_, _, _| true)
}

/// Sends one rescuer rather than all, and only when the rescue is likely to be finished.
pub fn help_if_safe(turn: &mut Turn) -> Option<Intent> {
    help(turn, |turn, patient, interaction| {
        patient.state != LifeState::Dead
            && is_my_turn(turn, patient, interaction)
            && patients::is_worth_the_risk(turn.view, patient, interaction)
    })
}

/// The nearest free teammate goes. If they do not, the next nearest sets off after a delay.
fn is_my_turn(turn: &Turn, patient: &Card, interaction: &Interaction) -> bool {
    let aid = turn.view.players().flat_map(aid_for).map(|work| work.by);
    let busy: Vec<_> = aid.collect();
    // A bot does not leave a rescue to a person, who may not have noticed.
    let is_able = |card: &Card| {
        let is_in_melee =
            turn.view.entity(card.id).is_some_and(|mate| danger::is_in_melee(turn.view, mate.pos));
        !busy.contains(&card.id) && !turn.view.is_leader(card.id) && !is_in_melee
    };
    let ahead = teammates::count_nearer(turn.view, interaction.place, is_able);
    let Some(stun) = patient.stun else { return ahead == 0 };
    let waited = (stun.since + turn.style.skill.reaction()).until(turn.now);
    waited > Ticks::ZERO && waited.seconds() >= ahead as f64 * HEAD_START_SECONDS
}

/// Calls a dead teammate back, at the nearest pad that is safe, once the fighting has stopped.
pub fn call_back(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    let is_waiting = |card: &&Card| aid_for(card).next().is_none();
    let mut dead = view.teammates().filter(is_waiting);
    let offer = dead.find_map(|card| rescue::possible(view, card.id, WorkKind::Beacon))?;
    let is_usable = |pad: &&Pad| {
        pad.held_by.is_none() && ring::has_time_to_visit(turn.view, pad.at.feet(), RESCUE_PACE)
    };
    let pads = view.round()?.pads.iter().filter(is_usable).map(|pad| pad.at.feet());
    let pad = nearest(turn.pos, pads.filter(|&pad| danger::is_clear(turn.view, pad)), |&pad| pad)?;
    if teammates::count_nearer(turn.view, pad, |card| !view.is_leader(card.id)) > 0 {
        return turn.approach(pad, COVER_RANGE);
    }
    let interaction = Interaction::beside(view, pad, offer.request.clone());
    let is_quiet = danger::is_unhurt_for(view, QUIET_FOR_BEACON)
        && turn.memory.last_contact.is_none_or(|last| last + QUIET_FOR_BEACON <= turn.now);
    if is_quiet || !interaction.is_in_range(view) {
        turn.run(interaction)
    } else {
        Some(Intent::WAIT)
    }
}

/// Comes near enough to a patient to fight off their attackers.
pub fn close_on_patient(turn: &mut Turn) -> Option<Intent> {
    let place =
        turn.nearest_patient().filter(|place| place.distance(turn.pos) > 2.0 * COVER_RANGE)?;
    turn.approach(place, COVER_RANGE)
}

/// Goes on helping the present patient, or else takes the nearest who is not in good hands. Downed
/// patients come before the others, and those to whom the bot has found no way come last.
fn help(turn: &mut Turn, should_go: fn(&Turn, &Card, &Interaction) -> bool) -> Option<Intent> {
    let view = turn.view;
    let advice = view.offers().iter().filter(|offer| offer.advised && offer.target != turn.me.id);
    let patients: Vec<&Card> = advice.filter_map(|offer| view.card(offer.target)).collect();
    turn.memory.patients.retain(|&key, _| patients.iter().any(|card| (card.id, card.downs) == key));

    let mut choices = Vec::new();
    for patient in patients {
        let Some(interaction) = Interaction::helping(view, patient) else { continue };
        if is_in_good_hands(turn, patient) {
            continue;
        }
        if turn.held == Some(&interaction.request) {
            return Some(Intent::ask(interaction.request));
        }
        let has_hope = !turn.passes_over(patient) || interaction.is_in_range(view);
        if has_hope && should_go(turn, patient, &interaction) {
            let rank = (turn.note_on(patient).dead_ends, patient.state != LifeState::Downed);
            choices.push((rank, patient, interaction));
        }
    }
    let first_rank = choices.iter().map(|&(rank, ..)| rank).min()?;
    let best = choices.into_iter().filter(|&(rank, ..)| rank == first_rank);
    let (_, patient, interaction) = nearest(turn.pos, best, |(.., interaction)| interaction.place)?;
    let (intent, now) = (turn.run(interaction), turn.now);
    if intent.is_none() {
        turn.note_on(patient).note_dead_end(now);
    }
    intent
}

/// Whether someone else is helping a patient. A revive or a drag that has gone on for too long, by
/// being begun again and again, is no help. Treatments rightly come one after another.
fn is_in_good_hands(turn: &mut Turn, patient: &Card) -> bool {
    let (me, now) = (turn.me.id, turn.now);
    // Where helpers can share a revive, a bot that has joined one stays with it.
    if turn.status.work.is_some_and(|work| work.target == Some(patient.id))
        && turn.view.briefing().rules.revive.helpers > 1
    {
        return false;
    }
    aid_for(patient).filter(|work| work.by != me).any(|work| {
        let note = turn.note_on(patient);
        if note.help_lapses < now {
            note.help_due = work.ends.map_or(now + LONGEST_DRAG, |ends| ends + work.total);
        }
        note.help_lapses = now + LONGEST_BREAK;
        work.kind == WorkKind::Treat || now <= note.help_due
    })
}

/// Drags a downed teammate who is in range out of the enemy's sight, once for each down, unless
/// they can be revived quickly and safely where they lie.
pub fn drag_to_cover(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    if let Some(drag @ Request::Drag(_)) = turn.held {
        let cover = turn.cover()?;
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
        let first_time = turn.memory.dragged != Some((card.id, card.downs));
        (first_time && interaction.is_in_range(view)).then_some((card, interaction))
    })?;
    // A drag is of no use against a melee enemy, nor unless there is cover to go to.
    if danger::is_in_melee(turn.view, turn.pos) {
        return None;
    }
    let is_quick = view.briefing().rules.revive.channel_seconds < LONG_REVIVE_SECONDS;
    if is_quick && patients::is_worth_the_risk(turn.view, patient, &interaction) {
        return None;
    }
    turn.cover().filter(|&cover| ring::has_time_to_visit(turn.view, cover, RESCUE_PACE))?;
    let intent = turn.run(interaction)?;
    if intent.request.is_some() {
        turn.memory.dragged = Some((patient.id, patient.downs));
    }
    Some(intent)
}

/// Treats the bot's own wounds, unless someone else is.
pub fn patch_up(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    if aid_for(turn.me).any(|work| work.by != turn.me.id) {
        return None;
    }
    if rescue::vitals_of(turn.me).is_some() {
        return Some(Intent::ask(Interaction::helping(view, turn.me)?.request));
    }
    let offer = rescue::possible(view, turn.me.id, WorkKind::Treat)?;
    let heal = view.briefing().items.get(offer.item.as_ref()?)?.treatment.as_ref()?.heal;
    let full = view.briefing().rules.player.health;
    let is_worth_it = turn.status.health < HURT * full || turn.status.health + heal <= full;
    (is_worth_it && !danger::is_under_fire(view)).then(|| Intent::ask(offer.request.clone()))
}

/// Stays by a teammate who is being helped or is coming round, rather than leave them behind.
pub fn stand_by(turn: &mut Turn) -> Option<Intent> {
    footwork::stay_near(turn, turn.nearest_patient()?, COVER_RANGE)
}

/// Stands by. If an enemy can hit the patient, it goes right up to them to get that enemy in sight.
pub fn guard_patient(turn: &mut Turn) -> Option<Intent> {
    let place = turn.nearest_patient()?;
    let is_at_risk = danger::at(turn.view, place) > 0;
    footwork::stay_near(turn, place, if is_at_risk { 1.5 } else { COVER_RANGE })
}
