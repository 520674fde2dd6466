//! Who is an enemy, and so gets the credit for a down or a death. Neither the victim nor a teammate
//! can take it from one.

use super::player::{DEFAULT_TEAM, Player};
use super::players::Players;
use crate::body::Blow;
use crate::config::WorldConfig;
use crate::entity::PlayerId;
use crate::tick::Context;
use secondwind_protocol::{Name, TICKS_PER_SECOND, Ticks};

/// How long after a hit its attacker gets the credit for a down or a death that is nobody else's.
const CREDIT_LASTS: Ticks = Ticks(10 * TICKS_PER_SECOND);

/// Notes who has hurt a player, if it is an enemy. A down that was no enemy's doing becomes theirs.
pub(crate) fn note_attacker(players: &mut Players, ctx: &Context, victim: PlayerId, by: &Name) {
    if !is_enemy(players, ctx, victim, by) {
        return;
    }
    players[victim].timers.last_attacker = Some((ctx.now + CREDIT_LASTS, by.clone()));
    let down = players[victim].state().open_down();
    if let Some(blow) = down.map(|down| assign(players, ctx, victim, down.blow().clone()))
        && let Some(down) = players[victim].down_mut()
    {
        down.set_blow(blow);
    }
}

/// A blow as a down or a death names it. A hazard, the player's own weapon or a teammate's is put
/// down to the enemy who hurt them just before.
pub(crate) fn assign(players: &Players, ctx: &Context, victim: PlayerId, blow: Blow) -> Blow {
    let is_claimed = blow.by.as_ref().is_some_and(|by| is_enemy(players, ctx, victim, by));
    match &players[victim].timers.last_attacker {
        Some((until, attacker)) if !is_claimed && ctx.now <= *until => {
            Blow { by: Some(attacker.clone()), ..blow }
        }
        _ => blow,
    }
}

/// Whether an attacker is an NPC or a rival.
fn is_enemy(players: &Players, ctx: &Context, victim: PlayerId, by: &Name) -> bool {
    players.named(by).is_none_or(|by| are_rivals(ctx.config, &players[by], &players[victim]))
}

/// Whether two players fight each other: they are in different teams, or in a free-for-all.
pub(crate) fn are_rivals(config: &WorldConfig, one: &Player, other: &Player) -> bool {
    one.id() != other.id() && (one.team() != other.team() || is_free_for_all(config, one.team()))
}

/// Whether a team's members are rivals. They are if everyone joins it and friendly fire is on.
pub(super) fn is_free_for_all(config: &WorldConfig, team: &str) -> bool {
    config.rules.combat.friendly_fire
        && match &config.teams[..] {
            [] => team == DEFAULT_TEAM,
            [only] => **only.name.get() == *team,
            _ => false,
        }
}
