//! Choosing an enemy, closing in, and attacking.

use super::footwork;
use crate::senses::{danger, enemies, nearest, teammates, weapons};
use crate::turn::{Errand, Turn};
use rand::RngExt;
use secondwind_client::briefing::Weapon;
use secondwind_client::{Intent, Interaction, Seen, attack_request, rescue};
use secondwind_protocol::hud::Stack;
use secondwind_protocol::movement::{self, Input};
use secondwind_protocol::{DVec3, LifeState, Request, Ticks, WorkKind, sight};

/// An enemy in sight this near is charged, even with no weapon that reaches it.
const CHARGE_RANGE: f64 = 12.0;

/// The chance of attacking on each tick when the weapon is ready, so that no two fights go alike.
const ATTACK_CHANCE: f64 = 0.3;
/// An enemy that has been out of sight for this long has to be reacted to again.
const FORGET_AFTER: Ticks = Ticks(20);

/// The enemy to attack, if any was in sight and near enough when the bot last looked.
fn target<'a>(turn: &mut Turn<'a>) -> Option<&'a Seen> {
    let view = turn.view;
    if let Some(kept) = turn.memory.thought.target
        && let Some(seen) = view.entity(kept?).filter(|seen| enemies::is_enemy(view, seen))
    {
        return Some(seen);
    }
    let found = first_in_sight(turn, weapons::longest_reach(view).max(CHARGE_RANGE));
    turn.memory.thought.target = Some(found.map(|seen| seen.id));
    found
}

/// The best weapon for `target`. A bot that stands chooses only when it thinks, or has run out.
fn weapon_for<'a>(turn: &Turn<'a>, target: &Seen) -> Option<(&'a Stack, &'a Weapon)> {
    let keeps = turn.memory.thought.is_carried_on() && turn.me.state != LifeState::Downed;
    let kept = keeps.then(|| weapons::in_hand(turn.view)).flatten();
    kept.or_else(|| weapons::best_for(turn.view, target, turn.is_nimble()))
}

/// A marked enemy comes first, and then the enemy nearest to the bot or to a downed teammate.
fn first_in_sight<'a>(turn: &Turn<'a>, range: f64) -> Option<&'a Seen> {
    let patient = turn.nearest_patient().unwrap_or(turn.pos);
    let errand = turn.memory.errand(turn.now);
    let urgency = |seen: &Seen| {
        let is_marked = matches!(errand, Some(Errand::Attack(marked)) if marked == seen.id);
        // Changing targets costs a reaction, so the present one is kept unless another is much nearer.
        let is_kept = turn.memory.aiming.is_some_and(|(id, _)| id == seen.id);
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
    let in_range = enemies::all(turn.view).filter(|seen| seen.pos.distance(turn.pos) <= range);
    let mut in_range: Vec<_> = in_range.map(|seen| (urgency(seen), seen)).collect();
    in_range.sort_by(|a, b| a.0.total_cmp(&b.0));
    in_range.into_iter().map(|(_, seen)| seen).find(|seen| turn.view.sees(seen.pos))
}

/// Puts on a piece of armour for a slot that is bare.
pub fn wear_armour(turn: &mut Turn) -> Option<Intent> {
    let armour =
        || turn.view.usable().filter_map(|(stack, item)| Some((stack, item.armour.as_ref()?)));
    let bare = |slot: &str| !armour().any(|(stack, worn)| stack.equipped && worn.slot == slot);
    let (stack, _) = armour().find(|(_, piece)| bare(&piece.slot))?;
    Some(Intent::ask(Request::Equip(stack.item.clone())))
}

/// Fights the bot's opponent in a duel.
pub fn duel(turn: &mut Turn) -> Option<Intent> {
    let opponent = turn.view.entity(turn.me.duel?)?;
    fight(turn, opponent)
}

/// Shoots while down, where the rules allow it.
pub fn last_stand(turn: &mut Turn) -> Option<Intent> {
    let allowed = turn.me.state == LifeState::Downed && turn.view.briefing().rules.down.last_stand;
    let (_, sidearm) = weapons::usable(turn.view).next().filter(|_| allowed)?;
    let target = first_in_sight(turn, weapons::reach(turn.view, Some(sidearm)))?;
    fight(turn, target)
}

/// Any hit cancels a finisher, so one that is winding up comes before every other enemy.
pub fn break_finisher(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    let work = view.teammates().flat_map(|card| &card.mate).flat_map(|mate| &mate.work);
    let finishers = work.filter(|work| work.kind == WorkKind::Finish);
    let target =
        nearest(turn.pos, finishers.filter_map(|work| view.entity(work.by)), |seen| seen.pos)?;
    fight(turn, target)
}

