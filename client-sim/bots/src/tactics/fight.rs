//! Choosing an enemy, closing in, and attacking.

use super::{Turn, aid, danger, footwork, pings, weapons};
use crate::briefing::Weapon;
use crate::requests::Intent;
use crate::rescue::{self, Interaction};
use crate::track::Seen;
use crate::view::{View, nearest};
use rand::RngExt;
use secondwind_protocol::hud::Stack;
use secondwind_protocol::movement::{self, Input, MIDDLE};
use secondwind_protocol::{DVec3, EntityId, LifeState, Request, Ticks, WorkKind, sight};

/// An enemy in sight this near is charged, even with no weapon that reaches it.
const CHARGE_RANGE: f64 = 12.0;

/// The chance of attacking on each tick that it could, so that no two fights go alike.
const ATTACK_CHANCE: f64 = 0.3;
/// An enemy that has been out of sight for this long has to be reacted to again.
const FORGET_AFTER: Ticks = Ticks(20);

/// The request that attacks `target` with whatever is in hand, leading a target that moves.
pub(crate) fn attack(view: &View, target: EntityId) -> Request {
    match (view.weapon().and_then(|weapon| weapon.shot.as_ref()), view.entity(target)) {
        (Some(shot), Some(seen)) => {
            let flight = view.position().distance(seen.pos) / shot.speed.max(1.0);
            Request::Shoot(seen.pos + MIDDLE + seen.velocity.with_y(0.0) * flight)
        }
        _ => Request::Strike(target),
    }
}

/// Hostile NPCs and standing enemy players, whether or not a wall hides them.
pub(super) fn enemies(view: &View) -> impl Iterator<Item = &Seen> {
    let hostile = |seen: &Seen| view.npc_kind(seen).is_some_and(|(_, kind)| kind.is_hostile());
    view.entities().filter(move |seen| hostile(seen) || rival(view, seen) == Some(LifeState::Alive))
}

/// The state of a player who may be attacked.
fn rival(view: &View, seen: &Seen) -> Option<LifeState> {
    let card = view.players.get(seen.id).filter(|_| view.briefing().rules.combat.pvp)?;
    (card.team != view.me()?.team).then_some(card.state)
}

/// The enemy to attack, among those in sight and near enough.
fn target<'a>(turn: &Turn<'a>) -> Option<&'a Seen> {
    *turn
        .target
        .get_or_init(|| first_in_sight(turn, weapons::longest_reach(turn).max(CHARGE_RANGE)))
}

/// A marked enemy comes first, and then whichever is nearest to the bot or to a downed teammate.
fn first_in_sight<'a>(turn: &Turn<'a>, range: f64) -> Option<&'a Seen> {
    let patient = aid::patient_place(turn).unwrap_or(turn.pos);
    let urgency = |seen: &Seen| {
        let is_marked = pings::marked_enemy(turn) == Some(seen.id);
        // Changing targets costs a reaction, so the present one is kept unless another is much nearer.
        let is_kept = turn.agent.aiming.is_some_and(|(id, _)| id == seen.id);
        let distance = seen.pos.distance(turn.pos).min(seen.pos.distance(patient));
        distance
            * if is_marked {
                0.2
            } else if is_kept {
                0.6
            } else {
                1.0
            }
    };
    // A line of sight costs far more than a distance, so the most urgent are looked at first.
    let in_range = enemies(turn.view).filter(|seen| seen.pos.distance(turn.pos) <= range);
    let mut in_range: Vec<_> = in_range.map(|seen| (urgency(seen), seen)).collect();
    in_range.sort_by(|a, b| a.0.total_cmp(&b.0));
    in_range.into_iter().map(|(_, seen)| seen).find(|seen| turn.view.sees(seen.pos))
}

pub(super) fn duel(turn: &mut Turn) -> Option<Intent> {
    let opponent = turn.view.entity(turn.me.duel?)?;
    fight(turn, opponent)
}

pub(super) fn last_stand(turn: &mut Turn) -> Option<Intent> {
    let allowed = turn.me.state == LifeState::Downed && turn.view.briefing().rules.down.last_stand;
    let (_, sidearm) = weapons::usable(turn).next().filter(|_| allowed)?;
    let target = first_in_sight(turn, weapons::reach(turn, Some(sidearm)))?;
    fight(turn, target)
}

/// Any hit cancels a finisher, so one that is winding up comes before every other enemy.
pub(super) fn break_finisher(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    let work = view.teammates().flat_map(|card| &card.mate).flat_map(|mate| &mate.work);
    let finishers = work.filter(|work| work.kind == WorkKind::Finish);
    let target =
        nearest(turn.pos, finishers.filter_map(|work| view.entity(work.by)), |seen| seen.pos)?;
    fight(turn, target)
}

