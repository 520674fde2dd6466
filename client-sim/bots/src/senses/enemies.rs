//! Who the enemies are, and how far they can attack.

use secondwind_client::{Seen, View};
use secondwind_protocol::LifeState;

/// Hostile NPCs and standing enemy players, whether or not a wall hides them.
pub fn all(view: &View) -> impl Iterator<Item = &Seen> {
    view.entities().filter(|seen| is_enemy(view, seen))
}

/// Whether `seen` is one of [`all`].
pub fn is_enemy(view: &View, seen: &Seen) -> bool {
    match view.npc_kind(seen) {
        Some((_, kind)) => kind.is_hostile(),
        None => rival_state(view, seen) == Some(LifeState::Alive),
    }
}

/// The enemies that have no ranged weapon.
pub fn melee(view: &View) -> impl Iterator<Item = &Seen> {
    all(view).filter(|enemy| shot_range(view, enemy).is_none())
}

/// Enemy players who are down.
pub fn downed(view: &View) -> impl Iterator<Item = &Seen> {
    view.entities().filter(|seen| rival_state(view, seen) == Some(LifeState::Downed))
}

/// The range of the enemy's weapon, if it is a ranged one.
pub fn shot_range(view: &View, enemy: &Seen) -> Option<f64> {
    let weapon = match view.npc_kind(enemy) {
        Some((_, kind)) => kind.weapon.as_ref(),
        None => view.held_item(enemy)?.1.weapon.as_ref(),
    };
    Some(weapon?.shot.as_ref()?.range)
}

/// The life state of `seen`, if it is a player who may be attacked.
fn rival_state(view: &View, seen: &Seen) -> Option<LifeState> {
    let card = view.briefing().rules.combat.pvp.then(|| view.card(seen.id))??;
    (card.team != view.me()?.team).then_some(card.state)
}
