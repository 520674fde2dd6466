//! The NPCs' phase of a tick.

use super::behaviour::{self, Attack, Intent, Target, Turn};
use super::hook_caller::HookCaller;
use super::mind::Mind;
use super::npcs::Npcs;
use super::record::Npc;
use super::spacing::Crowd;
use super::targeting;
use crate::body::Hit;
use crate::config::{Hazards, NpcKind};
use crate::entity::{NpcId, PlayerId};
use crate::hook::{Decision, Topic};
use crate::life::interrupt::{self, Start};
use crate::life::{Players, Playfield};
use crate::tick::{Context, Rewind};
use crate::timed_action::TimedAction;
use crate::world::Terrain;
use secondwind_protocol::IdMap;
use secondwind_protocol::movement::{self, Gait, Input};

/// Gives each NPC its turn. Returns the attacks that they made, and the hits that hazards dealt them.
pub(crate) fn run<'c>(
    npcs: &mut Npcs,
    field: &mut Playfield,
    ctx: &mut Context<'c>,
    hooks: &mut dyn HookCaller,
) -> (Vec<Attack<'c>>, Vec<Hit>) {
    npcs.stagger_interrupted(&mut field.actions, ctx);
    npcs.respawn_due(&field.terrain, ctx);
    let mut attacks = Vec::new();
    let mut hits = Vec::new();
    let crowd = Crowd::of(npcs.iter());
    let footings = &mut IdMap::default();
    for id in npcs.ids(|_| true) {
        let kind = npcs.table[id].kind(ctx.config);
        targeting::review(npcs, field, ctx, hooks, id, kind);
        let npc = &mut npcs.table[id];
        let target = watch_target(npc, &field.players);

        let pathfinder = &mut npcs.pathfinder;
        let mut turn = Turn { npc, kind, field, ctx, pathfinder, footings, target, intent: None };
        let mut input = behaviour::choose(&mut turn);
        match turn.intent {
            Some(Intent::Attack(attack)) => {
                attacks.extend(may_attack(npcs, field, ctx, hooks, id).then_some(attack));
            }
            Some(Intent::Finish(victim)) => start_finisher(npcs, field, ctx, hooks, id, victim),
            Some(Intent::Recover(amount)) => _ = npc.heal(ctx, amount),
            None => {}
        }
        let npc = &mut npcs.table[id];
        if field.actions.of(id).is_none() {
            input = crowd.keep_apart(npc, kind, &field.terrain, input);
        }
        step(npc, kind, &field.terrain, &ctx.rules().hazards, input, &mut hits);
    }
    npcs.pathfinder.run(&mut npcs.table, &field.terrain, ctx.now);
    (attacks, hits)
}

/// An attack that a hook refuses still costs the NPC its wait, so the hook is not asked on every tick.
fn may_attack(
    npcs: &Npcs,
    field: &Playfield,
    ctx: &Context,
    hooks: &mut dyn HookCaller,
    id: NpcId,
) -> bool {
    if !hooks.wants(Topic::Attack) {
        return true;
    }
    let npc = &npcs.table[id];
    let target = npc.target().map(|player| field.players[player].name().clone());
    let asked = Decision::Attack { by: npc.distinct_label(), target, item: None };
    hooks.ask(field, npcs, ctx, asked).is_ok()
}

fn start_finisher(
    npcs: &Npcs,
    field: &mut Playfield,
    ctx: &mut Context,
    hooks: &mut dyn HookCaller,
    id: NpcId,
    victim: PlayerId,
) {
    let mut start = Start {
        actor: id.into(),
        by: npcs.table[id].distinct_label(),
        action: TimedAction::Finish(victim),
        total: ctx.rules().finisher.windup_seconds.ticks(),
        request: None,
        rewind: Rewind::NONE,
    };
    if hooks.approve(field, npcs, ctx, &mut start).is_ok() {
        // If another NPC is at it already, this one waits its turn.
        let _ = interrupt::start(field, ctx, start);
    }
}

/// Looks at the NPC's target, and remembers where they are in case it loses them.
fn watch_target(npc: &mut Npc, players: &Players) -> Option<Target> {
    let player = &players[npc.target()?];
    npc.mind = Mind::Hunt { target: player.id(), last_seen: player.pos() };
    Some(Target { id: player.id(), pos: player.pos(), is_down: player.state().down().is_some() })
}

fn step(
    npc: &mut Npc,
    kind: &NpcKind,
    terrain: &Terrain,
    hazards: &Hazards,
    mut input: Input,
    hits: &mut Vec<Hit>,
) {
    npc.body.face(input.facing);
    let stands_still = input.x == 0 && input.z == 0 && !input.jump;
    // A resting NPC reads no blocks, so the columns far from every player can unload.
    if stands_still && npc.resting == Some(terrain.revision()) {
        return;
    }
    let before = npc.pos();
    input.jump |= stands_still && movement::swimming(terrain, before);
    let speed = (kind.speed.get() * npc.effects().pace()) as f32;
    let gait = Gait { walk: speed, sprint: speed, jumps: speed > 0.0 };
    let id = npc.id().into();
    npc.body.step(terrain, hazards, input, gait, |cause, amount| {
        hits.push(Hit::from_hazard(id, cause, amount))
    });
    npc.resting = (npc.pos() == before && npc.body.is_at_rest()).then(|| terrain.revision());
}
