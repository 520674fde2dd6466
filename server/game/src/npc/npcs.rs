//! Every NPC, and what the round remembers of the dead ones.

use super::pathfinder::Pathfinder;
use super::record::{Npc, Origin};
use crate::TimedActionKind;
use crate::config::Spawn;
use crate::config::WorldConfig;
use crate::entity::{NpcId, Table};
use crate::save::v1;
use crate::tick::{Context, add_one};
use crate::timed_action::TimedActions;
use crate::world::Terrain;
use glam::DVec3;
use secondwind_protocol::{EntityId, Name, Tick, movement};
use std::collections::BTreeMap;
use std::iter::{once, repeat};

#[derive(Clone, Debug, Default)]
pub(crate) struct Npcs {
    pub(super) table: Table<NpcId, Npc>,
    pub(super) pathfinder: Pathfinder,
    /// How many of each kind have been killed in this round.
    kills: BTreeMap<Name, u32>,
    pub(super) respawns: Vec<PendingRespawn>,
    /// The world's `spawns` that this round has placed, each with a number of its own.
    pub(super) placed: Vec<(u32, v1::Spawn)>,
}

/// A dead NPC that will come back.
#[derive(Clone, Debug)]
pub(super) struct PendingRespawn {
    due: Tick,
    pub kind: Name,
    pub tag: Option<Name>,
    pub origin: Origin,
    pub home: DVec3,
}

impl Npcs {
    /// The NPC with this id, unless it has died or been removed.
    pub fn get(&self, id: NpcId) -> Option<&Npc> {
        self.table.get(id)
    }

    pub fn get_mut(&mut self, id: NpcId) -> Option<&mut Npc> {
        self.table.get_mut(id)
    }

    /// The typed id for a number from outside, if it is an NPC's.
    pub fn find(&self, entity: EntityId) -> Option<NpcId> {
        self.table.find(entity)
    }

    /// Whether an NPC goes by this name, or will in a later stage.
    pub fn has_tag(&self, config: &WorldConfig, name: &str) -> bool {
        let planned = config.all_spawns().filter_map(|spawn| Some(spawn.tag.as_ref()?.get()));
        planned.chain(self.iter().filter_map(Npc::tag)).any(|tag| **tag == *name)
    }

    /// The NPC that goes by this [label](Npc::label).
    pub fn labelled(&self, label: &str) -> Option<&Npc> {
        let label = label.strip_prefix('#').unwrap_or(label);
        let Some((_, number)) = label.split_once('#') else {
            return self.iter().find(|npc| npc.tag().is_some_and(|tag| **tag == *label));
        };
        let id = self.find(EntityId(number.parse().ok()?))?;
        self.get(id).filter(|npc| *npc.label() == *label)
    }

    pub fn count(&self) -> usize {
        self.table.count()
    }

    /// Every NPC, lowest id first.
    pub fn iter(&self) -> impl Iterator<Item = &Npc> {
        self.table.iter()
    }

    /// Where every NPC stands.
    pub fn places(&self) -> Vec<DVec3> {
        self.iter().map(Npc::pos).collect()
    }

    /// The ids of the NPCs that `wanted` accepts, for a loop that changes the game.
    pub fn ids(&self, wanted: impl Fn(&Npc) -> bool) -> Vec<NpcId> {
        self.table.ids(wanted)
    }

    /// Adds an NPC, unless the world has no such kind.
    pub fn summon(
        &mut self,
        ctx: &mut Context,
        kind: &Name,
        tag: Option<Name>,
        origin: Origin,
        home: DVec3,
    ) -> Option<&Npc> {
        let health = ctx.config.npcs.get(&**kind)?.health.get();
        let id = ctx.new_id();
        self.table.insert(id, Npc::new(id, kind.clone(), tag, origin, home, health));
        self.get(id)
    }

