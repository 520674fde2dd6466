//! The game as someone who watches from above sees it. Looking changes nothing.

use crate::config::{Attitude, NpcKind};
use crate::life::{Life, Return};
use crate::player::Player;
use crate::task::Task;
use crate::{Game, npc::Npc, tile::TilePos};
use glam::DVec3;
use secondwind_protocol::hud::{Countdown, Round};
use secondwind_protocol::{BlockPos, EntityId, LifeState, Name, Tick, Ticks, WorkKind};
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;

/// The most players, NPCs, timed actions, items or shots in a scene, so that its cost is bounded.
const MOST: usize = 1000;

/// All that moves, as it stood after one tick. It is for drawing: serialise it.
///
/// Times are in ticks, and a `facing` is in 256ths of a turn from +x towards +z.
#[derive(Clone, Debug, Serialize)]
pub struct Scene {
    tick: Tick,
    world: Name,
    border: i32,
    spawn: Spot,
    terrain_revision: u64,
    round: Round,
    team_lives: BTreeMap<Name, u32>,
    stats: Value,
    full_health: f64,
    players: Vec<SeenPlayer>,
    npcs: Vec<SeenNpc>,
    /// The kinds of those NPCs.
    kinds: BTreeMap<Name, SeenKind>,
    channels: Vec<SeenChannel>,
    items: Vec<(Name, Spot)>,
    shots: Vec<Spot>,
    /// A list of this length may have been cut short.
    limit: usize,
}

/// A position to the nearest hundredth of a block, which is finer than a map can show.
#[derive(Clone, Copy, Debug, Serialize)]
struct Spot(f64, f64, f64);

#[derive(Clone, Debug, Serialize)]
struct SeenPlayer {
    id: EntityId,
    name: Name,
    team: Name,
    online: bool,
    state: LifeState,
    /// For someone in limbo, their grave. The dead are nowhere.
    at: Option<Spot>,
    facing: u8,
    health: f64,
    invulnerable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stone: Option<BlockPos>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bleed_out: Option<BleedOut>,
    #[serde(skip_serializing_if = "Option::is_none")]
    respawns: Option<Tick>,
    /// Under medical rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    blood: Option<f32>,
}

#[derive(Clone, Debug, Serialize)]
struct BleedOut {
    left: Ticks,
    total: Ticks,
    paused: bool,
}

#[derive(Clone, Debug, Serialize)]
struct SeenNpc {
    id: EntityId,
    kind: Name,
    #[serde(skip_serializing_if = "Option::is_none")]
    tag: Option<Name>,
    at: Spot,
    facing: u8,
    health: f64,
    target: Option<EntityId>,
}

#[derive(Clone, Debug, Serialize)]
struct SeenKind {
    health: f64,
    hostile: bool,
    finisher: bool,
    sight_range: f64,
    sense_range: f64,
    tracking_range: f64,
    view_degrees: f64,
}

#[derive(Clone, Debug, Serialize)]
struct SeenChannel {
    kind: WorkKind,
    by: EntityId,
    target: Option<EntityId>,
    /// The block being dug, or the pad.
    cell: Option<BlockPos>,
    ends: Option<Tick>,
    total: Ticks,
}

impl Game {
    /// What a map shows now, but for the terrain: see [`Game::survey`].
    pub fn scene(&self) -> Scene {
        let present = self.players.iter().filter(|player| !player.is_away());
        let players = first(present.map(|player| self.see(player)));
        let npcs = first(self.npcs.iter().map(SeenNpc::from));
        let mut kinds = BTreeMap::new();
        for SeenNpc { kind, .. } in &npcs {
            kinds.entry(kind.clone()).or_insert_with(|| self.see_kind(&self.world.npcs[&**kind]));
        }
        let channels = first(self.channels.iter().map(|(&by, held)| SeenChannel {
            kind: held.task.kind(),
            by,
            target: held.task.patient(),
            cell: match held.task {
                Task::Dig(cell, _) | Task::Beacon(_, cell) => Some(cell),
                _ => None,
            },
            ends: held.ends,
            total: held.total,
        }));
        let items = first(self.ground.iter().map(|one| (one.stack.item.clone(), one.pos.into())));
        let shots = first(self.projectiles.iter().map(|shot| shot.pos.into()));
        let (round, team_lives) = self.round();
        Scene {
            tick: self.now,
            world: self.world.name.get().clone(),
            border: self.terrain.border(),
            spawn: self.world.spawn.get().into(),
            terrain_revision: self.terrain.revision(),
            round,
            team_lives,
            stats: self.stats.describe(),
            full_health: self.world.rules.player.health.get(),
            players,
            npcs,
            kinds,
            channels,
            items,
            shots,
            limit: MOST,
        }
    }

    fn see(&self, player: &Player) -> SeenPlayer {
        let mate = self.card(player, Vec::new()).mate;
        let countdown = mate.as_ref().and_then(|mate| mate.marker?.countdown);
        let bleed_out = countdown.map(|countdown| {
            let (left, total) = countdown.left_of_total(self.now);
            BleedOut { left, total, paused: matches!(countdown, Countdown::Paused { .. }) }
        });
        SeenPlayer {
            id: player.id,
            name: player.name.clone(),
            team: player.team.clone(),
            online: player.is_online(),
            state: player.life.state(),
            at: player.has_body().then(|| player.rescue_point().into()),
            facing: player.figure.facing,
            health: hundredths(player.health),
            invulnerable: self.now < player.effects.invulnerable_until,
            stone: player.down().and_then(|down| down.stone),
            bleed_out,
            respawns: if let Life::Dead(Return::At(due)) = player.life { Some(due) } else { None },
            blood: mate.and_then(|mate| mate.vitals).map(|vitals| vitals.blood),
        }
    }

    fn see_kind(&self, kind: &NpcKind) -> SeenKind {
        SeenKind {
            health: kind.health.get(),
            hostile: kind.attitude == Attitude::Hostile,
            finisher: self.finishes(kind),
            sight_range: kind.sight_range.get(),
            sense_range: kind.sense_range.get(),
            tracking_range: kind.tracking_range.get(),
            view_degrees: kind.view_degrees.get(),
        }
    }
}

impl Scene {
    /// Differs from an earlier scene's if the terrain may have changed in between.
    pub fn terrain_revision(&self) -> u64 {
        self.terrain_revision
    }

    /// The tile of each player, then of the spawn, then of each NPC.
    pub fn tiles(&self) -> impl Iterator<Item = TilePos> {
        let players = self.players.iter().filter_map(|player| player.at);
        let spots = players.chain([self.spawn]).chain(self.npcs.iter().map(|npc| npc.at));
        spots.map(|Spot(x, y, z)| TilePos::of(BlockPos::of(DVec3::new(x, y, z))))
    }
}

impl From<&Npc> for SeenNpc {
    fn from(npc: &Npc) -> Self {
        Self {
            id: npc.id,
            kind: npc.kind.clone(),
            tag: npc.tag.clone(),
            at: npc.pos().into(),
            facing: npc.figure.facing,
            health: hundredths(npc.health),
            target: npc.target(),
        }
    }
}

impl From<DVec3> for Spot {
    fn from(pos: DVec3) -> Self {
        Self(hundredths(pos.x), hundredths(pos.y), hundredths(pos.z))
    }
}

fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

fn first<T>(all: impl Iterator<Item = T>) -> Vec<T> {
    all.take(MOST).collect()
}