/// Fights an enemy that is in sight and near.
pub fn engage(turn: &mut Turn) -> Option<Intent> {
    let target = target(turn)?;
    fight(turn, target)
}

/// Goes after the nearest known enemy, even behind a wall.
pub fn hunt(turn: &mut Turn) -> Option<Intent> {
    let target = nearest(turn.pos, enemies::all(turn.view), |seen| seen.pos)?;
    fight(turn, target)
}

/// Finishes a downed enemy, if this bot is the team's nearest and the place is safe.
pub fn execute(turn: &mut Turn) -> Option<Intent> {
    let view = turn.view;
    let victim = nearest(turn.pos, enemies::downed(view), |seen| seen.pos)?;
    let offer = rescue::possible(view, victim.id, WorkKind::Finish)?;
    let interaction = Interaction::taking(view, offer)?;
    let is_nearest = teammates::count_nearer(turn.view, victim.pos, |_| true) == 0;
    let is_my_job = turn.held == Some(&interaction.request)
        || (is_nearest && danger::at(turn.view, victim.pos) == 0);
    if is_my_job { turn.run(interaction) } else { None }
}

/// The request that attacks the bot's target without moving, if a target is within reach.
pub fn fire_at_will(turn: &mut Turn) -> Option<Request> {
    let target = target(turn)?;
    let best = weapon_for(turn, target);
    let range = weapons::reach(turn.view, best.map(|(_, weapon)| weapon));
    if turn.pos.distance(target.pos) > range {
        return None;
    }
    equip(best).or_else(|| fire(turn, target, best.is_some()))
}

/// Equips the best weapon for `target`, gets within reach, and attacks when the weapon is ready.
pub fn fight(turn: &mut Turn, target: &Seen) -> Option<Intent> {
    let view = turn.view;
    let best = weapon_for(turn, target);
    if let Some(request) = equip(best) {
        return Some(Intent::ask(request));
    }
    let range = weapons::reach(turn.view, best.map(|(_, weapon)| weapon));
    let can_hit = |from: DVec3| {
        from.distance(target.pos) <= range && sight::sees(view.terrain(), from, target.pos)
    };
    // The bot's own target was chosen for being in sight, so that line need not be followed again.
    let is_own_target = turn.memory.thought.target == Some(Some(target.id));
    let is_in_reach =
        if is_own_target { turn.pos.distance(target.pos) <= range } else { can_hit(turn.pos) };
    if !is_in_reach {
        return turn
            .memory
            .route
            .steer(view, target.pos, |cell| can_hit(cell.feet()))
            .map(Intent::go);
    }
    let request = fire(turn, target, best.is_some());
    let step = if turn.is_nimble() { footwork::sidestep(turn, target, can_hit) } else { None };
    let facing = movement::facing_of(target.pos - turn.pos);
    Some(Intent { input: Some(Input { facing, ..step.unwrap_or_default() }), request })
}

fn equip(weapon: Option<(&Stack, &Weapon)>) -> Option<Request> {
    let (stack, _) = weapon.filter(|(stack, _)| !stack.equipped)?;
    Some(Request::Equip(stack.item.clone()))
}

/// An attack on `target`, once the bot has had time to react to it and its weapon is ready.
fn fire(turn: &mut Turn, target: &Seen, is_armed: bool) -> Option<Request> {
    let skill = turn.style.skill;
    let memory = &mut *turn.memory;
    let lost_contact = memory.last_contact.is_none_or(|last| last + FORGET_AFTER < turn.now);
    let kept = memory.aiming.filter(|&(id, _)| id == target.id && !lost_contact);
    let (_, since) = *memory.aiming.insert(kept.unwrap_or((target.id, memory.thought.noticed_at)));
    memory.last_contact = Some(turn.now);
    // A request made now is carried out on the next tick at the earliest.
    let is_ready = turn.now.until(turn.status.attack_ready).0 <= 1;
    if turn.now < since + skill.reaction() || !is_ready || !memory.rng.random_bool(ATTACK_CHANCE) {
        return None;
    }
    if memory.thought.is_carried_on() && !turn.view.sees(target.pos) {
        memory.thought.target = None;
        return None;
    }
    Some(match is_armed.then(|| attack_request(turn.view, target.id)) {
        Some(Request::Shoot(mark)) => {
            let stray =
                DVec3::from_array(std::array::from_fn(|_| memory.rng.random_range(-1.0..1.0)));
            Request::Shoot(mark + stray * skill.stray() * turn.pos.distance(mark))
        }
        _ => Request::Strike(target.id),
    })
}
