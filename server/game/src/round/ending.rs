//! The one way in which a round ends, and the limit on its time.

use crate::life::Players;
use crate::scoreboard::Scoreboard;
use crate::tick::Context;
use secondwind_protocol::{EndReason, Event, Name, RoundOutcome, Ticks};
use std::collections::BTreeMap;

/// Ends a round whose time is up. Where teams fight it out, the one with most players standing
/// wins, unless another has as many.
pub(super) fn call_time(scoreboard: &mut Scoreboard, players: &Players, ctx: &mut Context) {
    if scoreboard.deadline(ctx.rules()).is_none_or(|deadline| ctx.now < deadline) {
        return;
    }
    let mut standing = BTreeMap::<&Name, u32>::new();
    for player in players.holding_places() {
        // A body that has been left behind wins nothing.
        let counts = player.state().stands() && player.state().is_online();
        *standing.entry(player.team()).or_default() += u32::from(counts);
    }
    let most = standing.values().copied().max();
    let leading = standing.iter().filter(|&(_, &count)| Some(count) == most);
    let winner = match leading.map(|(&team, _)| team).collect::<Vec<_>>()[..] {
        [team] if ctx.rules().round.last_team && standing.len() > 1 => Some(team.clone()),
        _ => None,
    };
    end_round(scoreboard, players, ctx, EndReason::TimeLimit, winner);
}

/// Ends the round, if it is running. A `winner` makes it a win.
pub(crate) fn end_round(
    scoreboard: &mut Scoreboard,
    players: &Players,
    ctx: &mut Context,
    reason: EndReason,
    winner: Option<Name>,
) {
    if !scoreboard.is_running() {
        return;
    }
    let outcome = if winner.is_some() { RoundOutcome::Won } else { RoundOutcome::Failed };
    let next = ctx.now + ctx.rules().round.restart_seconds.ticks().max(Ticks(1));
    scoreboard.end_round(outcome, reason, next);
    ctx.save_now();
    let left_behind = players
        .in_round()
        .into_iter()
        .filter(|player| Some(player.team()) == winner.as_ref())
        .filter(|player| player.state().was_admitted() && !player.state().stands())
        .map(|player| player.name().clone())
        .collect();
    ctx.announce(Event::RoundEnded { outcome, reason, team: winner, left_behind });
}
