//! What time does with the effects on players and NPCs: they drain or heal, take hold, and end.

use super::bodies::Bodies;
use super::state::Combat;
use crate::body::{Attacker, Effects, HealthChange, Hit};
use crate::config::{PINNED, WorldConfig};
use crate::entity::{BodyId, PlayerId};
use crate::life::{Player, Playfield};
use crate::npc::Npcs;
use crate::tick::Context;
use secondwind_protocol::Cause;

/// Gives and takes the health that effects have due. It comes just before the damage is dealt, and
/// its hits are dealt first, so that a loss stops at its `least_health`.
pub(crate) fn change_health(
    combat: &mut Combat,
    field: &mut Playfield,
    npcs: &mut Npcs,
    ctx: &mut Context,
) {
    if ctx.config.effects.is_empty() {
        return;
    }
    let (config, now) = (ctx.config, ctx.now);
    let players = field
        .players
        .present_ids(|it| it.state().stands() && it.effects().has_health_due(config, now));
    let others = npcs.ids(|npc| npc.effects().has_health_due(config, now));
    for id in players.into_iter().map(BodyId::from).chain(others.into_iter().map(BodyId::from)) {
        let Some(effects) = of_mut(field, npcs, id) else { continue };
        let changes = effects.take_health_due(config, now);
        let gain = changes.iter().map(|change| change.amount.max(0.0)).sum();
        let mut health = heal(field, npcs, ctx, id, gain);
        for HealthChange { amount, least, by } in changes {
            let most = if least > 0.0 { (health - least).max(0.0) } else { f64::INFINITY };
            let loss = (-amount).clamp(0.0, most);
            health -= loss;
            // Poison goes on working when its giver has changed sides, but for nobody's credit.
            let by = by.and_then(|by| Some(field.players[field.players.named(&by)?].as_attacker()));
            let by =
                by.filter(|by| Bodies::new(&field.players, npcs).may_hurt(&config.rules, by, id));
            combat.add_hits(
                (loss > 0.0).then(|| Hit { by, ..Hit::from_hazard(id, Cause::Effect, loss) }),
            );
        }
    }
}

/// Returns the body's health afterwards.
fn heal(field: &mut Playfield, npcs: &mut Npcs, ctx: &mut Context, id: BodyId, gain: f64) -> f64 {
    match id {
        BodyId::Player(id) => {
            field.players[id].heal(ctx, gain, None);
            field.players[id].health()
        }
        BodyId::Npc(id) => npcs.get_mut(id).map_or(0.0, |npc| {
            npc.heal(ctx, gain);
            npc.health()
        }),
    }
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
    by: &Attacker,
) {
    if !by.effects.is_empty()
        && let Some(effects) = of_mut(field, npcs, target)
    {
        effects.give(&by.effects, ctx.now, by.id.player().and(Some(&by.label)));
    }
}