pub(super) fn engage(turn: &mut Turn) -> Option<Intent> {
    let target = target(turn)?;
    fight(turn, target)
}

pub(super) fn hunt(turn: &mut Turn) -> Option<Intent> {
    let target = nearest(turn.pos, enemies(turn.view), |seen| seen.pos)?;
    fight(turn, target)
}

/// The nearest of a team executes once that is safe, and the others cover.
pub(super) fn execute(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    let downed = view.entities().filter(|seen| rival(view, seen) == Some(LifeState::Downed));
    let victim = nearest(turn.pos, downed, |seen| seen.pos)?;
    let offer = rescue::possible(view, victim.id, WorkKind::Finish)?;
    let interaction = Interaction::taking(view, offer)?;
    let is_nearest = turn.rank(victim.pos, |_| true) == 0;
    let mine = turn.held == Some(&interaction.request)
        || (is_nearest && danger::at(turn, victim.pos) == 0);
    if mine { turn.run(interaction) } else { None }
}

/// The request that attacks the bot's target from where it is, if it has one within reach.
pub(super) fn fire_at_will(turn: &mut Turn) -> Option<Request> {
    let target = target(turn)?;
    let best = weapons::best_for(turn, target);
    let range = weapons::reach(turn, best.map(|(_, weapon)| weapon));
    if turn.pos.distance(target.pos) > range {
        return None;
    }
    take_up(best).or_else(|| fire(turn, target, best.is_some()))
}

/// Takes up the best weapon for `target`, gets within its reach, and attacks when it is ready.
pub(super) fn fight(turn: &mut Turn, target: &Seen) -> Option<Intent> {
    let view = turn.view;
    let best = weapons::best_for(turn, target);
    if let Some(request) = take_up(best) {
        return Some(Intent::ask(request));
    }
    let range = weapons::reach(turn, best.map(|(_, weapon)| weapon));
    let can_hit = |from: DVec3| {
        from.distance(target.pos) <= range && sight::sees(view.terrain(), from, target.pos)
    };
    // The bot's own target was chosen for being in sight, so that line need not be followed again.
    let is_own_target = turn.target.get().copied().flatten().is_some_and(|own| own.id == target.id);
    let is_in_reach =
        if is_own_target { turn.pos.distance(target.pos) <= range } else { can_hit(turn.pos) };
    if !is_in_reach {
        return turn
            .agent
            .route
            .steer(view, target.pos, |cell| can_hit(cell.feet()))
            .map(Intent::go);
    }
    let request = fire(turn, target, best.is_some());
    let step =
        if footwork::is_nimble(turn) { footwork::in_a_fight(turn, target, can_hit) } else { None };
    let facing = movement::facing_of(target.pos - turn.pos);
    Some(Intent { input: Some(Input { facing, ..step.unwrap_or_default() }), request })
}

fn take_up(weapon: Option<(&Stack, &Weapon)>) -> Option<Request> {
    let (stack, _) = weapon.filter(|(stack, _)| !stack.equipped)?;
    Some(Request::Equip(stack.item.clone()))
}

/// An attack on `target`, once the bot has had time to react to it and its weapon is ready.
fn fire(turn: &mut Turn, target: &Seen, is_armed: bool) -> Option<Request> {
    let agent = &mut *turn.agent;
    let lost_contact = agent.last_contact.is_none_or(|last| last + FORGET_AFTER < turn.now);
    let kept = agent.aiming.filter(|&(id, _)| id == target.id && !lost_contact);
    let (_, since) = *agent.aiming.insert(kept.unwrap_or((target.id, turn.now)));
    agent.last_contact = Some(turn.now);
    // A request made now is carried out on the next tick at the earliest.
    let is_ready = turn.now.until(turn.status.attack_ready).0 <= 1;
    if turn.now < since + agent.skill.reaction()
        || !is_ready
        || !agent.rng.random_bool(ATTACK_CHANCE)
    {
        return None;
    }
    Some(match is_armed.then(|| attack(turn.view, target.id)) {
        Some(Request::Shoot(mark)) => {
            let stray =
                DVec3::from_array(std::array::from_fn(|_| agent.rng.random_range(-1.0..1.0)));
            Request::Shoot(mark + stray * agent.skill.stray() * turn.pos.distance(mark))
        }
        _ => Request::Strike(target.id),
    })
}
