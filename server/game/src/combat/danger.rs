//! Whether a player who leaves is running from danger, whether or not it has just hit them.

use super::bodies::Bodies;
use crate::entity::PlayerId;
use crate::life::{Player, Players};
use crate::npc::Npcs;
use crate::tick::Context;

/// How near an enemy player is a danger, in blocks. It is as far as either is shown the other.
const DANGER_RANGE: f64 = 48.0;
/// A player with less than this share of full health is in danger wherever they are.
const LOW_HEALTH: f64 = 0.25;

/// Counts a standing player as in a fight if they are badly hurt, an NPC hunts them, or a player who
/// could hurt them is near. Their body then stays for `combat.logout_seconds`.
pub(crate) fn note_danger(players: &mut Players, npcs: &Npcs, ctx: &Context, id: PlayerId) {
    let (player, bodies) = (&players[id], Bodies::new(players, npcs));
    let is_danger = |other: &Player| {
        other.id() != id
            && other.state().stands()
            && other.pos().distance(player.pos()) <= DANGER_RANGE
            && bodies.may_hurt(ctx.rules(), &other.as_attacker(), id.into())
    };
    let is_hurt = player.health() < LOW_HEALTH * ctx.rules().player.health.get();
    let is_hunted = || npcs.iter().any(|npc| npc.target() == Some(id));
    let has_enemy_near = || ctx.rules().combat.pvp && players.online().any(is_danger);
    if player.state().stands() && (is_hurt || is_hunted() || has_enemy_near()) {
        players[id].note_fight(ctx);
    }
}
