//! The one way in which a round ends, its result, and the limit on its time.

use crate::hook::{Decision, Topic};
use crate::life::{Headcount, Playfield, Roster};
use crate::npc::{HookCaller, Npcs};
use crate::tick::Context;
use secondwind_protocol::hud::{Placing, RoundResult};
use secondwind_protocol::{EndReason, Event, Name, RoundOutcome, Tick, Ticks};
use std::cmp::Reverse;

/// Every client is sent the result, so it has at most this many teams, and names in each list.
const MOST_PLACINGS: usize = 100;
const MOST_NAMES: usize = 8;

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
    if !field.scoreboard.is_running() {
        return;
    }
    let outcome = if winner.is_some() { RoundOutcome::Won } else { RoundOutcome::Failed };
    let next = ctx.now + ctx.rules().round.restart_seconds.ticks().max(Ticks(1));
    let left_behind: Vec<_> = field
        .players
        .entrants()
        .into_iter()
        .filter(|player| Some(player.team()) == winner.as_ref())
        .filter(|player| player.state().was_admitted() && !player.state().stands())
        .map(|player| player.name().clone())
        .collect();
    let result = RoundResult::builder()
        .reason(reason)
        .winner(winner.clone())
        .placings(placings(field, ctx, winner.as_ref()))
        .left_behind(left_behind.iter().take(MOST_NAMES).cloned().collect())
        .build();
    field.scoreboard.end_round(outcome, result, next);
    ctx.set_counting(false);
    ctx.save_now();
    ctx.announce(Event::RoundEnded { outcome, reason, team: winner, left_behind });
}

/// The winner comes first. Then come the teams that are still in, by how many players they have
/// online and standing, and then the teams that are out, by how long they lasted.
fn placings(field: &Playfield, ctx: &Context, winner: Option<&Name>) -> Vec<Placing> {
    let roster = Roster::of(field, ctx.rules(), ctx.now);
    let merit = |(team, count): (&Name, Headcount)| match field.scoreboard.wiped_at(team) {
        Some(wiped) => (Some(team) == winner, wiped, 0),
        None => (Some(team) == winner, Tick(u64::MAX), count.standing_online),
    };
    let mut teams: Vec<_> = roster.teams().map(|team| (Reverse(merit(team)), team.0)).collect();
    teams.sort();
    teams.truncate(MOST_PLACINGS);

    let entrants = field.players.entrants();
    let placing = |(merit, team): &(_, &Name)| {
        let members = entrants.iter().filter(|it| it.team() == *team && it.state().was_admitted());
        Placing::builder()
            .place(1 + teams.partition_point(|(other, _)| other < merit) as u32)
            .team((*team).clone())
            .size(members.clone().count() as u32)
            .players(members.take(MOST_NAMES).map(|it| it.name().clone()).collect())
            .build()
    };
    teams.iter().map(placing).collect()
}
