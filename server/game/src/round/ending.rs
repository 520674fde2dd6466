//! The one way in which a round ends, and the limit on its time.

use crate::hook::{Decision, Topic};
use crate::life::{Playfield, Roster};
use crate::npc::{HookCaller, Npcs};
use crate::tick::Context;
use secondwind_protocol::{EndReason, Event, Name, RoundOutcome, Ticks};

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

/// The end of a round whose time is up. Where teams fight it out, the one with most players online and
/// standing wins, unless another has as many.
pub(super) fn call_time(field: &Playfield, ctx: &Context) -> Option<Ending> {
    field.scoreboard.deadline(ctx.rules()).filter(|&deadline| deadline <= ctx.now)?;
    let roster = Roster::of(field, ctx.rules(), ctx.now);
    let most = roster.teams().map(|(_, count)| count.standing_online).max();
    let leading = roster.teams().filter(|(_, count)| Some(count.standing_online) == most);
    let winner = match leading.collect::<Vec<_>>()[..] {
        [(team, _)] if ctx.rules().round.last_team && roster.has_rivals() => Some(team.clone()),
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
    ctx.set_counting(false);
    ctx.save_now();
    let left_behind = players
        .entrants()
        .into_iter()
        .filter(|player| Some(player.team()) == winner.as_ref())
        .filter(|player| player.state().was_admitted() && !player.state().stands())
        .map(|player| player.name().clone())
        .collect();
    ctx.announce(Event::RoundEnded { outcome, reason, team: winner, left_behind });
}
