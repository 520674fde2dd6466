//! What time does with the effects on players and NPCs: they drain or heal, take hold, and end.

use super::state::Combat;
use crate::body::{Effects, Hit};
use crate::config::{EffectTimes, PINNED, WorldConfig};
use crate::entity::{BodyId, PlayerId};
use crate::life::{Player, Playfield};
use crate::npc::Npcs;
use crate::tick::Context;
use secondwind_protocol::{Cause, TICKS_PER_SECOND};

/// Once a second, gives and takes each effect's `health_per_second`. It comes first in its tick, so
/// an effect of ten seconds acts ten times, in whatever phase it was given.
pub(crate) fn change_health(
    combat: &mut Combat,
    field: &mut Playfield,
    npcs: &mut Npcs,
    ctx: &mut Context,
) {
    if ctx.config.effects.is_empty() || !ctx.now.0.is_multiple_of(TICKS_PER_SECOND.into()) {
        return;
    }
    let mut hurt = |id: BodyId, loss: f64| {
        combat.add_hits((loss > 0.0).then(|| Hit::from_hazard(id, Cause::Effect, loss)));
    };
    let is_affected = |player: &Player| player.state().stands() && !player.effects().is_empty();
    for id in field.players.present_ids(is_affected) {
        let player = &field.players[id];
        let (gain, loss) = gain_and_loss(player.effects(), ctx.config, player.health());
        hurt(id.into(), loss);
        if gain > 0.0 {
            field.players[id].heal(ctx, gain, None);
        }
    }
    for id in npcs.ids(|npc| !npc.effects().is_empty()) {
        let Some(npc) = npcs.get_mut(id) else { continue };
        let (gain, loss) = gain_and_loss(npc.effects(), ctx.config, npc.health());
        hurt(id.into(), loss);
        npc.heal(ctx, gain);
    }
}

fn gain_and_loss(effects: &Effects, config: &WorldConfig, health: f64) -> (f64, f64) {
    let (mut gain, mut loss) = (0.0, 0.0);
    for effect in effects.iter(config) {
        let (rate, least) = (effect.health_per_second.get(), effect.least_health.get());
        let most = if least > 0.0 { (health - loss - least).max(0.0) } else { f64::INFINITY };
        gain += rate.max(0.0);
        loss += (-rate).clamp(0.0, most);
    }
    (gain, loss)
}

/// The last word on effects in a tick: those whose time is up end, and those whose cause lasts hold.
pub(crate) fn review(field: &mut Playfield, npcs: &mut Npcs, ctx: &Context) {
    let pinned: Vec<PlayerId> = field.actions.pins().map(|(_, victim)| victim).collect();
    let next_of = |player: &Player| {
        let mut held = Vec::from_iter(for_low_health(player, ctx.config));
        held.extend(pinned.contains(&player.id()).then_some(PINNED));
        Some((player.id(), player.effects().after_tick(ctx.config, ctx.now, &held)?))
    };
    for (id, next) in Vec::from_iter(field.players.present().filter_map(next_of)) {
        *field.players[id].effects_mut() = next;
    }
    let changes = npcs
        .iter()
        .filter_map(|npc| Some((npc.id(), npc.effects().after_tick(ctx.config, ctx.now, &[])?)));
    for (id, next) in Vec::from_iter(changes) {
        if let Some(npc) = npcs.get_mut(id) {
            *npc.effects_mut() = next;
        }
    }
}

fn for_low_health<'a>(player: &Player, config: &'a WorldConfig) -> impl Iterator<Item = &'a str> {
    let full = config.rules.player.health.get();
    let held = config.effects.iter().filter(move |(_, effect)| {
        player.state().stands() && player.health_to_come() < effect.below_health_percent.of(full)
    });
    held.map(|(name, _)| &**name.get())
}

/// A body's effects, unless it has died.
pub(crate) fn of_mut<'a>(
    field: &'a mut Playfield,
    npcs: &'a mut Npcs,
    id: BodyId,
) -> Option<&'a mut Effects> {
    match id {
        BodyId::Player(id) => {
            let player = &mut field.players[id];
            player.state().has_body().then(|| player.effects_mut())
        }
        BodyId::Npc(id) => Some(npcs.get_mut(id)?.effects_mut()),
    }
}

/// Gives a body the effects of the weapon that has hurt it.
pub(super) fn inflict(
    field: &mut Playfield,
    npcs: &mut Npcs,
    ctx: &Context,
    target: BodyId,
    times: &EffectTimes,
) {
    if !times.is_empty()
        && let Some(effects) = of_mut(field, npcs, target)
    {
        effects.give(times, ctx.now);
    }
}
