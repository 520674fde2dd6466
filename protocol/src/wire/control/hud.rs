//! What the server tells a client so that it can draw a HUD.
//!
//! A timer is the tick on which it ends, rather than the time left, so it need not be sent every tick.

pub use super::lobby::{Access, Lobby, LobbyMember};
pub use super::offer::Offer;
pub use super::result::{Placing, RoundResult};
pub use super::ring::{Circle, ClosingRing};
use crate::wire::value::{
    BlockPos, BodyZone, EntityId, LifeState, Name, PlayerOption, RoundStatus, Tick, Ticks,
    WorkKind, Zone,
};
use glam::Vec3;

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use typed_builder::TypedBuilder;

/// The effect that is a revive's protection. It lasts for `revive.invulnerable_seconds`, or until an attack.
pub const INVULNERABLE: &str = "invulnerable";
/// The effect that is a revive's debuff, as `revive.wounded_*` describe it.
pub const WOUNDED: &str = "wounded";
/// The effect that lasts for as long as an NPC holds the player.
pub const PINNED: &str = "pinned";
/// The effects that every world has, and that no briefing lists.
pub const BUILT_IN_EFFECTS: [&str; 3] = [INVULNERABLE, PINNED, WOUNDED];

/// What only the player is told about themselves. The rest is on their own [`Card`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Status {
    /// The player's own id.
    pub id: EntityId,
    /// Health now.
    pub health: f32,
    /// Everything carried, held and worn.
    pub inventory: Vec<Stack>,
    /// The downed page, while it is open.
    pub page: Option<Page>,
    /// The timed action being held.
    pub work: Option<Work>,
    /// Damage does nothing before this tick.
    pub invulnerable_until: Tick,
    /// The wounded debuff lasts until this tick.
    pub wounded_until: Tick,
    /// When the next attack is allowed.
    pub attack_ready: Tick,
    /// When the class's revive can next be cast.
    pub cast_ready: Tick,
    /// Self-revive charges left. Using one also takes the item.
    pub self_revives: u32,
    /// The player's class.
    pub class: Option<Name>,
    /// The accessibility options that are on.
    pub options: BTreeSet<PlayerOption>,
    /// Whether the player got no place in this round.
    pub watching: bool,
    /// Every effect on the player. An older server does not send it.
    #[serde(default)]
    #[builder(default)]
    pub effects: Vec<Effect>,
}

/// A timed effect on the player. Its change of speed is already in their gait.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Effect {
    /// One of the briefing's effects, or `invulnerable`, `wounded` or `pinned`.
    pub name: Name,
    /// When it ends. `None` while a cause such as low health keeps it on.
    pub ends: Option<Tick>,
}

/// Where a hit on the player came from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Hurt {
    /// The tick of the hit.
    pub tick: Tick,
    /// The unit vector from the player towards the attacker or the blast.
    pub direction: Vec3,
    /// The part of the body that was hit.
    pub zone: BodyZone,
}

/// Items of one kind in one slot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Stack {
    /// The item's name.
    pub item: Name,
    /// The number of items.
    pub count: u32,
    /// The durability left in a tool, weapon or piece of armour.
    pub durability: Option<u32>,
    /// Whether it is worn, for armour, or in the hand, for anything else.
    pub equipped: bool,
}

/// The page that a downed player sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Page {
    /// The countdown, rounded up and so refreshed once a second. `None` if there is no timer.
    pub seconds_left: Option<u32>,
    /// Whether the page has a give-up button.
    pub give_up: bool,
}

/// A timed action under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Work {
    /// The kind of action.
    pub kind: WorkKind,
    /// Who is doing it.
    pub by: EntityId,
    /// The player it is done to.
    pub target: Option<EntityId>,
    /// When it completes. `None` for a drag or a pin.
    pub ends: Option<Tick>,
    /// Its whole length, counting progress kept from an earlier try.
    pub total: Ticks,
}

/// A player, as others know them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Card {
    /// Their id in snapshots and requests.
    pub id: EntityId,
    /// Their name.
    pub name: Name,
    /// Their team.
    pub team: Name,
    /// Whether they are connected.
    pub online: bool,
    /// Standing, down or dead.
    pub state: LifeState,
    /// The stun cue, while they are down.
    pub stun: Option<Stun>,
    /// Whom they are fighting in a duel.
    pub duel: Option<EntityId>,
    /// Second-chance charges left.
    pub second_chances: u32,
    /// Points scored this round.
    pub points: u32,
    /// All their downs.
    pub downs: u32,
    /// All their deaths.
    pub deaths: u32,
    /// The facts that only their own team is sent.
    pub mate: Option<Mate>,
    /// What they have done in this round. An older server does not send it.
    #[serde(default)]
    #[builder(default)]
    pub score: Option<Score>,
    /// Whether the server plays them. An older server does not send it.
    #[serde(default)]
    #[builder(default)]
    pub bot: bool,
}

/// What a player has done in this round. It is final once the round has ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Score {
    /// The deaths of enemy players and of NPCs that are credited to them.
    pub kills: u32,
    /// How often they got another player up.
    pub revives: u32,
    /// How often they went down.
    pub downs: u32,
    /// How often they died.
    pub deaths: u32,
}

