//! Pins. An NPC of a kind that `pins` holds the player whom it hits, who is helpless until freed.
//!
//! The hold is the NPC's timed action. So it is checked on every tick, the team sees it at any
//! distance, and it ends when either of them goes down, dies or leaves.

use super::hook_caller::HookCaller;
use super::npcs::Npcs;
use crate::body::Hit;
use crate::config::WorldConfig;
use crate::entity::{BodyId, NpcId, PlayerId};
use crate::life::Playfield;
use crate::life::interrupt::{self, Start};
use crate::tick::{Context, Rewind, require};
use crate::timed_action::TimedAction;
use secondwind_protocol::Refusal::{self, NoTarget, NotAllowed};
use secondwind_protocol::Ticks;

/// How much farther than its attack an NPC's hold reaches, since a shot takes time to land.
const SLACK: f64 = 2.0;

/// Whether an NPC may hold a player now.
pub(crate) fn check(
    field: &Playfield,
    npcs: &Npcs,
    config: &WorldConfig,
    id: NpcId,
    victim: PlayerId,
) -> Result<(), Refusal> {
    let npc = npcs.get(id).ok_or(NotAllowed)?;
    let (kind, effects, player) = (npc.kind(config), npc.effects(), &field.players[victim]);
    require(kind.pins && effects.can_attack(config) && effects.can_act(config), NotAllowed)?;
    require(npc.target() == Some(victim) && player.state().stands(), NoTarget)?;
    field.terrain.check_range(npc.pos(), player.pos(), kind.attack_range() + SLACK)
}

/// Has the NPC that dealt a hit take hold of its victim, if it pins and nobody holds them.
pub(crate) fn follow_hit(
    field: &mut Playfield,
    npcs: &mut Npcs,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    hit: &Hit,
) {
    let (Some(BodyId::Npc(id)), BodyId::Player(victim)) = (hit.attacker(), hit.target) else {
        return;
    };
    npcs.stagger_interrupted(&mut field.actions, ctx);
    if check(field, npcs, ctx.config, id, victim).is_err()
        || field.actions.holder_of(victim).is_some()
        // A shot that was in the air when its last victim was freed must not pin them again.
        || npcs.table[id].next_pin > ctx.now
    {
        return;
    }
    let mut start = Start {
        actor: id.into(),
        by: npcs.table[id].distinct_label(),
        action: TimedAction::Pin(victim),
        total: Ticks::ZERO,
        request: None,
        rewind: Rewind::NONE,
    };
    if hooks.approve(field, npcs, ctx, &mut start).is_ok() {
        npcs.table[id].hurt_while_pinning = 0.0;
        let _ = interrupt::start(field, ctx, start);
    }
}

/// Counts a player's hit on an NPC that holds someone. It lets go once it is hurt enough, or dead.
pub(super) fn loosen(npcs: &mut Npcs, field: &mut Playfield, ctx: &mut Context, hit: &Hit) {
    let (BodyId::Npc(id), Some(BodyId::Player(by))) = (hit.target, hit.attacker()) else { return };
    let (Some(victim), Some(npc)) = (field.actions.victim_of(id), npcs.get_mut(id)) else { return };
    npc.hurt_while_pinning += hit.amount;
    if npc.health() <= 0.0 || npc.hurt_while_pinning >= ctx.rules().pin.break_damage.get() {
        interrupt::free(field, ctx, victim, by);
    }
}
