//! Starting a timed action, and every way of stopping one short.

use super::place;
use super::players::Players;
use super::playfield::Playfield;
use crate::TimedActionKind;
use crate::config::Rules;
use crate::entity::PlayerId;
use crate::hook::Decision;
use crate::tick::{Context, Rewind, require};
use crate::timed_action::{Actor, Share, TimedAction, Underway};
use secondwind_protocol::{
    BlockPos, Event, Interruption, Name, Outcome, PlayerOption, Refusal, TICKS_PER_SECOND, Tick,
    Ticks,
};

/// Every start and stop of an action on a player is told to their team and logged. So someone who
/// keeps dropping them gets five for nothing, and after that one a second.
const RESTART_COST: Ticks = Ticks(TICKS_PER_SECOND);
const RESTART_ALLOWANCE: Ticks = Ticks(5 * TICKS_PER_SECOND);

/// A timed action that has passed its check.
pub(crate) struct Start {
    pub actor: Actor,
    /// The actor's name in events.
    pub by: Name,
    pub action: TimedAction,
    /// How long all of it takes.
    pub total: Ticks,
    pub request: Option<u32>,
    pub rewind: Rewind,
}

impl Start {
    /// Describes the start as a decision for the hooks.
    pub fn to_decision(&self, players: &Players) -> Decision {
        let name = |id: PlayerId| players[id].name().clone();
        let (by, seconds) = (self.by.clone(), self.total.seconds());
        let item = match &self.action {
            TimedAction::Revive(patient, means) => {
                return Decision::Revive {
                    player: name(*patient),
                    by,
                    method: means.method(),
                    seconds,
                };
            }
            TimedAction::Treat(_, item) => Some(item.clone()),
            _ => None,
        };
        let player = self.action.patient().map(name);
        Decision::Action { action: self.action.kind(), player, by, item, seconds }
    }
}

/// Starts an action in place of whatever its actor was doing. If it is refused, that goes on.
pub(crate) fn start(field: &mut Playfield, ctx: &mut Context, start: Start) -> Result<(), Refusal> {
    let Start { actor, ref action, .. } = start;
    if !field.actions.is_doing(actor, action) {
        check_restarts(field, ctx.now, actor, action)?;
        let has_turn = may_share(field, ctx.rules(), actor, action)
            || field.actions.take_turn(actor, action, ctx.now);
        require(has_turn, Refusal::Busy)?;
    }
    begin(field, ctx, start);
    Ok(())
}

/// Starts an action whose turn has come.
fn begin(field: &mut Playfield, ctx: &mut Context, start: Start) {
    let Start { actor, by, action, total, request, rewind } = start;
    // Asking again for what is under way must not lose its progress.
    if field.actions.is_doing(actor, &action) {
        let earlier = field.actions.replace_request(actor, request);
        return answer(ctx, actor, earlier, Outcome::Interrupted(Interruption::Released));
    }
    stop(field, ctx, actor, Interruption::Released);
    if let TimedAction::Drag(patient) = action {
        take_over(field, ctx, actor, patient);
    }
    if let (Some(id), &TimedAction::Finish(victim)) = (actor.player(), &action) {
        field.players[id].end_invulnerability();
        // So that the victim cannot take their body out of the world by leaving.
        field.players[victim].note_fight(ctx);
    }

    let down = action.rescued().and_then(|patient| field.players[patient].state().down());
    let left = total.scaled(1.0 - down.map_or(0.0, |down| down.progress()));
    let ends = (!action.is_endless()).then(|| ctx.now + left);
    let share = may_share(field, ctx.rules(), actor, &action)
        .then_some(Share { since: ctx.now, alone: total });
    let shared_so_far = share.and(action.rescued()).and_then(|patient| {
        let first = *field.actions.helpers(patient).first()?;
        Some((patient, field.actions.of(first)?.progress(ctx.now)))
    });
    let underway = Underway { action, by, ends, total, request, rewind, share };
    announce(&mut field.players, ctx, actor, &underway, None);
    field.actions.insert(actor, underway);
    if let Some((patient, progress)) = shared_so_far {
        field.actions.share_out(patient, progress, ctx.now);
    }
}

