//! Judging a round at the end of each tick, and giving the next one a fresh world.

use super::{bots, duel, ending, lobby, ring, stage, waves, wipe};
use crate::action::complete;
use crate::combat::Combat;
use crate::entity::PlayerId;
use crate::life::{Comeback, Player, Playfield, Roster, cycle, presence};
use crate::npc::{self, HookCaller, Npcs};
use crate::scoreboard::RoundState;
use crate::tick::Context;
use secondwind_protocol::Event;

/// Brings the world's NPCs and supplies in line with its file. An entry that is new is placed, and
/// one that has gone takes what is left of it along. The others stay as play has left them.
pub(crate) fn populate(field: &mut Playfield, npcs: &mut Npcs, ctx: &mut Context) {
    npc::placed::follow_file(npcs, field, ctx);
    field.npc_places = npcs.places();
    field.ground.follow_file(ctx);
}

/// The last phase of a tick. A win is looked for before a wipe.
pub(crate) fn judge(
    field: &mut Playfield,
    npcs: &mut Npcs,
    combat: &mut Combat,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
) {
    match *field.scoreboard.state() {
        RoundState::Over { next, .. } if next <= ctx.now => next_round(field, npcs, combat, ctx),
        RoundState::Over { .. } => {}
        RoundState::Unstarted if ctx.rules().has_lobby() => {
            if lobby::advance(&field.players, &mut field.scoreboard, ctx) {
                let waiting = field.players.present_ids(|player| player.state().is_online());
                start(field, npcs, ctx, waiting);
            }
        }
        RoundState::Unstarted | RoundState::Running { .. } => {
            bots::fill(field, npcs, ctx);
            ring::end_absent_downs(field, ctx);
            count_squad(field, ctx);
            waves::direct(field, ctx);
            let by_stage = stage::advance(field, npcs, ctx, hooks);
            ending::propose(field, npcs, ctx, hooks, by_stage);
            let by_wipe = wipe::judge_teams(field, ctx);
            ending::propose(field, npcs, ctx, hooks, by_wipe);
            let by_grace = wipe::judge_consciousness(field, ctx);
            ending::propose(field, npcs, ctx, hooks, by_grace);
            let by_time = ending::call_time(field, ctx);
            ending::propose(field, npcs, ctx, hooks, by_time);
            if field.scoreboard.is_running() {
                ring::enforce_sudden_death(field, ctx);
                presence::admit_watchers(field, ctx);
                bots::give_way(field, ctx);
            }
        }
    }
    if field.scoreboard.stop_revives_if_due(ctx) {
        complete::recheck_all(field, npcs, combat.history(), ctx);
    }
}

fn next_round(field: &mut Playfield, npcs: &mut Npcs, combat: &mut Combat, ctx: &mut Context) {
    duel::call_a_draw(field, ctx);
    for id in ids(field.players.entrants(), |_| true) {
        presence::unseat(field, ctx, id);
    }
    bots::end_round(field, ctx);
    let waiting = field.players.present_ids(|player| player.state().is_online());
    field.scoreboard.set_revives(ctx, true);
    for id in npcs.ids(|_| true) {
        npc::death::remove(npcs, field, ctx, id);
    }
    npcs.forget_round();
    combat.clear_projectiles();
    field.ground.clear();
    field.terrain.reset();
    field.scoreboard.reset();
    ctx.set_counting(true);

    populate(field, npcs, ctx);
    if !ctx.rules().has_lobby() {
        start(field, npcs, ctx, waiting);
    }
}

/// Starts a round, if anyone is waiting for it, and gives out its places.
fn start(field: &mut Playfield, npcs: &Npcs, ctx: &mut Context, mut waiting: Vec<PlayerId>) {
    let getting_in = lobby::line_up(&field.players, ctx.config, &mut waiting);
    // Among the admitted, players who chose a team go before players who could fill it up.
    waiting[..getting_in].sort_by_key(|&id| field.players[id].choices().team.is_none());
    for id in waiting {
        field.scoreboard.start_round(ctx);
        if presence::admit(field, ctx, id) {
            ctx.announce(Event::Respawned { player: field.players[id].name().clone() });
        }
    }
    bots::fill(field, npcs, ctx);
    count_squad(field, ctx);
}

/// Starts a round after the rules have changed, for players who already play or who need no lobby.
pub(crate) fn start_if_played(field: &mut Playfield, npcs: &Npcs, ctx: &mut Context) {
    if *field.scoreboard.state() != RoundState::Unstarted {
        return;
    }
    let is_played = field.players.present().any(|player| player.state().holds_place());
    if is_played && field.players.anyone_online() {
        field.scoreboard.start_round(ctx);
    }
    if !field.scoreboard.is_in_lobby(ctx.rules()) {
        let is_waiting = |player: &Player| player.state().is_watching();
        start(field, npcs, ctx, field.players.present_ids(is_waiting));
    }
}

fn count_squad(field: &mut Playfield, ctx: &Context) {
    if ctx.rules().scaling.is_set() {
        let roster = Roster::of(field, ctx.rules(), ctx.now);
        field.scoreboard.count_squad(roster.squad());
        field.scoreboard.shrink_pool(ctx.rules(), roster.most_places());
    }
}

/// Under rules that have no rounds there is no next one, so nobody may be left waiting for it.
pub(crate) fn release_the_waiting(field: &mut Playfield, ctx: &mut Context) {
    if ctx.rules().round.enabled {
        return;
    }
    if *field.scoreboard.state() != RoundState::Unstarted {
        field.scoreboard.cancel_round();
        bots::end_round(field, ctx);
        for id in ids(field.players.entrants(), |player| player.state().comeback().is_some()) {
            let state = field.players[id].state();
            if state.is_watching() && state.is_online() {
                presence::admit(field, ctx, id);
            }
            cycle::reschedule(field, ctx, id, Comeback::At(ctx.now));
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
