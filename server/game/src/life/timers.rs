//! What the passing of time does to lives: delayed heals, bleed-outs, reservations and respawns.

use super::down::Down;
use super::player::Player;
use super::playfield::Playfield;
use super::state::{Comeback, Life, State};
use super::{cycle, presence};
use crate::config::Rules;
use crate::entity::PlayerId;
use crate::tick::Context;
use crate::timed_action::{TimedAction, TimedActions, Underway};
use secondwind_protocol::{DeathReason, Ticks};

/// Kills the players who asked to give up, unless they were revived earlier in the tick.
pub(crate) fn give_up(field: &mut Playfield, ctx: &mut Context, asked: &[PlayerId]) {
    for &id in asked {
        if field.players[id].state().down().is_some() {
            cycle::die(field, ctx, id, DeathReason::GaveUp, None);
        }
    }
}

pub(crate) fn expire(field: &mut Playfield, ctx: &mut Context) {
    let now = ctx.now;
    let awaits_heal = |player: &Player| player.timers.heal.is_some() && player.state().stands();
    for id in field.players.present_ids(awaits_heal) {
        let player = &mut field.players[id];
        if let Some((_, level)) = player.timers.heal.take_if(|(due, _)| *due <= now) {
            player.raise_health(ctx, level, None);
        }
    }
    for id in field.players.present_ids(|player| player.state().down().is_some()) {
        let player = &mut field.players[id];
        let is_paused = is_paused(&field.actions, ctx.rules(), player);
        let Some(down) = player.down_mut() else { continue };
        if revives_of(&field.actions, id).next().is_some() {
            down.count_help();
        }
        if down.run_timer(now, is_paused) {
            cycle::die(field, ctx, id, DeathReason::Timeout, None);
        }
    }
    presence::review_lingering(field, ctx);
    presence::lapse_reservations(field, ctx);
}

/// Whether a revive is holding a player's bleed-out still.
pub(crate) fn is_paused(actions: &TimedActions, rules: &Rules, player: &Player) -> bool {
    let timer = player.state().down().and_then(Down::timer);
    rules.revive.pauses_timer
        && timer.is_some_and(|timer| holds_clock(actions, player, timer.total))
}

/// Whether a revive of a player may hold a clock that runs for `total`.
///
/// Over all its tries, a down can hold one for only that long again, or for one whole revive if that
/// is longer. So starting and letting go cannot put the end off for ever.
pub(crate) fn holds_clock(actions: &TimedActions, player: &Player, total: Ticks) -> bool {
    let Some(down) = player.state().down() else { return false };
    revives_of(actions, player.id()).any(|revive| down.helped_for() < total.max(revive.total))
}

fn revives_of(actions: &TimedActions, id: PlayerId) -> impl Iterator<Item = &Underway> {
    let all = actions.iter().map(|(_, underway)| underway);
    all.filter(
        move |underway| matches!(underway.action, TimedAction::Revive(patient, _) if patient == id),
    )
}

/// Respawns the players whose wait is over. An offline player respawns on returning.
pub(crate) fn respawn_due(field: &mut Playfield, ctx: &mut Context) {
    if field.scoreboard.is_over() {
        return;
    }
    let now = ctx.now;
    let is_due = |player: &Player| match *player.state() {
        State::Playing(Life::Dead(Comeback::At(due))) => due <= now,
        _ => false,
    };
    for id in field.players.present_ids(is_due) {
        cycle::respawn(field, ctx, id, None);
    }
}
