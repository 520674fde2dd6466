//! The NPCs' phase of a tick.

use super::behaviour::{self, Attack, Intent, Target, Turn};
use super::mind::Mind;
use super::npcs::Npcs;
use super::record::Npc;
use super::targeting;
use crate::body::Hit;
use crate::config::{Hazards, NpcKind};
use crate::life::interrupt::{self, Start};
use crate::life::{Players, Playfield};
use crate::tick::Context;
use crate::world::Terrain;
use secondwind_protocol::Tick;
use secondwind_protocol::movement::{self, Gait, Input};

/// How many cells all path searches may look at in one tick.
const PATH_BUDGET: usize = 2000;

/// Gives each NPC its turn. Returns the attacks that they made, and the hits that hazards dealt them.
pub(crate) fn run<'c>(
    npcs: &mut Npcs,
    field: &mut Playfield,
    ctx: &mut Context<'c>,
) -> (Vec<Attack<'c>>, Vec<Hit>) {
    npcs.stagger_interrupted(&mut field.actions, ctx);
    npcs.respawn_due(&field.terrain, ctx);
    let mut attacks = Vec::new();
    let mut hits = Vec::new();
    for npc in npcs.table.iter_mut() {
        let kind = npc.kind(ctx.config);
        targeting::review(npc, kind, field, ctx);
        let target = watch_target(npc, &field.players);

        let path_queue = &mut npcs.path_queue;
        let mut turn = Turn { npc, kind, field, ctx, path_queue, target, intent: None };
        let input = behaviour::choose(&mut turn);
        match turn.intent {
            Some(Intent::Attack(attack)) => attacks.push(attack),
            Some(Intent::Start(action)) => {
                let total = ctx.rules().finisher.windup_seconds.ticks();
                let start =
                    Start { actor: npc.id().into(), by: npc.label(), action, total, request: None };
                // If another NPC is at it already, this one waits its turn.
                let _ = interrupt::start(field, ctx, start);
            }
            None => {}
        }
        step(npc, kind, &field.terrain, &ctx.rules().hazards, input, &mut hits);
    }
    find_paths(npcs, &field.terrain, ctx.now);
    (attacks, hits)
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
    let speed = kind.speed.get() as f32;
    let gait = Gait { walk: speed, sprint: speed, jumps: speed > 0.0 };
    let id = npc.id().into();
    npc.body.step(terrain, hazards, input, gait, |cause, amount| {
        hits.push(Hit::from_hazard(id, cause, amount))
    });
    npc.resting = (npc.pos() == before && npc.body.is_at_rest()).then(|| terrain.revision());
}

/// Serves those who have waited longest for a path, until the tick's budget is spent.
fn find_paths(npcs: &mut Npcs, terrain: &Terrain, now: Tick) {
    let mut spent = 0;
    while spent < PATH_BUDGET
        && let Some(id) = npcs.path_queue.pop_front()
    {
        if let Some(npc) = npcs.table.get_mut(id) {
            spent += npc.route.search(terrain, npc.body.pos(), now).max(1);
        }
    }
}
