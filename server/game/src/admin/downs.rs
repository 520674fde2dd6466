//! The commands that change a down that is under way.

use super::refusal::refuse_if;
use crate::action::{self, Facts};
use crate::combat::Combat;
use crate::entity::PlayerId;
use crate::life::interrupt::{self, Start};
use crate::life::{Player, Playfield};
use crate::tick::{CommandError, Context, Rewind};
use crate::timed_action::{Actor, Means, TimedAction};
use secondwind_protocol::Ticks;

pub(super) fn check_down(player: &Player) -> Result<(), CommandError> {
    let state = player.state();
    let why = format!("not_downed: {} is {}", player.name(), state.life_state());
    refuse_if(state.open_down().is_none(), why)
}

pub(super) fn set_time_left(
    player: &mut Player,
    ctx: &Context,
    seconds: f64,
) -> Result<(), CommandError> {
    check_down(player)?;
    let now = player.state().clock(ctx.now);
    if let Some(down) = player.down_mut() {
        down.set_time_left(now, Ticks::from_seconds(seconds).max(Ticks(1)));
    }
    Ok(())
}

/// Starts a revive that leaves the rescuer's hands free, in place of one that they hold.
pub(super) fn start_revive(
    field: &mut Playfield,
    combat: &Combat,
    ctx: &mut Context,
    [patient, rescuer]: [PlayerId; 2],
    seconds: f64,
) -> Result<(), CommandError> {
    let [player, by] = [patient, rescuer].map(|id| field.players[id].name().clone());
    let refused = |why| CommandError::new(format!("{why}: {by} cannot revive {player}"));
    let (actor, action) = (Actor::hands_free(rescuer), TimedAction::Revive(patient, Means::Script));
    let facts = Facts::new(field, combat.history(), ctx, Rewind::NONE);
    action::check_player(facts, rescuer, &action).map_err(refused)?;
    field.players[rescuer].check_able(ctx.config).map_err(refused)?;
    refuse_if(field.actions.of(actor).is_some(), format!("{by} has such a revive under way"))?;
    let total = Ticks::from_seconds(seconds).max(Ticks(1));
    let start = Start { actor, by: by.clone(), action, total, request: None, rewind: Rewind::NONE };
    if field.actions.of(rescuer).is_some_and(|held| held.action.rescued() == Some(patient)) {
        interrupt::hand_over(field, ctx, rescuer.into(), start);
        return Ok(());
    }
    interrupt::start(field, ctx, start).map_err(refused)
}
