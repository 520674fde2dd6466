//! The commands that change what a player carries.

use super::refusal::refuse_if;
use crate::action::items;
use crate::entity::PlayerId;
use crate::life::{Player, Playfield};
use crate::tick::{CommandError, Context};

pub(super) fn give(
    field: &mut Playfield,
    ctx: &Context,
    id: PlayerId,
    item: &str,
    count: u32,
) -> Result<(), CommandError> {
    let player = &mut field.players[id];
    let why = "has no place in the round yet, and its loadout would replace the item";
    refuse_if(!player.state().was_admitted(), format!("{} {why}", player.name()))?;
    let room = player.inventory().room_for(ctx.config, item);
    refuse_if(room < count, format!("{} has room for only {room}", player.name()))?;
    player.inventory_mut().add(ctx.config, &item.into(), count);
    Ok(())
}

pub(super) fn take(player: &mut Player, item: &str, count: u32) -> Result<(), CommandError> {
    check_has(player, item, count)?;
    player.inventory_mut().take(item, count);
    Ok(())
}

pub(super) fn drop(
    field: &mut Playfield,
    ctx: &mut Context,
    id: PlayerId,
    item: &str,
    count: u32,
) -> Result<(), CommandError> {
    let player = &mut field.players[id];
    check_has(player, item, count)?;
    // The player may be in limbo or falling through the void, where nobody could pick it up.
    let at = field.terrain.nearest_safe(player.rescue_point());
    items::lay_down(player, &mut field.ground, ctx, item, count, at);
    Ok(())
}

fn check_has(player: &Player, item: &str, count: u32) -> Result<(), CommandError> {
    let held = player.inventory().count(item);
    refuse_if(held < count, format!("{} has only {held} of `{item}`", player.name()))
}
