//! The phase in which timed actions are checked again, and what each does when it completes.

use super::check::check;
use super::facts::Facts;
use super::revive;
use crate::TimedActionKind;
use crate::body::History;
use crate::entity::PlayerId;
use crate::life::cycle::{self, Revival};
use crate::life::{Player, Players, Playfield, interrupt, medical, score};
use crate::npc::Npcs;
use crate::tick::Context;
use crate::timed_action::{Actor, Means, TimedAction, Underway};
use crate::world::{Ground, Stack, Terrain};
use secondwind_protocol::{
    Block, BlockPos, CueKind, DeathReason, Event, Interruption, Name, Outcome, Refusal,
};

/// Digging is heard once in this many ticks, counted back from when the block breaks.
const DIG_CUE_TICKS: u32 = 5;

/// Completes the actions whose time is up: finishers after all the rest.
pub(crate) fn complete_due(
    field: &mut Playfield,
    npcs: &Npcs,
    history: &History,
    ctx: &mut Context,
) {
    let actions = field.actions.iter();
    let mut actors: Vec<_> =
        actions.map(|(actor, underway)| (actor, underway.action.kind())).collect();
    actors.sort_by_key(|&(_, kind)| kind == TimedActionKind::Finish);
    for (actor, _) in actors {
        for helper in with_helpers(field, actor) {
            recheck(field, npcs, history, ctx, helper);
        }
        sound_digging(field, ctx, actor);
        let mut finished = with_helpers(field, actor)
            .into_iter()
            .filter_map(|helper| Some((helper, field.actions.take_finished(helper, ctx.now)?)))
            .collect::<Vec<_>>()
            .into_iter();
        // A shared revive's event names the first helper, who also pays for it.
        if let Some((first, underway)) = finished.next() {
            complete(field, ctx, first, underway.action);
            interrupt::answer(ctx, first, underway.request, Outcome::Done);
        }
        for (helper, underway) in finished {
            if let Some(patient) = underway.action.patient() {
                let player = field.players[patient].name().clone();
                let event = Event::ReviveShared { player, by: underway.by };
                score::count(&mut field.players, ctx, &event);
                ctx.announce(event);
            }
            interrupt::answer(ctx, helper, underway.request, Outcome::Done);
        }
    }
}

/// An actor, or all who share their revive.
fn with_helpers(field: &Playfield, actor: Actor) -> Vec<Actor> {
    let shared = field.actions.of(actor).filter(|underway| underway.share.is_some());
    match shared.and_then(|underway| underway.action.rescued()) {
        Some(patient) => field.actions.helpers(patient),
        None => vec![actor],
    }
}

/// Stops whatever the rules no longer allow, without waiting for the next tick.
pub(crate) fn recheck_all(
    field: &mut Playfield,
    npcs: &Npcs,
    history: &History,
    ctx: &mut Context,
) {
    let actors: Vec<Actor> = field.actions.iter().map(|(actor, _)| actor).collect();
    for actor in actors {
        recheck(field, npcs, history, ctx, actor);
    }
}

fn recheck(field: &mut Playfield, npcs: &Npcs, history: &History, ctx: &mut Context, actor: Actor) {
    let Some(underway) = field.actions.of(actor) else { return };
    let facts = Facts::new(field, history, ctx, underway.rewind);
    let reason = match check(facts, npcs, actor, &underway.action) {
        Ok(()) => return,
        Err(Refusal::OutOfReach) => Interruption::OutOfRange,
        Err(Refusal::RevivesDisabled) => Interruption::RevivesDisabled,
        Err(_) => Interruption::Moot,
    };
    interrupt::stop(field, ctx, actor, reason);
}

fn sound_digging(field: &Playfield, ctx: &mut Context, actor: Actor) {
    if let Some(Underway { action, ends: Some(ends), .. }) = field.actions.of(actor)
        && let TimedAction::Dig(cell, _) | TimedAction::Revive(_, Means::Stone(cell)) = *action
        && ctx.now.until(*ends).0.is_multiple_of(DIG_CUE_TICKS)
    {
        ctx.cue(CueKind::Dig, cell.centre(), Some(actor.body()));
    }
}

/// Carries out an action that has just passed its check.
fn complete(field: &mut Playfield, ctx: &mut Context, actor: Actor, action: TimedAction) {
    match (action, actor.player()) {
        (TimedAction::Finish(victim), Some(by)) => cycle::execute(field, ctx, by, victim),
        (TimedAction::Finish(victim), None) => {
            cycle::die(field, ctx, victim, DeathReason::Finished, None)
        }
        (TimedAction::Dig(cell, block), Some(by)) => {
            dig(&mut field.players[by], &mut field.terrain, &mut field.ground, ctx, cell, block)
        }
        (TimedAction::Revive(patient, means), Some(by)) => revive(field, ctx, by, patient, &means),
        (TimedAction::Treat(patient, item), Some(by)) => {
            treat(&mut field.players, ctx, by, patient, item)
        }
        (TimedAction::Beacon(patient, pad), Some(_)) => {
            field.scoreboard.use_pad(pad);
            cycle::respawn(field, ctx, patient, Some(pad.feet()));
        }
        (TimedAction::Free(victim), Some(by)) => interrupt::free(field, ctx, victim, by),
        // A drag and a pin have no end, and the check allows an NPC nothing else but a finisher.
        (TimedAction::Drag(_) | TimedAction::Pin(_), _) | (_, None) => {}
    }
}

fn dig(
    digger: &mut Player,
    terrain: &mut Terrain,
    ground: &mut Ground,
    ctx: &mut Context,
    cell: BlockPos,
    block: Block,
) {
    terrain.set(cell, Block::Air);
    let item: Name = block.to_string().into();
    if !ctx.config.has_item(&item) {
        return;
    }
    let stack = Stack::new(ctx.config, &item, 1);
    let left_over = digger.inventory_mut().put(ctx.config, &stack);
    if left_over > 0 {
        ground.drop_stack(ctx, stack, terrain.nearest_safe(cell.feet()), None);
    }
}

fn revive(
    field: &mut Playfield,
    ctx: &mut Context,
    by: PlayerId,
    patient: PlayerId,
    means: &Means,
) {
    let rescuer = &mut field.players[by];
    let Some(terms) = revive::terms(ctx.config, rescuer, means) else { return };
    if let Some(item) = &terms.item {
        rescuer.inventory_mut().spend(item);
    }
    match (means, rescuer.cast(ctx.config)) {
        (Means::Kit, _) => rescuer.spend_self_revive(),
        (Means::Skill, Some(cast)) => {
            rescuer.start_cast_cooldown(ctx.now + cast.cooldown_seconds.ticks())
        }
        _ => {}
    }
    let revival = Revival { by: Some(by), method: means.method(), health: terms.health };
    cycle::revive(field, ctx, patient, revival);
}

fn treat(players: &mut Players, ctx: &mut Context, by: PlayerId, patient: PlayerId, item: Name) {
    let Some(treatment) = &ctx.config.item(&item).treatment else { return };
    players[by].inventory_mut().spend(&item);
    let medic = players[by].name().clone();
    let patient = &mut players[patient];
    let event = Event::Treated { player: patient.name().clone(), by: medic.clone(), item };
    patient.tell_team(ctx, Some(by.into()), event);
    medical::treat(patient, ctx, (by, medic), treatment);
}
