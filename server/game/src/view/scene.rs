//! The game as someone who watches from above sees it. Looking changes nothing.

use super::source::Parts;
use super::{hud, lobby, round};
use crate::TimedActionKind;
use crate::config::{Attitude, INVULNERABLE, NpcKind, Rules};
use crate::entity::PlayerId;
use crate::life::{Comeback, Down, Player};
use crate::npc::{self, Npc};
use crate::ring;
use crate::timed_action::{Actor, TimedAction, Underway};
use crate::world::TilePos;
use glam::DVec3;
use secondwind_protocol::hud::{ClosingRing, Countdown, Lobby, Round};
use secondwind_protocol::{BlockPos, EntityId, LifeState, Name, Tick, Ticks};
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
    #[serde(skip_serializing_if = "Option::is_none")]
    lobby: Option<Lobby>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ring: Option<ClosingRing>,
    /// The director's pressure, as a share of its peak.
    #[serde(skip_serializing_if = "Option::is_none")]
    pressure: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    lull: bool,
    team_lives: BTreeMap<Name, u32>,
    stats: Value,
    /// How many calls to scripts have failed since the game was started or restored.
    #[serde(skip_serializing_if = "Option::is_none")]
    script_failures: Option<u64>,
    full_health: f64,
    counts: Counts,
    /// Watchers come last, so that they are the first to be left out.
    players: Vec<SeenPlayer>,
    npcs: Vec<SeenNpc>,
    /// The kinds of the NPCs in the scene.
    kinds: BTreeMap<Name, SeenKind>,
    #[serde(rename = "channels")]
    actions: Vec<SeenAction>,
    items: Vec<(Name, Spot)>,
    shots: Vec<Spot>,
    /// A list of this length may have been cut short.
    limit: usize,
}

/// How many there are in all, however many the lists have room for.
#[derive(Clone, Debug, Serialize)]
struct Counts {
    /// Players who are online and have a place in the round.
    playing: usize,
    /// Players who are online and have none.
    watching: usize,
    /// Players who have left, but whose body or place is kept.
    offline: usize,
    npcs: usize,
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
    bot: bool,
    /// Whether the player has no place in the round. Their `state` is then `dead`, as clients are
    /// told.
    watching: bool,
    state: LifeState,
    /// For someone in limbo, their grave. The dead are nowhere.
    at: Option<Spot>,
    facing: u8,
    health: f64,
    invulnerable: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    effects: Vec<Name>,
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
struct SeenAction {
    kind: TimedActionKind,
    by: EntityId,
    target: Option<EntityId>,
    /// The block being dug, or the pad.
    cell: Option<BlockPos>,
    ends: Option<Tick>,
    total: Ticks,
}

pub(crate) fn take(game: Parts, script_failures: u64) -> Scene {
    let Parts { config, field, .. } = game;
    let npcs = first(game.npcs.iter().map(SeenNpc::from));
    let mut kinds = BTreeMap::new();
    for SeenNpc { kind, .. } in &npcs {
        kinds.entry(kind.clone()).or_insert_with(|| see_kind(&config.npcs[&**kind], &config.rules));
    }
    let (round, team_lives) = round::describe(game);
    let (watchers, placed): (Vec<&Player>, Vec<&Player>) =
        field.players.present().partition(|player| player.state().is_watching());
    let playing = placed.iter().filter(|player| player.state().is_online()).count();
    Scene {
        tick: game.now,
        world: config.name.get().clone(),
        border: field.terrain.border(),
        spawn: config.spawn.get().into(),
        terrain_revision: field.terrain.revision(),
        round,
        lobby: lobby::describe(game),
        ring: ring::current(&field.scoreboard, config, game.now),
        pressure: pressure(game).map(hundredths),
        lull: field.scoreboard.pressure().is_in_lull(),
        team_lives,
        stats: game.totals.describe(),
        script_failures: Some(script_failures).filter(|&count| count > 0),
        full_health: config.rules.player.health.get(),
        counts: Counts {
            playing,
            watching: watchers.len(),
            offline: placed.len() - playing,
            npcs: game.npcs.iter().count(),
        },
        players: first(placed.iter().chain(&watchers).map(|player| see_player(game, player))),
        npcs,
        kinds,
        actions: first(field.actions.iter().map(|(actor, underway)| see_action(actor, underway))),
        items: first(
            field.ground.iter().map(|item| (item.stack().item.clone(), item.pos().into())),
        ),
        shots: first(game.projectiles.iter().map(|shot| shot.pos.into())),
        limit: MOST,
    }
}

/// The director's pressure as a share of its peak, if the world has a director.
pub(crate) fn pressure(game: Parts) -> Option<f64> {
    let director = &game.config.rules.director;
    director.enabled.then(|| game.field.scoreboard.pressure().level() / director.peak.get())
}

fn see_player(game: Parts, player: &Player) -> SeenPlayer {
    let state = player.state();
    let bleed_out = hud::countdown(game, player).map(|countdown| {
        let (left, total) = countdown.left_of_total(game.now);
        BleedOut { left, total, paused: matches!(countdown, Countdown::Paused { .. }) }
    });
    let medical = game.config.rules.medical();
    SeenPlayer {
        id: player.id().entity(),
        name: player.name().clone(),
        team: player.team().clone(),
        online: state.is_online(),
        bot: player.bot().is_some(),
        watching: state.is_watching(),
        state: state.life_state(),
        at: state.has_body().then(|| player.rescue_point().into()),
        facing: player.body().facing(),
        health: hundredths(player.health()),
        invulnerable: player.effects().has(INVULNERABLE),
        effects: player.effects().names().cloned().collect(),
        stone: state.down().and_then(Down::stone),
        bleed_out,
        respawns: if let Some(Comeback::At(due)) = state.comeback() { Some(due) } else { None },
        blood: medical.map(|rules| player.vitals().describe(player.health(), rules).blood),
    }
}

fn see_kind(kind: &NpcKind, rules: &Rules) -> SeenKind {
    SeenKind {
        health: kind.health.get(),
        hostile: kind.attitude == Attitude::Hostile,
        finisher: npc::finishes(kind, rules),
        sight_range: kind.sight_range.get(),
        sense_range: kind.sense_range.get(),
        tracking_range: kind.tracking_range.get(),
        view_degrees: kind.view_degrees.get(),
    }
}

fn see_action(actor: Actor, underway: &Underway) -> SeenAction {
    SeenAction {
        kind: underway.action.kind(),
        by: actor.entity(),
        target: underway.action.patient().map(PlayerId::entity),
        cell: match underway.action {
            TimedAction::Dig(cell, _) | TimedAction::Beacon(_, cell) => Some(cell),
            _ => None,
        },
        ends: underway.ends,
        total: underway.total,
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
            id: npc.id().entity(),
            kind: npc.kind_name().clone(),
            tag: npc.tag().cloned(),
            at: npc.pos().into(),
            facing: npc.body().facing(),
            health: hundredths(npc.health()),
            target: npc.target().map(PlayerId::entity),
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
