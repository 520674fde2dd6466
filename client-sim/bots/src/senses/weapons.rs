//! Which of its weapons the bot can use, and which is best.

use super::enemies;
use secondwind_client::briefing::Weapon;
use secondwind_client::{Seen, View};
use secondwind_protocol::LifeState;
use secondwind_protocol::hud::Stack;

/// The share of a weapon's range that is used, since the target may move.
const RANGE_SHARE: f64 = 0.85;

/// The weapons that the bot may use now and has ammunition for.
pub fn usable(view: &View) -> impl Iterator<Item = (&Stack, &Weapon)> {
    let downed = view.me().is_some_and(|me| me.state == LifeState::Downed);
    let carried = view.usable().filter_map(|(stack, item)| Some((stack, item.weapon.as_ref()?)));
    carried.filter(move |(_, weapon)| {
        (weapon.sidearm || !downed) && weapon.ammo.as_ref().is_none_or(|ammo| view.carries(ammo))
    })
}

/// The weapon in the bot's hand, if it is loaded and is safe to use at any distance.
pub fn in_hand(view: &View) -> Option<(&Stack, &Weapon)> {
    let mut equipped = view.usable().filter(|(stack, _)| stack.equipped);
    let (stack, weapon) =
        equipped.find_map(|(stack, item)| Some((stack, item.weapon.as_ref()?)))?;
    let is_loaded = weapon.ammo.as_ref().is_none_or(|ammo| view.carries(ammo));
    let explodes = weapon.shot.as_ref().is_some_and(|shot| shot.blast_radius > 0.0);
    (is_loaded && !explodes).then_some((stack, weapon))
}

/// The deadliest weapon that reaches `target`, or else the one that reaches furthest. An explosive
/// is kept for a group at a safe distance. A bot that `is_nimble` can keep its distance, so it takes
/// a melee weapon only when it has no ranged one.
pub fn best_for<'a>(
    view: &'a View,
    target: &Seen,
    is_nimble: bool,
) -> Option<(&'a Stack, &'a Weapon)> {
    let distance = view.position().distance(target.pos);
    let fitting = usable(view).filter(|(_, weapon)| {
        let radius = weapon.shot.as_ref().map_or(0.0, |shot| shot.blast_radius);
        let caught = enemies::all(view).filter(|seen| seen.pos.distance(target.pos) < radius);
        radius == 0.0 || (distance > 2.0 * radius && caught.count() > 1)
    });
    let worth = |weapon: &Weapon| match reach(view, Some(weapon)) - distance {
        _ if weapon.shot.is_none() && is_nimble => f64::MIN,
        0.0.. => weapon.damage / weapon.cooldown_seconds.max(0.05),
        short_by => short_by,
    };
    fitting.max_by(|(a, first), (b, second)| {
        worth(first).total_cmp(&worth(second)).then(a.equipped.cmp(&b.equipped))
    })
}

/// The distance from which the bot attacks with `weapon`, or with bare hands.
pub fn reach(view: &View, weapon: Option<&Weapon>) -> f64 {
    let shot = weapon.and_then(|weapon| weapon.shot.as_ref());
    RANGE_SHARE * shot.map_or(view.briefing().rules.combat.strike_range, |shot| shot.range)
}

/// The longest reach of any usable weapon, or 0 if there is none.
pub fn longest_reach(view: &View) -> f64 {
    usable(view).map(|(_, weapon)| reach(view, Some(weapon))).fold(0.0, f64::max)
}
