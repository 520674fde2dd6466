//! What a player may ask for in the lobby: to be ready, and for a team and a class.

use crate::entity::PlayerId;
use crate::life::{Player, Players, admission};
use crate::scoreboard::Scoreboard;
use crate::tick::{Context, require};
use secondwind_protocol::Name;
use secondwind_protocol::Refusal::{self, NoTarget, NotAllowed, RoundUnderway, TeamFull};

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
        require(admission::has_room_in_lobby(players, ctx.rules(), &players[id], team), TeamFull)?;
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

fn check_open(scoreboard: &Scoreboard, ctx: &Context) -> Result<(), Refusal> {
    require(ctx.rules().has_lobby(), NotAllowed)?;
    require(scoreboard.is_in_lobby(ctx.rules()), RoundUnderway)
}