/// A cue that pulses on a downed player and on their gravestone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Stun {
    /// When the first pulse began.
    pub since: Tick,
    /// The length of a pulse.
    pub period: Ticks,
    /// The gravestone, if there is one.
    pub stone: Option<BlockPos>,
}

/// A teammate's private facts, sent at any distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Mate {
    /// Their marker, while they are down.
    pub marker: Option<Marker>,
    /// Every timed action aimed at them: revives, treatments, finishers, drags, beacons, a pin
    /// and its freeing.
    pub work: Vec<Work>,
    /// Their body, under medical rules.
    pub vitals: Option<Vitals>,
    /// How they come back, while they are dead.
    pub comeback: Option<Comeback>,
}

/// Where a downed teammate is, and how long they have.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Marker {
    /// The cell that a rescuer should go to. Range is measured to the body if it is in the world,
    /// and to this cell's floor if its owner is in limbo.
    pub at: BlockPos,
    /// Whether the player is in limbo.
    pub limbo: bool,
    /// The bleed-out timer, if there is one.
    pub countdown: Option<Countdown>,
    /// The share of a revive, from 0 to 1, kept from an interrupted try.
    pub progress_kept: f32,
    /// What is left of the damage pool, if there is one.
    pub pool: Option<f32>,
}

/// A bleed-out timer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Countdown {
    /// The timer is running.
    Running {
        /// When it runs out.
        ends: Tick,
        /// Its whole length.
        total: Ticks,
    },
    /// The timer is paused.
    Paused {
        /// The time left.
        left: Ticks,
        /// Its whole length.
        total: Ticks,
    },
}

impl Countdown {
    /// The time left at `now`, and the whole length.
    pub fn left_of_total(self, now: Tick) -> (Ticks, Ticks) {
        match self {
            Countdown::Running { ends, total } => (now.until(ends), total),
            Countdown::Paused { left, total } => (left, total),
        }
    }
}

/// A body under medical rules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Vitals {
    /// Health.
    pub health: f32,
    /// Blood.
    pub blood: f32,
    /// Resilience.
    pub resilience: f32,
    /// Blood lost per second, over all zones.
    pub bleeding: f32,
    /// The health left in each zone.
    pub zones: BTreeMap<BodyZone, f32>,
    /// Blood that treatments have still to give.
    pub blood_due: f32,
    /// Whether a dose is raising resilience.
    pub dosed: bool,
    /// When rest alone will wake them, if it will. An older server does not send it.
    #[serde(default)]
    #[builder(default)]
    pub wakes: Option<Tick>,
}

/// How a dead player comes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Comeback {
    /// By themselves, on this tick.
    At(Tick),
    /// When a teammate calls them at a pad.
    Beacon,
    /// By winning a duel, or by having no opponent for long enough.
    Duel,
    /// Not in this round.
    Never,
}

/// An NPC that has a tag.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct NpcCard {
    /// Its id in snapshots and requests.
    pub id: EntityId,
    /// Its tag.
    pub tag: Name,
    /// The player whom the NPC is targeting.
    pub target: Option<Name>,
}

/// The round, as one team sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Round {
    /// Counts rounds from 1. It stays 0 in a world without them.
    pub number: u32,
    /// The round's status.
    pub status: RoundStatus,
    /// Why that status holds, in words.
    pub why: String,
    /// When the grace period or else the round's time runs out. Between rounds it is when the next
    /// one or its lobby opens, and in the lobby it is [`Lobby::starts`].
    pub ends: Option<Tick>,
    /// The team's pool of lives, if there is one.
    pub lives: Option<u32>,
    /// Whether revives work.
    pub revives: Revives,
    /// What to do next, in a world with stages.
    pub objective: Option<Objective>,
    /// The pads not yet used, where the dead come back by beacon.
    pub pads: Vec<Pad>,
    /// The places that are marked for the team. An older server does not send it.
    #[serde(default)]
    #[builder(default)]
    pub markers: Vec<TeamMarker>,
    /// How the round ended, once it has. An older server does not send it.
    #[serde(default)]
    #[builder(default)]
    pub result: Option<RoundResult>,
}

/// A place that a script or an operator has marked for a team.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct TeamMarker {
    /// The team that is shown it.
    pub team: Name,
    /// What to call it.
    pub label: String,
    /// The cell to go to.
    pub at: BlockPos,
}

/// Whether revives work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Revives {
    /// Revives work.
    On,
    /// Revives work until this tick.
    Ending(Tick),
    /// Revives do not work.
    Off,
}

/// The current phase of the current stage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Objective {
    /// The stage's name.
    pub stage: String,
    /// The phase's name.
    pub phase: String,
    /// What ends the phase.
    pub goal: Goal,
}

/// What ends a phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Goal {
    /// Everyone who stands must be in this zone.
    Reach(Zone),
    /// Enemies must be beaten. One is near this cell, unless the next has yet to come.
    Defeat(Option<BlockPos>),
    /// Hold out until this tick.
    Survive(Tick),
}

/// A beacon pad.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct Pad {
    /// The cell to stand at.
    pub at: BlockPos,
    /// The team that is calling someone back there now.
    pub held_by: Option<Name>,
    /// Whether an enemy of that team stands near.
    pub contested: bool,
}
