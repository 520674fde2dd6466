//! What happens in a game, as logs, scenarios, the admin API and clients all see it.

use crate::wire::value::field::Field;
use crate::wire::value::{
    Cause, DeathReason, EndReason, Interruption, Method, Name, PingKind, Refusal, RoundOutcome,
    TargetLoss, Tick,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use crate::wire::value::field::FieldKind;

/// The `action`s of a `refused` event.
const ACTIONS: FieldKind = FieldKind::Word(&[
    "stop", "break", "place", "equip", "drop", "attack", "use", "revive", "finish", "drag",
    "give-up", "ping", "say", "option", "sprint", "jump", "join", "follow", "ready", "team",
    "class", "lead", "bot",
]);

/// The `reason`s of a `disconnected` event, which are the words for close codes.
const DISCONNECTS: FieldKind = FieldKind::Word(&[
    "kicked",
    "silent",
    "lost",
    "replaced",
    "flooding",
    "not_reading",
    "malformed",
]);

macro_rules! field_kinds {
    ($($type:ty => $kind:ident),*) => {$(
        impl Field for $type {
            const KIND: FieldKind = FieldKind::$kind;
        }
    )*};
}
field_kinds!(Name => Who, Option<Name> => Who, Vec<Name> => Who, String => Text);
field_kinds!(f64 => Number, i32 => Number, u32 => Number);

/// Declares [`Event`] and its schema from one list. `=> KIND` overrides a field type's own kind.
macro_rules! events {
    (@kind $type:ty) => { <$type as Field>::KIND };
    (@kind $type:ty, $kind:expr) => { $kind };
    ($($(#[$doc:meta])* $name:ident $({ $($field:ident: $type:ty $(=> $kind:expr)?),* })?,)*) => {
        /// Something that happened. `player` is whom it happened to, and `by` is who did it.
        ///
        /// On the wire an event is its position in this list, so new ones go at the end.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "each event's own line explains its fields")]
        pub enum Event { $($(#[$doc])* $name $({ $($field: $type),* })?,)* }

        impl Event {
            /// The event's name, as in `revive_started`.
            pub fn name(&self) -> &'static str {
                self.into()
            }
        }

        const FIELDS: &[&[(&str, FieldKind)]] =
            &[$(&[$($((stringify!($field), events!(@kind $type $(, $kind)?))),*)?]),*];
    };
}

events! {
    /// A player connected.
    Joined { player: Name },
    /// A player disconnected.
    Left { player: Name },
    /// A player is standing again after a death, or at the start of a round.
    Respawned { player: Name },
    /// A hit got through the filters. `amount` is after debuffs and armour.
    Damaged { target: Name, amount: f64, cause: Cause, by: Option<Name> },
    /// Health rose by `amount`.
    Healed { target: Name, amount: f64, by: Option<Name> },
    /// A player went down at this position.
    Downed { player: Name, cause: Cause, by: Option<Name>, x: f64, y: f64, z: f64 },
    /// A downed player's stone appeared in this cell.
    GravestonePlaced { player: Name, x: i32, y: i32, z: i32 },
    /// A gravestone was removed from this cell.
    GravestoneRemoved { player: Name, x: i32, y: i32, z: i32 },
    /// A timed revive of any kind began.
    ReviveStarted { player: Name, by: Name },
    /// A revive was interrupted.
    ReviveInterrupted { player: Name, by: Name, reason: Interruption },
    /// A player got up, after `seconds` down.
    Revived { player: Name, by: Option<Name>, method: Method, seconds: f64 },
    /// A player died. `cause` and `by` are those of the hit that brought them down.
    Died { player: Name, cause: Cause, by: Option<Name>, reason: DeathReason },
    /// An NPC picked a target.
    TargetAcquired { npc: Name, player: Name },
    /// An NPC let its target go.
    TargetLost { npc: Name, player: Name, reason: TargetLoss },
    /// An NPC died.
    NpcDied { npc: Name, by: Option<Name> },
    /// A finisher's wind-up began.
    FinisherStarted { player: Name, by: Name },
    /// A finisher was interrupted.
    FinisherInterrupted { player: Name, by: Name, reason: Interruption },
    /// A treatment began.
    TreatmentStarted { player: Name, by: Name, item: Name => FieldKind::Item },
    /// A treatment was interrupted.
    TreatmentInterrupted {
        player: Name, by: Name, item: Name => FieldKind::Item, reason: Interruption
    },
    /// A treatment was applied.
    Treated { player: Name, by: Name, item: Name => FieldKind::Item },
    /// A charge kept a player standing.
    SecondChance { player: Name },
    /// Revives are about to stop.
    RevivesWarning,
    /// Revives have stopped.
    RevivesDisabled,
    /// Revives work again.
    RevivesEnabled,
    /// Everyone is unconscious, and the grace period before the round fails began.
    GraceStarted,
    /// The grace period was cancelled.
    GraceReset,
    /// A round began.
    RoundStarted,
    /// A round ended. `team` is the winner, and `left_behind` its members who were not standing.
    RoundEnded {
        outcome: RoundOutcome, reason: EndReason, team: Option<Name> => FieldKind::Text,
        left_behind: Vec<Name>
    },
    /// A request, or a move that the downed may not make, was refused.
    Refused { player: Name, action: String => ACTIONS, reason: Refusal },
    /// A death cost a player `count` of an item, or this much of its durability.
    Lost { player: Name, item: Name => FieldKind::Item, count: u32, durability: u32 },
    /// A stack appeared on the ground.
    Dropped { item: Name => FieldKind::Item, count: u32, x: f64, y: f64, z: f64 },
    /// A player took items from the ground.
    PickedUp { player: Name, item: Name => FieldKind::Item, count: u32 },
    /// A player spoke, or the server did.
    Chat { player: Option<Name>, text: String },
    /// A player marked a position for their team.
    Pinged { player: Name, kind: PingKind, target: Option<Name>, x: f64, y: f64, z: f64 },
    /// A body was taken out of the game without a death.
    Removed { player: Name },
    /// The squad reached a checkpoint. Stages count from 1.
    StageReached { stage: u32, name: String },
    /// A phase of a stage began.
    PhaseStarted { name: String },
    /// A team is out of the round.
    Wiped { team: Name => FieldKind::Text, reason: EndReason },
    /// A body is being dragged.
    DragStarted { player: Name, by: Name },
    /// A dragged body was set down.
    DragEnded { player: Name, by: Name, reason: Interruption },
    /// A dead player is being called back at the pad in this cell.
    BeaconStarted { player: Name, by: Name, x: i32, y: i32, z: i32 },
    /// A beacon call was interrupted.
    BeaconInterrupted { player: Name, by: Name, reason: Interruption },
    /// Two of the dead began to fight for their return.
    DuelStarted { player: Name, opponent: Name },
    /// A duel was decided. `player` won, unless it was a draw.
    DuelEnded { player: Option<Name> },
    /// An execution of `target` scored points.
    Scored { player: Name, target: Name, points: u32 },
    /// A player spoke to their team alone.
    TeamChat { player: Name, text: String },
    /// The lobby's countdown began. The round starts in `seconds`.
    CountdownStarted { seconds: f64 },
    /// The countdown stopped, because the round could no longer be played.
    CountdownStopped,
    /// The ring began to shrink to this circle. Phases count from 1.
    RingClosing { phase: u32, x: f64, z: f64, radius: f64 },
    /// Another wave of a phase's NPCs came.
    WaveStarted { npcs: u32 },
    /// Words were shown across a player's screen, or with no `player` across everyone's.
    Banner { player: Option<Name>, text: String },
    /// A script or an operator said something to one player.
    Told { player: Name, text: String },
    /// A script printed something, or one of its commands was refused. No player is sent it.
    ScriptLog { script: String, text: String },
    /// A call to a script failed, and was undone. No player is sent it.
    ScriptFailed { script: String, text: String },
    /// A bot began to play the body of a player who has left. It ends when the player joins.
    StoodIn { player: Name },
    /// An NPC took hold of a player, who is helpless until `freed`.
    Pinned { player: Name, by: Name },
    /// A pin ended. `by` is the player who broke it, if one did.
    Freed { player: Name, by: Option<Name> },
    /// The director's pressure peaked, so no wave comes for this long.
    LullStarted { seconds: f64 },
    /// Waves may come again.
    LullEnded,
    /// `by` had a part in the revive that has just named another.
    ReviveShared { player: Name, by: Name },
    /// Why a player who `left` on this tick did not leave by choice. No player is sent it.
    Disconnected { player: Name, reason: String => DISCONNECTS, text: String },
}

impl Event {
    /// Every event's name, with the names and kinds of its fields.
    pub fn schema() -> impl Iterator<Item = (&'static str, &'static [(&'static str, FieldKind)])> {
        <Self as strum::VariantNames>::VARIANTS.iter().copied().zip(FIELDS.iter().copied())
    }
}

/// An event and the tick it happened on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamped {
    /// The tick on which the event happened.
    pub tick: Tick,
    /// The event.
    pub event: Event,
}

/// An event as one flat JSON object: `{"tick":412,"event":"downed","player":"ana",…}`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The tick on which the event happened.
    pub tick: Tick,
    /// The event's name.
    pub event: String,
    /// The event's fields.
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

impl From<&Stamped> for Record {
    fn from(stamped: &Stamped) -> Self {
        let (event, fields) = match serde_json::json!(stamped.event) {
            Value::Object(tagged) => tagged.into_iter().next().unwrap_or_default(),
            name => (name.as_str().unwrap_or_default().to_owned(), Value::Null),
        };
        let fields = if let Value::Object(fields) = fields { fields } else { Map::new() };
        Record { tick: stamped.tick, event, fields }
    }
}

impl TryFrom<Record> for Stamped {
    type Error = serde_json::Error;

    fn try_from(Record { tick, event, mut fields }: Record) -> Result<Self, Self::Error> {
        // A server of many matches adds this, and it is no part of the event.
        fields.remove("match");
        let tagged =
            if fields.is_empty() { event.into() } else { serde_json::json!({ event: fields }) };
        Ok(Stamped { tick, event: serde_json::from_value(tagged)? })
    }
}

/// The event's line of JSON.
impl std::fmt::Display for Stamped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&serde_json::to_string(&Record::from(self)).map_err(|_| std::fmt::Error)?)
    }
}