/// Starts a revive in place of the one that `holder` has under way, from the progress of that one.
pub(crate) fn hand_over(field: &mut Playfield, ctx: &mut Context, holder: Actor, start: Start) {
    let progress = field.actions.of(holder).map_or(0.0, |underway| underway.progress(ctx.now));
    stop(field, ctx, holder, Interruption::Moot);
    if let Some(down) = start.action.rescued().and_then(|id| field.players[id].down_mut()) {
        down.keep_progress(start.actor, progress);
    }
    begin(field, ctx, start);
}

/// Whether `revive.helpers` leaves room for this actor to share a revive. Nobody counts twice.
fn may_share(field: &Playfield, rules: &Rules, actor: Actor, action: &TimedAction) -> bool {
    let most = rules.revive.helpers.get() as usize;
    let patient = action.rescued().filter(|_| most > 1 && action.can_be_shared());
    patient.is_some_and(|patient| {
        let helpers = field.actions.helpers(patient);
        let has_other_rival = field.actions.rivals(actor, action).any(|(_, it)| it.share.is_none());
        helpers.len() < most
            && !has_other_rival
            && helpers.iter().all(|helper| helper.body() != actor.body())
    })
}

/// What [`start`] would answer now.
pub(crate) fn check_start(
    field: &Playfield,
    rules: &Rules,
    now: Tick,
    actor: Actor,
    action: &TimedAction,
) -> Result<(), Refusal> {
    if field.actions.is_doing(actor, action) {
        return Ok(());
    }
    check_restarts(field, now, actor, action)?;
    let has_turn =
        may_share(field, rules, actor, action) || field.actions.has_turn(actor, action, now);
    require(has_turn, Refusal::Busy)
}

fn check_restarts(
    field: &Playfield,
    now: Tick,
    actor: Actor,
    action: &TimedAction,
) -> Result<(), Refusal> {
    let (Some(id), Some(_)) = (actor.player(), action.patient()) else { return Ok(()) };
    require(may_restart(&field.players[id], now), Refusal::Cooldown)
}

/// Whether a player has abandoned few enough actions lately to start another.
pub(crate) fn may_restart(player: &super::Player, now: Tick) -> bool {
    player.restart_debt <= now + RESTART_ALLOWANCE
}

/// A body has one carrier, so someone whose turn has come takes it from the last.
fn take_over(field: &mut Playfield, ctx: &mut Context, actor: Actor, patient: PlayerId) {
    let drag = TimedAction::Drag(patient);
    let carrier = field.actions.rivals(actor, &drag).next().map(|(carrier, _)| carrier);
    if let Some(carrier) = carrier {
        stop(field, ctx, carrier, Interruption::Moot);
    }
    field.actions.begin_drag(actor, patient, ctx.now);
}

/// Stops whatever `actor` is doing.
pub(crate) fn stop(field: &mut Playfield, ctx: &mut Context, actor: Actor, reason: Interruption) {
    let Some(underway) = field.actions.take_unfinished(actor) else { return };
    // Progress survives a blow, even one that fells the rescuer, but not giving up or leaving.
    let was_beaten = match reason {
        Interruption::Damaged | Interruption::Suppressed => true,
        Interruption::RescuerLost => {
            actor.player().is_some_and(|id| field.players[id].state().is_online())
        }
        _ => false,
    };
    let kept = if was_beaten { ctx.rules().revive.progress_kept_percent.share() } else { 0.0 };
    if let Some(patient) = underway.action.rescued()
        && let Some(down) = field.players[patient].down_mut()
    {
        down.keep_progress(actor, kept * underway.progress(ctx.now));
    }
    if let (Some(_), Some(patient)) = (underway.share, underway.action.rescued()) {
        field.actions.share_out(patient, underway.progress(ctx.now), ctx.now);
    }
    if let TimedAction::Drag(patient) = underway.action {
        place::set_down(field, ctx, patient);
    }
    if let (Some(id), Some(_)) = (actor.player(), underway.action.patient())
        && matches!(reason, Interruption::Released | Interruption::OutOfRange)
    {
        let player = &mut field.players[id];
        player.restart_debt = player.restart_debt.max(ctx.now) + RESTART_COST;
    }
    announce(&mut field.players, ctx, actor, &underway, Some(reason));
    answer(ctx, actor, underway.request, Outcome::Interrupted(reason));
}

