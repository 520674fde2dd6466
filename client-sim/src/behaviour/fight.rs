//! Choosing an enemy and a weapon, and closing in.

use super::Turn;
use crate::briefing::Weapon;
use crate::requests::Intent;
use crate::rescue::{self, Interaction};
use crate::track::Seen;
use crate::view::{View, nearest};
use rand::RngExt;
use secondwind_protocol::hud::Stack;
use secondwind_protocol::movement::{self, Input, MIDDLE};
use secondwind_protocol::{DVec3, EntityId, LifeState, Request, WorkKind, sight};

/// An enemy in sight this near is charged, even with no weapon that reaches it.
const CHARGE_RANGE: f64 = 12.0;
/// The share of a weapon's range that is used, since the target may move.
const RANGE_SHARE: f64 = 0.85;
/// How far a shot may stray from its mark along each axis, for each block of distance.
const AIM_SPREAD: f64 = 0.025;

/// The chance of attacking on each tick that it could, so that no two fights go alike.
const ATTACK_CHANCE: f64 = 0.3;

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
    let card = view.players.get(&seen.id).filter(|_| view.briefing().rules.combat.pvp)?;
    (card.team != view.me()?.team).then_some(card.state)
}

fn nearest_in_sight<'a>(turn: &Turn<'a>, range: f64) -> Option<&'a Seen> {
    // A line of sight costs far more than a distance, so the nearest are looked at first.
    let distances = enemies(turn.view).map(|seen| (seen.pos.distance(turn.pos), seen));
    let mut in_range: Vec<_> = distances.filter(|&(distance, _)| distance <= range).collect();
    in_range.sort_by(|a, b| a.0.total_cmp(&b.0));
    in_range.into_iter().map(|(_, seen)| seen).find(|seen| turn.view.sees(seen.pos))
}

pub(super) fn duel(turn: &mut Turn) -> Option<Intent> {
    let opponent = turn.view.entity(turn.me.duel?)?;
    fight(turn, opponent)
}

pub(super) fn last_stand(turn: &mut Turn) -> Option<Intent> {
    let allowed = turn.me.state == LifeState::Downed && turn.view.briefing().rules.down.last_stand;
    let (_, sidearm) = weapons(turn).next().filter(|_| allowed)?;
    let target = nearest_in_sight(turn, reach(turn, Some(sidearm)))?;
    fight(turn, target)
}

pub(super) fn wear_armour(turn: &mut Turn) -> Option<Intent> {
    let armour =
        || turn.view.usable().filter_map(|(stack, item)| Some((stack, item.armour.as_ref()?)));
    let bare = |slot: &str| !armour().any(|(stack, worn)| stack.equipped && worn.slot == slot);
    let (stack, _) = armour().find(|(_, piece)| bare(&piece.slot))?;
    Some(Intent::ask(Request::Equip(stack.item.clone())))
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

/// Fights back while under fire, because a rescue that keeps being interrupted helps nobody.
pub(super) fn defend(turn: &mut Turn) -> Option<Intent> {
    if turn.now < turn.agent.hurt_until { engage(turn) } else { None }
}

pub(super) fn engage(turn: &mut Turn) -> Option<Intent> {
    let target = nearest_in_sight(turn, longest_reach(turn).max(CHARGE_RANGE))?;
    fight(turn, target)
}

pub(super) fn hunt(turn: &mut Turn) -> Option<Intent> {
    let target = nearest(turn.pos, enemies(turn.view), |seen| seen.pos)?;
    fight(turn, target)
}

/// The nearest of a team executes, and the others cover.
pub(super) fn execute(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    let downed = view.entities().filter(|seen| rival(view, seen) == Some(LifeState::Downed));
    let victim = nearest(turn.pos, downed, |seen| seen.pos)?;
    let offer = rescue::possible(view, victim.id, WorkKind::Finish)?;
    let interaction = Interaction::taking(view, offer)?;
    let mine = turn.held == Some(&interaction.request) || turn.rank(victim.pos, |_| true) == 0;
    if mine { turn.run(interaction) } else { None }
}

/// Takes up the best weapon for `target`, gets within its reach, and attacks when it is ready.
fn fight(turn: &mut Turn, target: &Seen) -> Option<Intent> {
    let view = turn.view;
    let best = best_weapon(turn, target);
    if let Some((stack, _)) = best.filter(|(stack, _)| !stack.equipped) {
        return Some(Intent::ask(Request::Equip(stack.item.clone())));
    }
    let range = reach(turn, best.map(|(_, weapon)| weapon));
    let can_hit = |from: DVec3| {
        from.distance(target.pos) <= range && sight::sees(view.terrain(), from, target.pos)
    };
    if !can_hit(turn.pos) {
        return turn
            .agent
            .route
            .steer(view, target.pos, |cell| can_hit(cell.feet()))
            .map(Intent::go);
    }
    // A request made now is carried out on the next tick at the earliest.
    let ready = turn.now.until(turn.status.attack_ready).0 <= 1
        && turn.agent.rng.random_bool(ATTACK_CHANCE);
    let request = ready.then(|| match best.map(|_| attack(view, target.id)) {
        Some(Request::Shoot(mark)) => {
            let stray =
                DVec3::from_array(std::array::from_fn(|_| turn.agent.rng.random_range(-1.0..1.0)));
            Request::Shoot(mark + stray * AIM_SPREAD * turn.pos.distance(mark))
        }
        _ => Request::Strike(target.id),
    });
    let facing = movement::facing_of(target.pos - turn.pos);
    Some(Intent { input: Some(Input { facing, ..Input::default() }), request })
}

/// The weapons that the bot may use now and has ammunition for.
fn weapons<'a>(turn: &Turn<'a>) -> impl Iterator<Item = (&'a Stack, &'a Weapon)> + use<'a> {
    let view = turn.view;
    let downed = turn.me.state == LifeState::Downed;
    let carried = view.usable().filter_map(|(stack, item)| Some((stack, item.weapon.as_ref()?)));
    carried.filter(move |(_, weapon)| {
        (weapon.sidearm || !downed) && weapon.ammo.as_ref().is_none_or(|ammo| view.carries(ammo))
    })
}

/// The deadliest weapon that reaches, or else the one that reaches furthest. A blast is kept for
/// a group, at a safe distance.
fn best_weapon<'a>(turn: &Turn<'a>, target: &Seen) -> Option<(&'a Stack, &'a Weapon)> {
    let distance = turn.pos.distance(target.pos);
    let fitting = weapons(turn).filter(|(_, weapon)| {
        let radius = weapon.shot.as_ref().map_or(0.0, |shot| shot.blast_radius);
        let caught = enemies(turn.view).filter(|seen| seen.pos.distance(target.pos) < radius);
        radius == 0.0 || (distance > 2.0 * radius && caught.count() > 1)
    });
    let worth = |weapon: &Weapon| match reach(turn, Some(weapon)) - distance {
        0.0.. => weapon.damage / weapon.cooldown_seconds.max(0.05),
        short_by => short_by,
    };
    fitting.max_by(|(a, first), (b, second)| {
        worth(first).total_cmp(&worth(second)).then(a.equipped.cmp(&b.equipped))
    })
}

fn reach(turn: &Turn, weapon: Option<&Weapon>) -> f64 {
    let shot = weapon.and_then(|weapon| weapon.shot.as_ref());
    RANGE_SHARE * shot.map_or(turn.view.briefing().rules.combat.strike_range, |shot| shot.range)
}

fn longest_reach(turn: &Turn) -> f64 {
    weapons(turn).map(|(_, weapon)| reach(turn, Some(weapon))).fold(0.0, f64::max)
}
