//! Keeps the NPCs of the world's own `spawns` in line with its file.

use super::death;
use super::npcs::Npcs;
use super::record::Origin;
use crate::config::Spawn;
use crate::life::Playfield;
use crate::save::v1;
use crate::tick::Context;
use crate::world::take_match;
use glam::DVec3;
use secondwind_protocol::Name;
use std::collections::{BTreeSet, VecDeque};

/// Removes the NPCs of each entry that the file no longer has, and spawns those of each new one.
pub(crate) fn follow_file(npcs: &mut Npcs, field: &mut Playfield, ctx: &mut Context) {
    let mut gone = VecDeque::from(std::mem::take(&mut npcs.placed));
    let mut new = Vec::new();
    for spawn in &ctx.config.spawns {
        match take_match(&mut gone, &row_of(spawn)) {
            Some(kept) => npcs.placed.push(kept),
            None => new.push(spawn),
        }
    }

    let kept: BTreeSet<u32> = npcs.placed.iter().map(|&(entry, _)| entry).collect();
    let is_stale = |origin| match origin {
        Origin::World { entry, .. } => entry.is_none_or(|entry| !kept.contains(&entry)),
        Origin::Stage(_) | Origin::Summoned => false,
    };
    for id in npcs.ids(|npc| is_stale(npc.origin())) {
        death::remove(npcs, field, ctx, id);
    }
    npcs.respawns.retain(|dead| !is_stale(dead.origin));

    for (spawn, entry) in new.into_iter().zip((0..).filter(|entry| !kept.contains(entry))) {
        let origin = Origin::World { entry: Some(entry), respawn: spawn.respawn_wait() };
        npcs.spawn(&field.terrain, ctx, spawn, spawn.count.get(), origin);
        npcs.placed.push((entry, row_of(spawn)));
    }
}

impl Npcs {
    pub fn placed(&self) -> &[(u32, v1::Spawn)] {
        &self.placed
    }

    pub fn restore_placed(&mut self, placed: Vec<(u32, v1::Spawn)>) {
        self.placed = placed;
    }

    /// Works out what a save with no `placed` row had placed. Each NPC is taken to be from the
    /// nearest entry of its kind. An entry with none is new, unless they may all have been killed.
    pub fn infer_placed(&mut self, spawns: &[Spawn]) {
        let rows: Vec<(u32, v1::Spawn)> = (0..).zip(spawns.iter().map(row_of)).collect();
        let mut used = BTreeSet::new();
        let mut infer = |origin: &mut Origin, kind: &Name, tag: Option<&Name>, home: DVec3| {
            let Origin::World { entry, .. } = origin else { return };
            let like = rows.iter().filter(|(_, row)| row.npc == *kind && row.tag.as_ref() == tag);
            let nearest =
                like.min_by(|a, b| a.1.at.distance(home).total_cmp(&b.1.at.distance(home)));
            *entry = nearest.map(|&(entry, _)| entry);
            used.extend(*entry);
        };
        for id in self.ids(|npc| matches!(npc.origin(), Origin::World { .. })) {
            let npc = &mut self.table[id];
            let (kind, tag) = (npc.kind_name().clone(), npc.tag().cloned());
            infer(&mut npc.origin, &kind, tag.as_ref(), npc.home);
        }
        for dead in &mut self.respawns {
            infer(&mut dead.origin, &dead.kind, dead.tag.as_ref(), dead.home);
        }
        // Entries that share a place cannot be told apart, so one that is used stands for them all.
        let is_used = |row: &v1::Spawn| {
            let is_twin = |other: &v1::Spawn| other.npc == row.npc && other.at == row.at;
            rows.iter().any(|(entry, other)| is_twin(other) && used.contains(entry))
        };
        let may_be_dead =
            |row: &v1::Spawn| row.respawn.is_none() && self.kills().contains_key(&row.npc);
        let placed = rows.iter().filter(|(_, row)| is_used(row) || may_be_dead(row));
        self.placed = placed.cloned().collect();
    }
}

fn row_of(spawn: &Spawn) -> v1::Spawn {
    v1::Spawn {
        npc: spawn.npc.get().clone(),
        at: spawn.at.get(),
        count: spawn.count.get(),
        tag: spawn.tag.as_ref().map(|tag| tag.get().clone()),
        respawn: spawn.respawn_wait(),
    }
}
