//! How dangerous a place is, as far as the bot knows.

use super::{enemies, teammates};
use secondwind_client::briefing::Weapon;
use secondwind_client::{Seen, View};
use secondwind_protocol::path::Path;
use secondwind_protocol::{BlockPos, DVec3, Ticks, sight};

/// A melee enemy gets this far in about the time that a revive takes.
const MELEE_RANGE: f64 = 9.0;
/// An enemy this near can come round any cover before a long action ends.
const CLEAR_RANGE: f64 = 28.0;
/// The share of full health from which a hit is too hard to risk.
const HEAVY_HIT: f64 = 0.3;
/// A bot counts as under fire for this long after a hit.
const UNDER_FIRE: Ticks = Ticks(30);
/// How many cells are searched for cover, which reaches about eight blocks.
const COVER_BUDGET: usize = 200;

/// How many enemies could hit someone at `place`. Three kinds count twice: a melee enemy that no
/// teammate has lured away, an NPC that hits hard, and a player, who would single a rescuer out.
pub fn at(view: &View, place: DVec3) -> u32 {
    let full_health = f64::from(view.briefing().rules.player.health);
    let threat = |enemy: &Seen| {
        let distance = enemy.pos.distance(place);
        match enemies::shot_range(view, enemy) {
            Some(range) if distance <= range => {
                let is_light = |weapon: &Weapon| weapon.damage < HEAVY_HIT * full_health;
                let npc_weapon = view.npc_kind(enemy).and_then(|(_, kind)| kind.weapon.as_ref());
                let weight = if npc_weapon.is_some_and(is_light) { 1 } else { 2 };
                weight * u32::from(sight::sees(view.terrain(), enemy.pos, place))
            }
            None if distance <= MELEE_RANGE => {
                let is_lured_away = distance > MELEE_RANGE / 2.0 && !is_after_me(view, enemy);
                if is_lured_away { 1 } else { 2 }
            }
            _ => 0,
        }
    };
    enemies::all(view).map(threat).sum()
}

/// Whether nobody has hit the bot for `time`. Hazards and the ring do not count.
pub fn is_unhurt_for(view: &View, time: Ticks) -> bool {
    view.last_hurt().is_none_or(|hurt| hurt.tick + time <= view.now())
}

/// Whether the bot has just been hit, and so should start nothing that a hit would interrupt.
pub fn is_under_fire(view: &View) -> bool {
    !is_unhurt_for(view, UNDER_FIRE)
}

/// Whether a melee enemy is a step or two from `place`.
pub fn is_in_melee(view: &View, place: DVec3) -> bool {
    enemies::melee(view).any(|enemy| enemy.pos.distance(place) <= MELEE_RANGE / 2.0)
}

/// Whether a melee enemy is near, and is after this bot.
pub fn is_chased(view: &View) -> bool {
    enemies::melee(view)
        .any(|enemy| enemy.pos.distance(view.position()) <= MELEE_RANGE && is_after_me(view, enemy))
}

/// Clients are not told an enemy's target, so it is taken to be the nearest of the team.
fn is_after_me(view: &View, enemy: &Seen) -> bool {
    teammates::count_nearer(view, enemy.pos, |_| true) == 0
}

/// Whether no enemy is known to be anywhere near `place`.
pub fn is_clear(view: &View, place: DVec3) -> bool {
    enemies::all(view).all(|enemy| enemy.pos.distance(place) > CLEAR_RANGE)
}

/// The nearest place that no enemy can see, if there is one close by and the bot is exposed.
pub fn nearest_cover(view: &View) -> Option<DVec3> {
    let terrain = view.terrain();
    let is_hidden = |cell: BlockPos| {
        !enemies::all(view).any(|enemy| sight::sees(terrain, enemy.pos, cell.feet()))
    };
    let path = Path::find(terrain, view.position(), view.position(), COVER_BUDGET, is_hidden);
    path.remaining().next_back().filter(|_| path.is_complete()).map(BlockPos::feet)
}
