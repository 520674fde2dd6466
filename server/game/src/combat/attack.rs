//! Attacks: who may make one, and what it costs them.

use super::bodies::Bodies;
use super::projectile::Launch;
use super::state::Combat;
use crate::body::Attacker;
use crate::config::{Rules, Weapon};
use crate::entity::PlayerId;
use crate::hook::{Decision, Topic};
use crate::life::{Life, Player, Playfield, interrupt};
use crate::npc::{Attack, AttackKind, HookCaller, Npcs};
use crate::tick::{Context, Rewind, require};
use glam::DVec3;
use secondwind_protocol::Refusal::{
    self, Cooldown, Dead, Downed, Helpless, NoItem, NoTarget, NotAllowed,
};
use secondwind_protocol::{EntityId, Interruption, Name, Ticks, movement};

/// Whether a player's state lets them take up or use this weapon, or something that is none.
pub(crate) fn check_armed(
    player: &Player,
    rules: &Rules,
    weapon: Option<&Weapon>,
) -> Result<(), Refusal> {
    match player.state().life() {
        Some(Life::Downed(_)) => {
            require(rules.down.last_stand && weapon.is_some_and(|weapon| weapon.sidearm), Downed)
        }
        _ => require(player.state().has_body(), Dead),
    }
}

/// A player strikes with the melee weapon that they hold, or else with a fist.
pub(crate) fn strike(
    combat: &mut Combat,
    field: &mut Playfield,
    npcs: &Npcs,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    (id, rewind): (PlayerId, Rewind),
    target: EntityId,
) -> Result<(), Refusal> {
    let rules = &ctx.rules().combat;
    let player = &field.players[id];
    let weapon = player.inventory().weapon(ctx.config).filter(|weapon| weapon.shot.is_none());
    check_armed(player, ctx.rules(), weapon)?;
    let bodies = Bodies::new(&field.players, npcs);
    let target = bodies.find(target).filter(|&target| target != id.into()).ok_or(NoTarget)?;
    let from = player.pos();
    let body = bodies.get(target).ok_or(NoTarget)?;
    let check_range = |to| field.terrain.check_range(from, to, rules.strike_range.get());
    check_range(body.pos()).or_else(|_| check_range(combat.history.pos(target, body, rewind)))?;

    let (damage, cooldown) = match weapon {
        Some(weapon) => (weapon.damage, weapon.cooldown_seconds),
        None => (rules.fist_damage, rules.fist_seconds),
    };
    approve(field, npcs, ctx, hooks, id, weapon, bodies.label(target))?;
    let by = pay_for_attack(field, ctx, id, weapon, cooldown.ticks());
    let body = Bodies::new(&field.players, npcs).get(target);
    combat.swing(ctx, by, from, target, body, damage.get());
    Ok(())
}

/// A player fires the ranged weapon that they hold.
pub(crate) fn shoot(
    combat: &mut Combat,
    field: &mut Playfield,
    npcs: &Npcs,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    (id, rewind): (PlayerId, Rewind),
    at: DVec3,
) -> Result<(), Refusal> {
    let player = &field.players[id];
    let weapon = player.inventory().weapon(ctx.config).filter(|weapon| weapon.shot.is_some());
    check_armed(player, ctx.rules(), weapon)?;
    let weapon = weapon.ok_or(NoItem)?;
    let fired_from = player.inventory().in_hand(ctx.config).ok_or(NoItem)?.clone();
    let from = player.pos();
    require((at - from - movement::EYES).try_normalize().is_some(), NoTarget)?;
    approve(field, npcs, ctx, hooks, id, Some(weapon), None)?;
    let by = pay_for_attack(field, ctx, id, Some(weapon), weapon.cooldown_seconds.ticks());
    combat.shoot(ctx, Launch { by, from, at, weapon, fired_from, rewind });
    Ok(())
}

/// The last checks of an attack: the player's effects, ammunition and wait, and then the hooks.
fn approve(
    field: &Playfield,
    npcs: &Npcs,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    id: PlayerId,
    weapon: Option<&Weapon>,
    target: Option<Name>,
) -> Result<(), Refusal> {
    let player = &field.players[id];
    let ammo = weapon.and_then(|weapon| weapon.ammo.as_ref());
    require(player.effects().can_attack(ctx.config), Helpless)?;
    require(ammo.is_none_or(|ammo| player.inventory().has(ammo.get())), NoItem)?;
    require(player.timers().attack_ready <= ctx.now, Cooldown)?;
    if hooks.wants(Topic::Attack) {
        let item = weapon.and(player.inventory().in_hand(ctx.config)).cloned();
        let asked = Decision::Attack { by: player.name().clone(), target, item };
        if let Err(reason) = hooks.ask(field, npcs, ctx, asked) {
            player.tell(ctx, reason);
            return Err(NotAllowed);
        }
    }
    Ok(())
}

/// Charges the wait, the wear, the ammunition, a revive's protection and any timed action being held.
fn pay_for_attack(
    field: &mut Playfield,
    ctx: &mut Context,
    id: PlayerId,
    weapon: Option<&Weapon>,
    wait: Ticks,
) -> Attacker {
    let player = &mut field.players[id];
    let ammo = weapon.and_then(|weapon| weapon.ammo.as_ref());
    player.end_invulnerability();
    player.start_attack_cooldown(ctx.now + wait.max(Ticks(1)));
    if weapon.is_some() && player.state().down().is_none() {
        player.inventory_mut().wear_weapon(ctx.config);
    }
    if let Some(ammo) = ammo {
        player.inventory_mut().spend(ammo.get());
    }
    let effects = weapon.map(|weapon| weapon.effects.clone()).unwrap_or_default();
    let attacker = Attacker { effects, ..player.as_attacker() };
    interrupt::stop(field, ctx, id.into(), Interruption::Released);
    attacker
}

/// Carries out the attacks that NPCs chose on their turns.
pub(crate) fn by_npcs(
    combat: &mut Combat,
    bodies: Bodies,
    ctx: &mut Context,
    attacks: Vec<Attack>,
) {
    for Attack { by, from, weapon, kind_name, kind } in attacks {
        match kind {
            AttackKind::Swing(target) => {
                combat.swing(
                    ctx,
                    by,
                    from,
                    target.into(),
                    bodies.get(target.into()),
                    weapon.damage.get(),
                );
            }
            AttackKind::ShootAt(at) => {
                let rewind = Rewind::NONE;
                combat.shoot(ctx, Launch { by, from, at, weapon, fired_from: kind_name, rewind });
            }
        }
    }
}