/// A player breaks the pin on another.
pub(crate) fn free(field: &mut Playfield, ctx: &mut Context, victim: PlayerId, by: PlayerId) {
    let Some(holder) = field.actions.holder_of(victim) else { return };
    field.actions.take_unfinished(holder);
    let (victim, name) = (&field.players[victim], field.players[by].name().clone());
    let event = Event::Freed { player: victim.name().clone(), by: Some(name) };
    victim.tell_team(ctx, Some(by.into()), event);
}

/// A hit or a near miss stops anything that takes care, but not digging, dragging or a pin.
pub(crate) fn flinch(field: &mut Playfield, ctx: &mut Context, actor: Actor, reason: Interruption) {
    if field.actions.of(actor).is_some_and(|underway| !underway.action.is_labour()) {
        stop(field, ctx, actor, reason);
    }
}

/// A player lets go. With `tap_revive`, that does not end a revive.
pub(crate) fn release(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    let taps = field.players[id].has_option(PlayerOption::TapRevive, ctx.rules());
    let action = field.actions.of(id).map(|underway| &underway.action);
    if !(taps && matches!(action, Some(TimedAction::Revive(..)))) {
        stop(field, ctx, id.into(), Interruption::Released);
    }
}

/// A player has left: what they were doing ends with no outcome sent, and they lose their turns.
pub(super) fn abandon(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    field.actions.replace_request(id.into(), None);
    field.actions.forget_waits_of(id.into());
    stop_all_by(field, ctx, id);
}

fn stop_all_by(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    for actor in [id.into(), Actor::hands_free(id)] {
        stop(field, ctx, actor, Interruption::RescuerLost);
    }
}

/// Ends the timed actions by and on a player whose state has changed. Only a treatment of the
/// player goes on, if its own check still passes.
pub(super) fn end_actions_around(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    let others = field.actions.on(id).filter(|(_, action)| action.kind() != TimedActionKind::Treat);
    let others: Vec<Actor> = others.map(|(actor, _)| actor).collect();
    for actor in others {
        stop(field, ctx, actor, Interruption::Moot);
    }
    stop_all_by(field, ctx, id);
    field.actions.forget_waits_for(id);
}

/// Gives an action's request its outcome, if one is waiting.
pub(crate) fn answer(ctx: &mut Context, actor: Actor, request: Option<u32>, outcome: Outcome) {
    if let (Some(player), Some(request)) = (actor.player(), request) {
        ctx.answer(player, request, outcome);
    }
}

/// Announces that an action has begun, or has stopped short for a reason.
fn announce(
    players: &mut Players,
    ctx: &mut Context,
    actor: Actor,
    underway: &Underway,
    stopped: Option<Interruption>,
) {
    use TimedAction::*;
    let Some(patient) = underway.action.patient() else { return };
    let patient = &mut players[patient];
    let player = patient.name().clone();
    let by = underway.by.clone();
    let event = match (underway.action.clone(), stopped) {
        (Dig(..) | Free(_), _) => return,
        (Pin(_), None) => Event::Pinned { player, by },
        (Pin(_), Some(_)) => Event::Freed { player, by: None },
        (Revive(..), None) => Event::ReviveStarted { player, by },
        (Revive(..), Some(reason)) => Event::ReviveInterrupted { player, by, reason },
        (Treat(_, item), None) => Event::TreatmentStarted { player, by, item },
        (Treat(_, item), Some(reason)) => Event::TreatmentInterrupted { player, by, item, reason },
        (Finish(_), None) => Event::FinisherStarted { player, by },
        (Finish(_), Some(reason)) => Event::FinisherInterrupted { player, by, reason },
        (Drag(_), None) => Event::DragStarted { player, by },
        (Drag(_), Some(reason)) => Event::DragEnded { player, by, reason },
        (Beacon(_, BlockPos { x, y, z }), None) => Event::BeaconStarted { player, by, x, y, z },
        (Beacon(..), Some(reason)) => Event::BeaconInterrupted { player, by, reason },
    };
    patient.count(ctx, &event);
    match underway.action {
        Beacon(..) => ctx.announce(event),
        _ => patient.tell_team(ctx, Some(actor.body()), event),
    }
}
