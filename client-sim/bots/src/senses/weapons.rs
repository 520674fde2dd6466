//! What to hold and what to wear.

use super::fight::enemies;
use super::{Turn, footwork};
use crate::briefing::Weapon;
use crate::requests::Intent;
use crate::track::Seen;
use secondwind_protocol::hud::Stack;
use secondwind_protocol::{LifeState, Request};

/// The share of a weapon's range that is used, since the target may move.
const RANGE_SHARE: f64 = 0.85;

pub(super) fn wear_armour(turn: &mut Turn) -> Option<Intent> {
    let armour =
        || turn.view.usable().filter_map(|(stack, item)| Some((stack, item.armour.as_ref()?)));
    let bare = |slot: &str| !armour().any(|(stack, worn)| stack.equipped && worn.slot == slot);
    let (stack, _) = armour().find(|(_, piece)| bare(&piece.slot))?;
    Some(Intent::ask(Request::Equip(stack.item.clone())))
}

/// The weapons that the bot may use now and has ammunition for.
pub(super) fn usable<'a>(
    turn: &Turn<'a>,
) -> impl Iterator<Item = (&'a Stack, &'a Weapon)> + use<'a> {
    let view = turn.view;
    let downed = turn.me.state == LifeState::Downed;
    let carried = view.usable().filter_map(|(stack, item)| Some((stack, item.weapon.as_ref()?)));
    carried.filter(move |(_, weapon)| {
        (weapon.sidearm || !downed) && weapon.ammo.as_ref().is_none_or(|ammo| view.carries(ammo))
    })
}

/// The deadliest weapon that reaches, or else the one that reaches furthest. A blast is kept for
/// a group, at a safe distance.
pub(super) fn best_for<'a>(turn: &Turn<'a>, target: &Seen) -> Option<(&'a Stack, &'a Weapon)> {
    let distance = turn.pos.distance(target.pos);
    let fitting = usable(turn).filter(|(_, weapon)| {
        let radius = weapon.shot.as_ref().map_or(0.0, |shot| shot.blast_radius);
        let caught = enemies(turn.view).filter(|seen| seen.pos.distance(target.pos) < radius);
        radius == 0.0 || (distance > 2.0 * radius && caught.count() > 1)
    });
    let worth = |weapon: &Weapon| match reach(turn, Some(weapon)) - distance {
        // A bot that can keep its distance takes a blade only when it has nothing to shoot.
        _ if weapon.shot.is_none() && footwork::is_nimble(turn) => f64::MIN,
        0.0.. => weapon.damage / weapon.cooldown_seconds.max(0.05),
        short_by => short_by,
    };
    fitting.max_by(|(a, first), (b, second)| {
        worth(first).total_cmp(&worth(second)).then(a.equipped.cmp(&b.equipped))
    })
}

pub(super) fn reach(turn: &Turn, weapon: Option<&Weapon>) -> f64 {
    let shot = weapon.and_then(|weapon| weapon.shot.as_ref());
    RANGE_SHARE * shot.map_or(turn.view.briefing().rules.combat.strike_range, |shot| shot.range)
}

pub(super) fn longest_reach(turn: &Turn) -> f64 {
    usable(turn).map(|(_, weapon)| reach(turn, Some(weapon))).fold(0.0, f64::max)
}
