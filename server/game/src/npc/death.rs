//! Hurting, killing and removing NPCs, and the loot that they leave.

use super::hook_caller::HookCaller;
use super::npcs::Npcs;
use super::record::Npc;
use super::{pin, targeting};
use crate::body::Hit;
use crate::config::Loot;
use crate::entity::{BodyId, NpcId};
use crate::life::{Players, Playfield, interrupt, score};
use crate::tick::Context;
use crate::world::{Claim, Ground, Stack};
use glam::DVec3;
use secondwind_protocol::{Event, Interruption, Name};

/// Applies a hit that has got through the filters.
pub(crate) fn hurt(
    npcs: &mut Npcs,
    field: &mut Playfield,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    id: NpcId,
    hit: &Hit,
) {
    let Some(npc) = npcs.get_mut(id) else { return };
    npc.health.lose(hit.amount);
    let is_dead = npc.health() <= 0.0;
    pin::loosen(npcs, field, ctx, hit);
    if is_dead {
        kill(npcs, field, ctx, id, hit.blow().by);
    } else if let Some(BodyId::Player(attacker)) = hit.attacker()
        && field.actions.victim_of(id).is_none()
    {
        targeting::react_to_hit(npcs, field, ctx, hooks, id, attacker);
    }
}

pub(crate) fn kill(
    npcs: &mut Npcs,
    field: &mut Playfield,
    ctx: &mut Context,
    id: NpcId,
    by: Option<Name>,
) {
    let Some(label) = npcs.get(id).map(Npc::label) else { return };
    let event = Event::NpcDied { npc: label, by };
    score::count(&mut field.players, ctx, &event);
    ctx.announce(event);
    let Some(npc) = remove(npcs, field, ctx, id) else { return };
    let kill = npcs.count_kill(&npc, ctx.now);
    for loot in &ctx.config.drops {
        if loot.npc.get() == npc.kind_name() && loot.kill.is_none_or(|only| only.get() == kill) {
            drop_loot(
                &mut field.ground,
                &field.players,
                ctx,
                loot,
                field.terrain.nearest_safe(npc.pos()),
            );
        }
    }
}

/// Takes an NPC out of the world with no death, so with no loot and no return.
pub(crate) fn remove(
    npcs: &mut Npcs,
    field: &mut Playfield,
    ctx: &mut Context,
    id: NpcId,
) -> Option<Npc> {
    interrupt::stop(field, ctx, id.into(), Interruption::Damaged);
    npcs.table.remove(id)
}

fn drop_loot(ground: &mut Ground, players: &Players, ctx: &mut Context, loot: &Loot, at: DVec3) {
    let item = loot.item.get();
    let stack = Stack::new(ctx.config, item, loot.count.get());
    if !loot.for_each_without {
        return ground.drop_stack(ctx, stack, at, None);
    }
    for player in players.taking_part(ctx.rules()) {
        if !player.inventory().has_held(item) {
            let claim = Some(Claim::Only(player.id()));
            ground.drop_stack(ctx, stack.clone(), at, claim);
        }
    }
}
