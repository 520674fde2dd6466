//! Placing, equipping, dropping and picking up items.

use crate::combat::attack;
use crate::entity::PlayerId;
use crate::life::{Player, Players};
use crate::npc::{Npc, Npcs};
use crate::tick::{Context, require};
use crate::world::{Claim, Ground, Terrain};
use glam::DVec3;
use secondwind_protocol::Refusal::{self, NoItem, NotAllowed, Occupied};
use secondwind_protocol::{Block, BlockPos, Blocks, Event, movement};

pub(super) fn place_block(
    players: &mut Players,
    terrain: &mut Terrain,
    npcs: &Npcs,
    ctx: &Context,
    id: PlayerId,
    cell: BlockPos,
    block: Block,
) -> Result<(), Refusal> {
    let player = &players[id];
    let item = block.to_string();
    player.check_able(ctx.config)?;
    terrain.check_reach(player.pos(), cell)?;
    require(player.inventory().has(&item), NoItem)?;
    require(block != Block::Gravestone, NotAllowed)?;
    let is_vacant = players
        .present()
        .filter(|player| player.state().has_body())
        .map(Player::pos)
        .chain(npcs.iter().map(Npc::pos))
        .all(|pos| !movement::cells(pos).contains(cell));
    require(terrain.block(cell).is_free() && is_vacant, Occupied)?;
    players[id].inventory_mut().spend(&item);
    terrain.set(cell, block);
    Ok(())
}

pub(super) fn equip(player: &mut Player, ctx: &Context, item: &str) -> Result<(), Refusal> {
    attack::check_armed(player, ctx.rules(), ctx.config.item(item).weapon.as_ref())?;
    require(player.inventory_mut().equip(ctx.config, item), NoItem)
}

pub(super) fn drop_items(
    player: &mut Player,
    ground: &mut Ground,
    terrain: &Terrain,
    ctx: &mut Context,
    item: &str,
    count: u32,
) -> Result<(), Refusal> {
    player.check_able(ctx.config)?;
    require((1..=player.inventory().count(item)).contains(&count), NoItem)?;
    require(BlockPos::of(player.pos()).in_bounds(terrain.border()), Refusal::OutOfBounds)?;
    let pos = terrain.landing(player.pos());
    lay_down(player, ground, ctx, item, count, pos);
    Ok(())
}

/// Moves items from a player to the ground, where they cannot take them straight back.
pub(crate) fn lay_down(
    player: &mut Player,
    ground: &mut Ground,
    ctx: &mut Context,
    item: &str,
    count: u32,
    pos: DVec3,
) {
    let claim = Claim::Not(player.id(), ctx.now + ctx.rules().ground.regrab_seconds.ticks());
    for stack in player.inventory_mut().take(item, count) {
        ground.drop_stack(ctx, stack, pos, Some(claim));
    }
}

/// Standing players pick up what they are next to, and old items go.
pub(crate) fn pick_up(
    players: &mut Players,
    ground: &mut Ground,
    terrain: &Terrain,
    ctx: &mut Context,
) {
    let mut pickups = Vec::new();
    for item in ground.iter() {
        let may_take = |player: &&Player| {
            item.is_open_to(player.id(), ctx.now)
                && player.state().stands()
                && player.state().is_online()
                && player.inventory().room_for(ctx.config, &item.stack().item) > 0
                && terrain.is_at_hand(player.pos(), BlockPos::of(item.pos()))
        };
        let near = players.near(item.pos(), ctx.rules().ground.pickup_range.get());
        if let Some(taker) = near.map(|(_, player)| player).filter(may_take).map(Player::id).min() {
            pickups.push((item.id(), taker));
        }
    }
    for (item, taker) in pickups {
        let player = &mut players[taker];
        let stack = ground.stack_mut(item);
        let left = player.inventory_mut().put(ctx.config, stack);
        let count = stack.count - left;
        stack.count = left;
        if count > 0 {
            let event =
                Event::PickedUp { player: player.name().clone(), item: stack.item.clone(), count };
            player.tell_team(ctx, None, event);
        }
    }
    ground.remove_spent(ctx.now);
}