    /// Adds `count` NPCs for one of the world's `spawns`.
    pub fn spawn(
        &mut self,
        terrain: &Terrain,
        ctx: &mut Context,
        spawn: &Spawn,
        count: u32,
        origin: Origin,
    ) {
        // Players may have built over the place, or flooded it with lava.
        let planned = spawn.at.get();
        let at = if terrain.is_harmful(planned) { terrain.nearest_safe(planned) } else { planned };
        // Those for whom this side of the walls has no room share the first one's spot.
        let beside = terrain.spots_beside(terrain.nearest_safe(at), 1.0);
        let beside = beside.filter(|spot| spot.distance(at) > movement::WIDTH);
        for home in once(at).chain(beside).chain(repeat(at)).take(count as usize) {
            let tag = spawn.tag.as_ref().map(|tag| tag.get().clone());
            self.summon(ctx, spawn.npc.get(), tag, origin, home);
        }
    }

    pub(super) fn respawn_due(&mut self, terrain: &Terrain, ctx: &mut Context) {
        let due: Vec<_> = self.respawns.extract_if(.., |dead| dead.due <= ctx.now).collect();
        for dead in due {
            self.summon(ctx, &dead.kind, dead.tag, dead.origin, terrain.nearest_safe(dead.home));
        }
    }

    /// Counts a kill, and plans the NPC's respawn if it has one. Returns the number of kills of its
    /// kind.
    pub(super) fn count_kill(&mut self, npc: &Npc, now: Tick) -> u32 {
        if let Origin::World { respawn: Some(wait), .. } | Origin::Stage(Some(wait)) = npc.origin()
        {
            self.respawns.push(PendingRespawn {
                due: now + wait,
                kind: npc.kind_name().clone(),
                tag: npc.tag().cloned(),
                origin: npc.origin(),
                home: npc.home,
            });
        }
        let kills = self.kills.entry(npc.kind_name().clone()).or_default();
        add_one(kills);
        *kills
    }

    /// An NPC whose finisher was broken waits as long as after an attack. One that has lost its hold
    /// waits for `pin.stagger_seconds`.
    pub fn stagger_interrupted(&mut self, actions: &mut TimedActions, ctx: &Context) {
        for (id, kind) in actions.take_interrupted_npcs() {
            let Some(npc) = self.get_mut(id) else { continue };
            npc.start_cooldown(ctx);
            if kind == TimedActionKind::Pin {
                npc.next_pin = ctx.now + ctx.rules().pin.stagger_seconds.ticks();
                npc.attack_ready = npc.attack_ready.max(npc.next_pin);
            }
        }
    }

    /// The NPCs that a phase spawned stop coming back when it ends.
    pub fn end_phase(&mut self) {
        self.respawns.retain(|dead| !matches!(dead.origin, Origin::Stage(_)));
        for id in self.ids(|npc| matches!(npc.origin(), Origin::Stage(Some(_)))) {
            self.table[id].origin = Origin::Stage(None);
        }
    }

    /// A new round has no kills, and nobody from the old one comes back.
    pub fn forget_round(&mut self) {
        self.placed.clear();
        self.kills.clear();
        self.respawns.clear();
    }

    /// The NPCs that changed since the last call, with `None` for a removed NPC.
    pub fn take_changes(&mut self) -> impl Iterator<Item = (NpcId, Option<&Npc>)> {
        self.table.take_changes()
    }

    pub fn kills(&self) -> &BTreeMap<Name, u32> {
        &self.kills
    }

    pub fn respawn_rows(&self) -> Vec<v1::NpcRespawn> {
        let row = |dead: &PendingRespawn| v1::NpcRespawn {
            due: dead.due,
            kind: dead.kind.clone(),
            tag: dead.tag.clone(),
            origin: dead.origin.to_row(),
            home: dead.home,
        };
        self.respawns.iter().map(row).collect()
    }

    /// Restores a saved round's records, with no NPC alive yet.
    pub fn from_row(round: v1::Round) -> Self {
        let pending = |row: v1::NpcRespawn| PendingRespawn {
            due: row.due,
            origin: Origin::from_row(&row.origin),
            kind: row.kind,
            tag: row.tag,
            home: row.home,
        };
        let respawns = round.npc_respawns.into_iter().map(pending).collect();
        Self { kills: round.kills, respawns, ..Self::default() }
    }

    pub fn restore(&mut self, row: v1::Npc) {
        let npc = Npc::from_row(row);
        self.table.insert(npc.id(), npc);
    }
}
