//! The lobby: players gather, choose and say that they are ready, and then a countdown runs.
//!
//! Nobody in it has a body, so nothing that is done there can carry into the round. Nobody can hold
//! up a round that could be played without them: the wait for players to be ready has an end, and
//! the countdown stops only if the round could no longer be played.

use crate::config::WorldConfig;
use crate::entity::PlayerId;
use crate::life::{Player, Players};
use crate::scoreboard::{Scoreboard, Start};
use crate::tick::{Context, require};
use secondwind_protocol::Refusal::{self, NoTarget, NotAllowed, RoundUnderway, TeamFull};
use secondwind_protocol::{Event, Name};

/// What a round cannot start without.
pub(crate) enum Lack {
    /// This many more players.
    Players(u32),
    /// Everyone has chosen the same team, in a round that teams fight out.
    Opponent,
}

/// Those who are in the lobby while it is open, lowest id first.
pub(crate) fn members(players: &Players) -> impl Iterator<Item = &Player> {
    players.present().filter(|player| player.state().is_online())
}

pub(crate) fn lack(players: &Players, config: &WorldConfig) -> Option<Lack> {
    let rules = &config.rules.round;
    let count = members(players).count() as u32;
    let missing = rules.min_players.get().max(1).saturating_sub(count);
    if missing > 0 {
        return Some(Lack::Players(missing));
    }
    let mut chosen = members(players).map(|player| player.choices().team.as_ref());
    let first = chosen.next().flatten().filter(|_| rules.last_team && rules.team_choice)?;
    (count > 1 && chosen.all(|team| team == Some(first))).then_some(Lack::Opponent)
}

/// Moves the lobby on by a tick. Returns whether the round starts now.
pub(super) fn advance(players: &Players, scoreboard: &mut Scoreboard, ctx: &mut Context) -> bool {
    let rules = &ctx.rules().round;
    if lack(players, ctx.config).is_some() {
        if matches!(scoreboard.start(), Start::CountingDown(_)) {
            ctx.announce(Event::CountdownStopped);
        }
        scoreboard.plan_start(Start::Unplanned);
        return false;
    }
    if scoreboard.start() == Start::Unplanned {
        scoreboard.plan_start(Start::AwaitingReady(ctx.now + rules.ready_seconds.ticks()));
    }
    if let Start::AwaitingReady(until) = scoreboard.start()
        && (until <= ctx.now || members(players).all(|player| player.choices().ready))
    {
        scoreboard.plan_start(Start::CountingDown(ctx.now + rules.countdown_seconds.ticks()));
        if let Some(countdown) = rules.countdown_seconds.nonzero() {
            ctx.announce(Event::CountdownStarted { seconds: countdown.seconds() });
        }
    }
    matches!(scoreboard.start(), Start::CountingDown(ends) if ends <= ctx.now)
}

pub(crate) fn set_ready(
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
pub(crate) fn choose_team(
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
        let others = members(players).filter(|other| other.id() != id);
        let taken = others.filter(|other| other.choices().team.as_ref() == Some(team)).count();
        require(ctx.rules().team_size().is_none_or(|size| taken < size as usize), TeamFull)?;
    }
    players[id].choices_mut().team = team.cloned();
    Ok(())
}

pub(crate) fn choose_class(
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
