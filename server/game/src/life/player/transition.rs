//! The one function that changes a player's state.
//!
//! It ends every timed action that depended on the old state and lifts the old down's grave. So no
//! exit can forget its clean-up, and a down has exactly one outcome: `revived`, `died`, or
//! `removed` when the round is over.

use super::{Player, Timers};
use crate::body::{Effects, HitPoints, Vitals};
use crate::entity::PlayerId;
use crate::life::playfield::Playfield;
use crate::life::state::{Change, State};
use crate::life::{grave, interrupt};
use crate::tick::Context;
use secondwind_protocol::Ticks;

/// Applies a change to a player. One that cannot happen in their state does nothing.
pub(in crate::life) fn transition(
    field: &mut Playfield,
    ctx: &mut Context,
    id: PlayerId,
    change: Change,
) {
    let is_about_life = !matches!(
        change,
        Change::Connect | Change::Disconnect | Change::Lapse | Change::Reclaim | Change::Review
    );
    let player = &field.players[id];
    let in_fight = ctx.now < player.timers.fight_until;
    let Some(next) = player.state.after(change, ctx.rules(), ctx.now, in_fight) else { return };
    let disconnects = player.state.is_online() && !next.is_online();
    let leaves_world = player.state.is_present() && !next.is_present();

    let previous = field.players.update(id, |player| player.enter(next, ctx));

    if disconnects {
        interrupt::abandon(field, ctx, id);
    }
    if is_about_life || leaves_world {
        interrupt::end_actions_around(field, ctx, id);
        if let Some(down) = previous.down() {
            grave::lift(&mut field.players[id], &mut field.terrain, ctx, down);
        }
    }
    // A crash must not undo a change of life, nor bring back a grave that has gone.
    if is_about_life || (leaves_world && previous.down().is_some()) {
        ctx.save_now();
    }
}

impl Player {
    /// Takes on a new state, and returns the old one.
    fn enter(&mut self, next: State, ctx: &Context) -> State {
        let previous = std::mem::replace(&mut self.state, next);
        if self.state.is_online() && !previous.is_online() {
            // The new connection's inputs need a teleport to count from. A fall goes on as it was.
            self.teleport = self.teleport.wrapping_add(1);
            // A reservation is for the whole round, so dropping in does not start it again.
            let offline = previous.offline_since().filter(|_| ctx.rules().round.enabled);
            self.this_round.offline = offline.map_or(Ticks::ZERO, |since| {
                Ticks(self.this_round.offline.0.saturating_add(since.until(ctx.now).0))
            });
            if let State::Away { since, .. } = previous {
                self.postpone(since, since.until(ctx.now));
            }
        }
        if !self.state.is_online() {
            self.choices.forget_connection();
        }
        if self.state.comeback().is_some() {
            self.health = HitPoints::default();
            self.effects = Effects::default();
            self.timers = Timers::default();
            self.vitals = Vitals::default();
        }
        previous
    }
}
