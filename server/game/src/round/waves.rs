//! The NPCs that a phase brings: at its start, and in waves that the director and the hooks may
//! hold back.

use crate::config::limits::{NPCS, NPCS_BEFORE_WAVE};
use crate::config::{Phase, Spawn};
use crate::hook::{Decision, Topic};
use crate::life::{Playfield, place};
use crate::npc::{HookCaller, Npcs, Origin};
use crate::tick::Context;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind_protocol::{Cause, Event, Tick};

/// Tells the director what this tick has done to the players.
pub(super) fn direct(field: &mut Playfield, ctx: &mut Context) {
    let (mut damage, mut downs) = (0.0, 0);
    let full = ctx.rules().player.health.get();
    for event in ctx.events().filter(|_| ctx.rules().director.enabled) {
        match event {
            // Health that drains is no sign of a fight.
            Event::Damaged { target, amount, cause, .. }
                if *cause != Cause::Effect && field.players.named(target).is_some() =>
            {
                damage += amount.min(full);
            }
            Event::Downed { .. } => downs += 1,
            _ => {}
        }
    }
    field.scoreboard.pressure_mut().advance(ctx, damage, downs);
}

/// Sends each wave of a phase that is due, unless it is held back.
pub(super) fn send_due(
    field: &Playfield,
    npcs: &mut Npcs,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    phase: &Phase,
    since: Tick,
) {
    let age = since.until(ctx.now).0;
    let is_due = |spawn: &&Spawn| {
        spawn.every_seconds.is_some_and(|every| age > 0 && age.is_multiple_of(every.ticks().0))
            && !field.scoreboard.pressure().is_in_lull()
    };
    let mut wave = Vec::new();
    for spawn in phase.spawns.iter().filter(is_due) {
        let count = count_for_squad(field, ctx, spawn);
        let planned = Decision::Wave { kind: spawn.npc.get().clone(), count };
        let decided = if hooks.wants(Topic::Wave) {
            hooks.ask(field, npcs, ctx, planned)
        } else {
            Ok(planned)
        };
        if let Ok(Decision::Wave { count, .. }) = decided {
            wave.push((spawn, count));
        }
    }
    send(field, npcs, ctx, wave);
}

/// Sends all the waves of the present phase at once, even in a lull. Returns how many NPCs came.
pub(crate) fn call(field: &Playfield, npcs: &mut Npcs, ctx: &mut Context) -> usize {
    let scoreboard = &field.scoreboard;
    let is_played = scoreboard.phase_since().is_some() && !scoreboard.is_over();
    let phase = scoreboard.phase(ctx.config).filter(|_| is_played);
    let spawns = phase.into_iter().flat_map(|phase| &phase.spawns);
    let waves = spawns.filter(|spawn| spawn.every_seconds.is_some());
    let wave = waves.map(|spawn| (spawn, count_for_squad(field, ctx, spawn))).collect();
    send(field, npcs, ctx, wave)
}

fn send(field: &Playfield, npcs: &mut Npcs, ctx: &mut Context, wave: Vec<(&Spawn, u32)>) -> usize {
    let before = npcs.count();
    for (spawn, count) in wave {
        let alive = npcs.iter().filter(|npc| matches!(npc.origin(), Origin::Stage(_))).count();
        if alive < NPCS_BEFORE_WAVE && npcs.count() < NPCS {
            add(field, npcs, ctx, spawn, count);
        }
    }
    let came = npcs.count() - before;
    if came > 0 {
        ctx.announce(Event::WaveStarted { npcs: came as u32 });
    }
    came
}

/// Adds the NPCs with which a phase begins.
pub(super) fn begin(field: &Playfield, npcs: &mut Npcs, ctx: &mut Context, phase: &Phase) {
    for spawn in &phase.spawns {
        add(field, npcs, ctx, spawn, count_for_squad(field, ctx, spawn));
    }
}

fn count_for_squad(field: &Playfield, ctx: &Context, spawn: &Spawn) -> u32 {
    match spawn.tag {
        // A tag names one NPC, whatever the squad.
        Some(_) => 1,
        None => ctx.rules().scaling.count(spawn.count.get(), field.scoreboard.squad()),
    }
}

fn add(field: &Playfield, npcs: &mut Npcs, ctx: &mut Context, spawn: &Spawn, count: u32) {
    let hidden = spawn.hidden.map_or_else(Vec::new, |[near, far]| {
        let seed = field.scoreboard.seed(ctx.config) ^ ctx.now.0 << 16 ^ npcs.count() as u64;
        let pick = Pcg32::seed_from_u64(seed).random();
        place::hidden_spots(field, near.get()..=far.get(), pick, count as usize)
    });
    let origin = Origin::Stage(spawn.respawn_wait());
    if hidden.is_empty() {
        return npcs.spawn(&field.terrain, ctx, spawn, count, origin);
    }
    // Where the hidden ground has too little room, they share it.
    for &home in hidden.iter().cycle().take(count as usize) {
        let tag = spawn.tag.as_ref().map(|tag| tag.get().clone());
        npcs.summon(ctx, spawn.npc.get(), tag, origin, home);
    }
}
