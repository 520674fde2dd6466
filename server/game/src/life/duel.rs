//! How a duel changes the two lives in it. `round/duel.rs` decides who fights, and when.

use super::player::transition::transition;
use super::playfield::Playfield;
use super::state::{Change, Comeback};
use super::{cycle, place};
use crate::body::HitPoints;
use crate::entity::PlayerId;
use crate::tick::Context;
use glam::DVec3;
use secondwind_protocol::Event;

/// Gives two dead players a body each, at the two corners of the room.
pub(crate) fn start(
    field: &mut Playfield,
    ctx: &mut Context,
    fighters: [PlayerId; 2],
    corners: [DVec3; 2],
) {
    let [first, second] = fighters;
    let ends = ctx.now + ctx.rules().duel.seconds.ticks();
    for (id, opponent, corner) in [(first, second, corners[0]), (second, first, corners[1])] {
        transition(field, ctx, id, Change::StartDuel { opponent, ends });
        let player = &mut field.players[id];
        player.health = HitPoints::new(ctx.rules().player.health.get());
        player.this_round.duelled = true;
        place::put_new(field, ctx, id, corner);
    }
    let [player, opponent] = fighters.map(|id| field.players[id].name().clone());
    ctx.announce(Event::DuelStarted { player, opponent });
}

/// Someone who has nobody to fight comes back, and that uses up their duel.
pub(crate) fn win_unopposed(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    field.players[id].this_round.duelled = true;
    cycle::respawn(field, ctx, id, None);
}

/// Makes a player lose their duel. A player who is in no duel is left alone.
pub(crate) fn lose(field: &mut Playfield, ctx: &mut Context, loser: PlayerId) {
    if let Some(opponent) = field.players[loser].state().opponent() {
        end(field, ctx, [loser, opponent], Some(opponent));
    }
}

/// Puts both fighters back in the line. In sudden death there is none, and nothing left to win.
pub(crate) fn call_off(field: &mut Playfield, ctx: &mut Context, fighters: [PlayerId; 2]) {
    ctx.announce(Event::DuelEnded { player: None });
    let back = if field.scoreboard.is_sudden_death() { Comeback::Never } else { next_duel(ctx) };
    for id in fighters {
        transition(field, ctx, id, Change::EndDuel(back));
    }
}

fn next_duel(ctx: &Context) -> Comeback {
    Comeback::Duel(ctx.now + ctx.rules().duel.wait_seconds.ticks())
}

/// Ends a duel, in a draw if there is no winner. The loser was dead already, so it is no death.
pub(crate) fn end(
    field: &mut Playfield,
    ctx: &mut Context,
    fighters: [PlayerId; 2],
    winner: Option<PlayerId>,
) {
    ctx.announce(Event::DuelEnded { player: winner.map(|id| field.players[id].name().clone()) });
    for id in fighters {
        let back = if Some(id) == winner && !field.scoreboard.is_sudden_death() {
            Comeback::At(ctx.now)
        } else if ctx.rules().round.enabled {
            Comeback::Never
        } else {
            // There is no next round to wait for, so the loser tries again.
            next_duel(ctx)
        };
        transition(field, ctx, id, Change::EndDuel(back));
    }
}
