//! The commands that add, remove and direct the server's bots.

use super::names::Names;
use super::refusal::refuse_if;
use crate::entity::PlayerId;
use crate::life::{Bot, Player, Playfield, presence};
use crate::npc::Npcs;
use crate::tick::{CommandError, Context, unknown};
use secondwind_protocol::Name;

/// Returns the bot's name.
pub(super) fn add(
    field: &mut Playfield,
    npcs: &Npcs,
    ctx: &mut Context,
    bot: Bot,
    name: Option<&str>,
    team: Option<&str>,
) -> Result<Name, CommandError> {
    let is_tag = |name: &str| npcs.has_tag(ctx.config, name);
    let spare = field.players.name_for_bot(is_tag).map_err(CommandError::new)?;
    let name = name.map_or(spare, Name::from);
    let is_leaving =
        field.players.named(&name).is_some_and(|id| field.players[id].is_removed_bot());
    refuse_if(is_leaving, format!("`{name}` has just been removed: add it on a later tick"))?;
    let is_taken = is_tag(&name) || !field.players.is_free_for_bot(&name);
    refuse_if(is_taken, format!("the name `{name}` is taken"))?;
    presence::add_bot(field, ctx, &name, bot, team.map(Name::from).as_ref(), None);
    Ok(name)
}

/// The player whom the server plays under this name.
pub(super) fn find(names: Names, name: &str) -> Result<PlayerId, CommandError> {
    let bots = || names.players.bots();
    let found = bots().find(|player| **player.name() == *name).map(Player::id);
    found.ok_or_else(|| unknown("bot", name, bots().map(Player::name)))
}
