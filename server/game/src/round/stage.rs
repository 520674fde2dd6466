//! A raid's stages and their phases, which are data in the world file.

use super::ending::Ending;
use super::waves;
use crate::config::{OnStageChange, Until, WorldConfig};
use crate::entity::PlayerId;
use crate::life::cycle::{self, Revival};
use crate::life::{DEFAULT_TEAM, Player, Players, Playfield, Roster};
use crate::npc::{HookCaller, Npc, Npcs, Origin};
use crate::tick::Context;
use secondwind_protocol::movement::feet_cell;
use secondwind_protocol::{EndReason, Event, Method, Name, Tick};
use std::cmp::Reverse;

/// Begins the first phase once someone stands, and the next once this one's goal is met.
pub(super) fn advance(
    field: &mut Playfield,
    npcs: &mut Npcs,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
) -> Option<Ending> {
    let phase = field.scoreboard.phase(ctx.config)?;
    match field.scoreboard.phase_since() {
        None if field.players.present().any(|player| player.state().stands()) => {
            begin_phase(field, npcs, ctx)
        }
        Some(since) if is_met(&phase.until, since, &field.players, npcs, ctx) => {
            // A squad that has quit gets no further, even if its time to hold out runs on.
            if field.scoreboard.is_running() && leading_team(field, ctx).is_none() {
                return None;
            }
            field.scoreboard.finish_phase();
            npcs.end_phase();
            match field.scoreboard.phase(ctx.config) {
                Some(_) => begin_phase(field, npcs, ctx),
                None => return next_stage(field, npcs, ctx),
            }
        }
        Some(since) => waves::send_due(field, npcs, ctx, hooks, phase, since),
        None => {}
    }
    None
}

/// Reaches the next checkpoint, or wins if there is none. A world with no stages has only the
/// checkpoints that an operator declares.
pub(crate) fn next_stage(
    field: &mut Playfield,
    npcs: &mut Npcs,
    ctx: &mut Context,
) -> Option<Ending> {
    field.scoreboard.finish_stage();
    npcs.end_phase();
    let stages = &ctx.config.stages;
    let stage = field.scoreboard.stage();
    if !stages.is_empty() && stage >= stages.len() {
        return Some(win(field, ctx));
    }
    let name = stages.get(stage).map(|stage| stage.name.clone()).unwrap_or_default();
    ctx.announce(Event::StageReached { stage: stage as u32 + 1, name });

    let downed = field.players.downed().into_iter();
    let helpless = downed.filter(|player| player.state().awaits_help(ctx.rules()));
    let helpless: Vec<PlayerId> = helpless.map(Player::id).collect();
    for id in helpless {
        match ctx.rules().round.on_stage_change {
            OnStageChange::Revive => cycle::revive(field, ctx, id, Revival::unaided(Method::Stage)),
            OnStageChange::Fail if field.scoreboard.is_running() => {
                return Some(Ending::failed(EndReason::LeftBehind));
            }
            OnStageChange::Fail => {}
        }
    }
    begin_phase(field, npcs, ctx);
    None
}

/// Of the teams that are not wiped and have someone online, the one with most players standing.
fn leading_team(field: &Playfield, ctx: &Context) -> Option<Name> {
    let roster = Roster::of(field, ctx.rules(), ctx.now);
    let playing =
        roster.teams().filter(|(team, it)| it.online > 0 && !field.scoreboard.is_wiped(team));
    let leader = playing.min_by_key(|(_, count)| Reverse((count.standing_online, count.online)));
    leader.map(|(team, _)| team.clone())
}

fn win(field: &mut Playfield, ctx: &mut Context) -> Ending {
    // Only an operator can finish the last stage with no team there to win it.
    let team = leading_team(field, ctx).unwrap_or(DEFAULT_TEAM.into());
    field.scoreboard.set_revives(ctx, true);
    Ending { reason: EndReason::Objective, winner: Some(team) }
}

fn begin_phase(field: &mut Playfield, npcs: &mut Npcs, ctx: &mut Context) {
    let Some(phase) = field.scoreboard.phase(ctx.config) else { return };
    field.scoreboard.begin_phase(ctx.now);
    ctx.announce(Event::PhaseStarted { name: phase.name.clone() });
    field.scoreboard.set_revives(ctx, !phase.no_revives);
    waves::begin(field, npcs, ctx, phase);
    for supply in &phase.supplies {
        field.ground.lay_supply(ctx, supply);
    }
}

fn is_met(until: &Until, since: Tick, players: &Players, npcs: &Npcs, ctx: &Context) -> bool {
    match until {
        Until::Cleared | Until::Weakened(_) => blocking_npc(until, npcs, ctx.config).is_none(),
        Until::Seconds(wait) => since + wait.ticks() <= ctx.now,
        Until::Reach(area) => {
            // The body of someone who has left can never walk there, so it does not count.
            let can_walk = |player: &&Player| player.state().stands() && player.state().is_online();
            let mut standing = players.present().filter(can_walk).peekable();
            standing.peek().is_some()
                && standing.all(|player| area.zone().contains(feet_cell(player.pos())))
        }
    }
}

/// An NPC that keeps the phase from ending.
pub(crate) fn blocking_npc<'a>(
    until: &Until,
    npcs: &'a Npcs,
    config: &WorldConfig,
) -> Option<&'a Npc> {
    npcs.iter().find(|npc| match until {
        Until::Weakened(goal) => {
            npc.tag() == Some(goal.tag.get())
                && npc.health() > goal.health_percent.of(npc.kind(config).health.get())
        }
        _ => matches!(npc.origin(), Origin::Stage(_)),
    })
}
