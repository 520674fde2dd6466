//! The one way in which a round ends.

use crate::life::Players;
use crate::scoreboard::Scoreboard;
use crate::tick::Context;
use secondwind_protocol::{EndReason, Event, Name, RoundOutcome, Ticks};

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
