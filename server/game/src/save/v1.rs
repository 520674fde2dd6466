//! The rows of save version 1. Every name here is in users' files, so none may change.
//!
//! A new field needs `#[serde(default)]`, so that older rows still read, and an enum may gain a case.
//! Any other change needs a `v2` beside this, and a conversion to it.

use glam::DVec3;
use rand_pcg::Pcg32;
use secondwind_protocol::bot::{Behaviour, Goal, Skill};
use secondwind_protocol::{
    Block, BlockPos, BodyZone, Cause, EndReason, EntityId, Method, Name, PlayerOption,
    RoundOutcome, RoundStatus, Tick, Ticks,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};

macro_rules! rows {
    ($($row:item)*) => {$(
        #[derive(Debug, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        $row
    )*};
}

/// A `section` row. Either kind is runs of cells, in cell order.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "it is not runs of blocks")]
pub(crate) enum Section {
    /// The cells that were changed in play. `None` leaves a cell as the map has it.
    Edits { edits: Vec<(Option<Block>, u16)> },
    /// Every cell, as save versions 1 and 2 have it.
    Whole(Vec<(Block, u16)>),
}

// The one `placed` row: the entries of the world file that have been put in the world.
rows! {
    #[derive(Clone, PartialEq)]
    pub(crate) struct Placed {
        pub spawns: Vec<(u32, Spawn)>,
        /// Each with its stack, unless that is unknown. The stack may have been taken since.
        pub supplies: Vec<(Option<EntityId>, Supply)>,
    }

    #[derive(Clone, PartialEq)]
    pub(crate) struct Spawn {
        pub npc: Name,
        pub at: DVec3,
        pub count: u32,
        pub tag: Option<Name>,
        pub respawn: Option<Ticks>,
    }

    #[derive(Clone, PartialEq)]
    pub(crate) struct Supply {
        pub item: Name,
        pub at: DVec3,
        pub count: u32,
    }
}

// The one `world` row.
rows! {
    pub(crate) struct World {
        pub seed: u64,
        pub terrain: Terrain,
        pub tick: Tick,
        pub last_id: u32,
        /// The generator that decides where strikes and shots land.
        pub aim: Pcg32,
        pub round: Round,
        pub stats: Stats,
        /// What hooks remember, in a save older than version 3. Each entry is now a `memory` row.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        pub memory: Map<String, Value>,
        /// The seed in the world's file, if `reset` has put `seed` in its place.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub replaced_seed: Option<u64>,
        /// The seed of the game's own dice.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub dice: Option<u64>,
    }

    #[derive(PartialEq)]
    pub(crate) struct Terrain {
        pub kind: TerrainKind,
        pub height: u32,
        pub clearing: u32,
    }

    #[derive(PartialEq)]
    pub(crate) enum TerrainKind {
        Flat,
        Hills,
    }

    pub(crate) struct Round {
        pub number: u32,
        pub state: RoundState,
        pub places_used: u32,
        pub deaths: BTreeMap<Name, u32>,
        pub wiped: BTreeSet<Name>,
        pub no_revives: Option<NoRevives>,
        pub progress: Progress,
        pub pads_used: Vec<BlockPos>,
        pub kills: BTreeMap<Name, u32>,
        #[serde(rename = "revenants")]
        pub npc_respawns: Vec<NpcRespawn>,
        #[serde(default)]
        pub since: Option<Tick>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub dice: Option<u64>,
        #[serde(default)]
        pub squad: u32,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        pub extra_lives: BTreeMap<Name, u32>,
        #[serde(default)]
        pub sudden_death: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub pressure: Option<Pressure>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub markers: Vec<TeamMarker>,
        /// When each of `wiped` went out.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        pub wiped_at: BTreeMap<Name, Tick>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub maker: Option<Name>,
    }

    pub(crate) struct Pressure {
        pub level: f64,
        pub lull_ends: Option<Tick>,
    }

    pub(crate) struct TeamMarker {
        pub team: Name,
        pub label: String,
        pub at: BlockPos,
    }

    pub(crate) enum RoundState {
        Unstarted,
        Running { status: RoundStatus, grace_ends: Option<Tick> },
        Over {
            outcome: RoundOutcome,
            reason: EndReason,
            next: Tick,
            #[serde(default)]
            winner: Option<Name>,
            #[serde(default)]
            placings: Vec<Placing>,
            #[serde(default)]
            left_behind: Vec<Name>,
        },
    }

    #[derive(Clone)]
    pub(crate) struct Placing {
        pub place: u32,
        pub team: Name,
        pub size: u32,
        pub players: Vec<Name>,
    }

    pub(crate) enum NoRevives {
        From(Tick),
        Now,
    }

    pub(crate) struct Progress {
        pub stage: usize,
        pub phase: usize,
        pub since: Option<Tick>,
    }

    pub(crate) struct NpcRespawn {
        pub due: Tick,
        pub kind: Name,
        pub tag: Option<Name>,
        pub origin: Origin,
        pub home: DVec3,
    }

    pub(crate) struct Stats {
        pub downs: u32,
        pub deaths: u32,
        pub revives: BTreeMap<Method, u32>,
        pub revive_seconds: f64,
        pub interrupts: u32,
        pub bleed_outs: u32,
        pub wipes: u32,
    }
}

