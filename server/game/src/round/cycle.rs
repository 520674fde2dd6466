//! Judging a round at the end of each tick, and giving the next one a fresh world.

use super::{stage, wipe};
use crate::action::complete;
use crate::combat::Combat;
use crate::entity::PlayerId;
use crate::life::{Comeback, Player, Playfield, cycle, presence};
use crate::npc::{self, Npcs, Origin};
use crate::scoreboard::RoundState;
use crate::tick::Context;
use crate::world::{Ground, Terrain};
use secondwind_protocol::Event;

/// Puts a fresh world's NPCs and supplies in it.
pub(crate) fn populate(npcs: &mut Npcs, ground: &mut Ground, terrain: &Terrain, ctx: &mut Context) {
    for spawn in &ctx.config.spawns {
        npcs.spawn(terrain, ctx, spawn, Origin::World(spawn.respawn_wait()));
    }
    ground.lay_supplies(ctx, &ctx.config.supplies);
}

/// The last phase of a tick. A win is looked for before a wipe.
pub(crate) fn judge(
    field: &mut Playfield,
    npcs: &mut Npcs,
    combat: &mut Combat,
    ctx: &mut Context,
) {
    match field.scoreboard.state() {
        RoundState::Over { next, .. } if next <= ctx.now => next_round(field, npcs, combat, ctx),
        RoundState::Over { .. } => {}
        RoundState::Unstarted | RoundState::Running { .. } => {
            stage::advance(field, npcs, ctx);
            wipe::judge_teams(field, ctx);
            wipe::judge_consciousness(field, ctx);
        }
    }
    if field.scoreboard.stop_revives_if_due(ctx) {
        complete::recheck_all(field, npcs, combat.history(), ctx);
    }
}

fn next_round(field: &mut Playfield, npcs: &mut Npcs, combat: &mut Combat, ctx: &mut Context) {
    // Those who had to watch are first in line.
    let mut waiting = field.players.present_ids(|player| player.state().is_online());
    waiting.sort_by_key(|&id| !field.players[id].state().is_watching());
    for id in ids(field.players.in_round(), |_| true) {
        presence::unseat(field, ctx, id);
    }
    field.scoreboard.set_revives(ctx, true);
    for id in npcs.ids(|_| true) {
        npc::death::remove(npcs, field, ctx, id);
    }
    npcs.forget_the_dead();
    combat.clear_projectiles();
    field.ground.clear();
    field.terrain.reset();
    field.scoreboard.reset();

    populate(npcs, &mut field.ground, &field.terrain, ctx);
    for id in waiting {
        field.scoreboard.start_round(ctx);
        if presence::admit(field, ctx, id) {
            ctx.announce(Event::Respawned { player: field.players[id].name().clone() });
        }
    }
}

/// Under rules that have no rounds there is no next one, so nobody may be left waiting for it.
pub(crate) fn release_the_waiting(field: &mut Playfield, ctx: &mut Context) {
    if ctx.rules().round.enabled {
        return;
    }
    if field.scoreboard.state() != RoundState::Unstarted {
        field.scoreboard.cancel_round();
        for id in ids(field.players.in_round(), |player| player.state().comeback().is_some()) {
            let state = field.players[id].state();
            if state.is_watching() && state.is_online() {
                presence::admit(field, ctx, id);
            } else {
                cycle::reschedule(field, ctx, id, Comeback::At(ctx.now));
            }
        }
    }
    presence::review_lingering(field, ctx);
    // The rule that they were waiting on may have gone too.
    let is_stranded = |player: &Player| {
        matches!(player.state().comeback(), Some(Comeback::Beacon | Comeback::Never))
    };
    for id in ids(field.players.holding_places(), is_stranded) {
        let back = cycle::comeback(&field.players[id], &field.scoreboard, ctx);
        cycle::reschedule(field, ctx, id, back);
    }
}

fn ids(players: Vec<&Player>, wanted: impl Fn(&Player) -> bool) -> Vec<PlayerId> {
    players.into_iter().filter(|player| wanted(player)).map(Player::id).collect()
}
