//! The one way in which a round ends, and the limit on its time.

use crate::hook::{Decision, Topic};
use crate::life::{Players, Playfield};
use crate::npc::{HookCaller, Npcs};
use crate::scoreboard::Scoreboard;
use crate::tick::Context;
use secondwind_protocol::{EndReason, Event, Name, RoundOutcome, Ticks};
use std::collections::BTreeMap;

/// Why a round is to end. A `winner` makes it a win.
#[must_use]
pub(crate) struct Ending {
    pub reason: EndReason,
    pub winner: Option<Name>,
}

impl Ending {
    pub fn failed(reason: EndReason) -> Self {
        Self { reason, winner: None }
    }
}

/// The end of a round whose time is up. Where teams fight it out, the one with most players standing
/// wins, unless another has as many.
pub(super) fn call_time(
    scoreboard: &Scoreboard,
    players: &Players,
    ctx: &Context,
) -> Option<Ending> {
    scoreboard.deadline(ctx.rules()).filter(|&deadline| deadline <= ctx.now)?;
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
    Some(Ending { reason: EndReason::TimeLimit, winner })
}

/// Ends the round as the rules have judged, unless a hook says otherwise.
pub(super) fn propose(
    field: &mut Playfield,
    npcs: &Npcs,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    ending: Option<Ending>,
) {
    let Some(mut ending) = ending.filter(|_| field.scoreboard.is_running()) else { return };
    if hooks.wants(Topic::RoundEnd) {
        let asked = Decision::RoundEnd { reason: ending.reason, team: ending.winner };
        let Ok(Decision::RoundEnd { team, .. }) = hooks.ask(field, npcs, ctx, asked) else {
            return;
        };
        ending.winner = team;
    }
    end_round(field, ctx, ending);
}

/// Ends the round, if it is running.
pub(crate) fn end_round(
    field: &mut Playfield,
    ctx: &mut Context,
    Ending { reason, winner }: Ending,
) {
    let Playfield { scoreboard, players, .. } = field;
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