// A `player` row.
rows! {
    pub(crate) struct Player {
        pub id: EntityId,
        pub name: Name,
        pub team: Name,
        pub class: Option<Name>,
        pub options: BTreeSet<PlayerOption>,
        pub stats: Stats,
        pub presence: Presence,
        pub seat: Seat,
        pub life: Life,
        #[serde(rename = "figure")]
        pub body: Body,
        pub teleport: u32,
        pub health: f64,
        pub vitals: Vitals,
        pub inventory: Inventory,
        #[serde(rename = "effects")]
        pub timers: Timers,
        #[serde(default, rename = "timed_effects", skip_serializing_if = "BTreeMap::is_empty")]
        pub effects: BTreeMap<Name, Effect>,
        pub this_life: ThisLife,
        pub this_round: ThisRound,
        #[serde(default)]
        pub chosen_team: Option<Name>,
        #[serde(default)]
        pub is_team_given: bool,
        #[serde(default)]
        pub had_place: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub bot: Option<Bot>,
    }

    pub(crate) struct Bot {
        pub behaviour: Behaviour,
        pub skill: Skill,
        pub goal: Option<Goal>,
        pub role: BotRole,
    }

    pub(crate) enum BotRole {
        Added,
        Invited,
        Filler,
        StandIn { reserved_until: Tick },
    }

    pub(crate) enum Presence {
        Online,
        Lingering { since: Tick },
        Away { since: Tick },
    }

    /// A player's place in the round.
    pub(crate) enum Seat {
        None,
        Watching,
        Held,
        Lapsed,
    }

    pub(crate) enum Life {
        Alive,
        Downed(Down),
        Dead(Comeback),
        Duelling { opponent: EntityId, ends: Tick },
    }

    pub(crate) enum Comeback {
        At(Tick),
        Beacon,
        Duel(Tick),
        Never,
    }

    pub(crate) struct Down {
        pub since: Tick,
        pub blow: Blow,
        pub fell_at: DVec3,
        pub timer: Option<Timer>,
        pub pool: Option<f64>,
        pub progress: f64,
        #[serde(default)]
        pub helped_for: Ticks,
        pub stone: Option<BlockPos>,
        pub limbo: Option<Limbo>,
        #[serde(default)]
        pub medic: Option<Name>,
    }

    pub(crate) struct Blow {
        pub cause: Cause,
        pub by: Option<Name>,
    }

    pub(crate) struct Timer {
        pub ends: Tick,
        pub total: Ticks,
    }

    pub(crate) struct Limbo {
        pub floor: Option<BlockPos>,
    }

    pub(crate) struct Body {
        #[serde(rename = "body")]
        pub motion: Motion,
        pub facing: u8,
        pub submerged: u32,
        pub respite: u32,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub in_lava: bool,
    }

    pub(crate) struct Motion {
        pub pos: DVec3,
        pub rise: f64,
        pub fallen: f64,
    }

    pub(crate) struct Vitals {
        pub blood_lost: f64,
        pub resilience_lost: f64,
        pub wounds: BTreeMap<BodyZone, Wound>,
        pub transfusions: Vec<Drip>,
        pub dose: Option<Drip>,
        pub last_hit: Option<(Tick, Blow)>,
        pub knocked_out: bool,
        pub rose: bool,
    }

    pub(crate) struct Wound {
        pub lost: f64,
        pub bleeding: f64,
    }

    pub(crate) struct Drip {
        pub per_tick: f64,
        pub left: Ticks,
    }

    pub(crate) struct Inventory {
        pub slots: Vec<Slot>,
        pub has_held: BTreeSet<Name>,
    }

    pub(crate) struct Slot {
        pub stack: Stack,
        pub equipped: bool,
    }

    pub(crate) struct Stack {
        pub item: Name,
        pub count: u32,
        pub durability: Option<u32>,
    }

    pub(crate) struct Effect {
        pub until: Tick,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub by: Option<Name>,
    }

    pub(crate) struct Timers {
        /// A save older than version 3 has these two here. They are now among the effects.
        #[serde(default, skip_serializing)]
        pub invulnerable_until: Tick,
        #[serde(default, skip_serializing)]
        pub wounded_until: Tick,
        pub attack_ready: Tick,
        pub cast_ready: Tick,
        #[serde(default)]
        pub fight_until: Tick,
        pub heal: Option<(Tick, f64)>,
        #[serde(default)]
        pub last_attacker: Option<(Tick, Name)>,
    }

    pub(crate) struct ThisLife {
        pub downs: u32,
        pub second_chances_used: u32,
    }

    pub(crate) struct ThisRound {
        pub self_revives_used: u32,
        pub points: u32,
        pub duelled: bool,
        #[serde(default)]
        pub offline: Ticks,
        #[serde(default)]
        pub score: Score,
    }

    #[derive(Default)]
    pub(crate) struct Score {
        pub kills: u32,
        pub revives: u32,
        pub downs: u32,
        pub deaths: u32,
    }
}

// An `npc` row.
rows! {
    pub(crate) struct Npc {
        pub id: EntityId,
        pub kind: Name,
        pub tag: Option<Name>,
        pub origin: Origin,
        pub home: DVec3,
        #[serde(rename = "figure")]
        pub body: Body,
        pub health: f64,
        pub mind: Mind,
        pub attack_ready: Tick,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        pub effects: BTreeMap<Name, Effect>,
    }

    pub(crate) enum Origin {
        World(Option<Ticks>),
        Stage,
        /// Spawned by the present phase, and back this long after its death.
        Wave(Ticks),
        Summoned,
        /// `World`, with the number that its entry has in the `placed` row.
        Placed { entry: u32, respawn: Option<Ticks> },
    }

    pub(crate) enum Mind {
        Idle,
        Hunt { target: EntityId, last_seen: DVec3 },
        Search { at: DVec3, until: Tick },
        Return,
    }
}

// An `item` row.
rows! {
    pub(crate) struct Item {
        pub id: EntityId,
        pub stack: Stack,
        pub pos: DVec3,
        pub expires: Option<Tick>,
        pub claim: Option<Claim>,
    }

    pub(crate) enum Claim {
        Only(EntityId),
        Not(EntityId, Tick),
    }
}
