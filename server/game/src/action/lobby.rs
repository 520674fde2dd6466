//! What a player may ask for in the lobby: to be ready, and for a team, a class and bots.

use crate::entity::PlayerId;
use crate::life::{Bot, Player, Players, Playfield, Role, admission, presence};
use crate::npc::Npcs;
use crate::scoreboard::Scoreboard;
use crate::tick::{Context, require};
use secondwind_protocol::Refusal::{
    self, NoTarget, NotAllowed, RoundFull, RoundUnderway, TeamFull,
};
use secondwind_protocol::{EntityId, Name};

/// Where a round has no limit on places, a player can bring its lobby up to this many with bots.
const UNLIMITED_LOBBY: u32 = 8;

pub(super) fn set_ready(
    player: &mut Player,
    scoreboard: &Scoreboard,
    ctx: &Context,
    ready: bool,
) -> Result<(), Refusal> {
    check_open(scoreboard, ctx)?;
    player.choices_mut().ready = ready;
    Ok(())
}

/// `None` leaves the choice to the server again.
pub(super) fn choose_team(
    players: &mut Players,
    scoreboard: &Scoreboard,
    ctx: &Context,
    id: PlayerId,
    team: Option<&Name>,
) -> Result<(), Refusal> {
    require(ctx.rules().round.team_choice && !players[id].choices().is_team_given, NotAllowed)?;
    check_open(scoreboard, ctx)?;
    if let Some(team) = team {
        require(ctx.config.team(team).is_some(), NoTarget)?;
        require(admission::has_room_in_lobby(players, ctx.rules(), Some(id), team), TeamFull)?;
    }
    players[id].choices_mut().team = team.cloned();
    Ok(())
}

pub(super) fn choose_class(
    player: &mut Player,
    scoreboard: &Scoreboard,
    ctx: &Context,
    class: &Name,
) -> Result<(), Refusal> {
    let offered = &ctx.rules().round.class_choice;
    require(!offered.is_empty(), NotAllowed)?;
    check_open(scoreboard, ctx)?;
    require(offered.iter().any(|offered| offered.get() == class), NoTarget)?;
    player.set_class(class.clone());
    Ok(())
}

/// The host passes this on only from the maker of a private match.
pub(super) fn add_bot(
    field: &mut Playfield,
    npcs: &Npcs,
    ctx: &mut Context,
    team: Option<&Name>,
) -> Result<(), Refusal> {
    let (players, rules) = (&field.players, ctx.rules());
    check_open(&field.scoreboard, ctx)?;
    let places = ctx.config.places().unwrap_or(rules.round.min_players.get().max(UNLIMITED_LOBBY));
    require(players.online().count() < places as usize, RoundFull)?;
    if let Some(team) = team {
        require(rules.round.team_choice, NotAllowed)?;
        require(ctx.config.team(team).is_some(), NoTarget)?;
        require(admission::has_room_in_lobby(players, rules, None, team), TeamFull)?;
    }
    let name = players.name_for_bot(|name| npcs.has_tag(ctx.config, name)).or(Err(RoundFull))?;
    presence::add_bot(field, ctx, &name, Bot::squad(Role::Invited), team, None);
    Ok(())
}

/// As [`add_bot`]. An operator's or a script's bot is not the maker's to remove.
pub(super) fn remove_bot(
    field: &mut Playfield,
    ctx: &mut Context,
    target: EntityId,
) -> Result<(), Refusal> {
    check_open(&field.scoreboard, ctx)?;
    let player = field.players.get(target).ok_or(NoTarget)?;
    require(player.bot().ok_or(NoTarget)?.role == Role::Invited, NotAllowed)?;
    presence::remove_bot(field, ctx, player.id());
    Ok(())
}

fn check_open(scoreboard: &Scoreboard, ctx: &Context) -> Result<(), Refusal> {
    require(ctx.rules().has_lobby(), NotAllowed)?;
    require(scoreboard.is_in_lobby(ctx.rules()), RoundUnderway)
}
