//! What comes out of a tick.

use super::command::CommandError;
use secondwind_protocol::hud::Hurt;
use secondwind_protocol::{
    Block, BlockPos, ColumnPos, Cue, EntityId, Name, Outcome, StableMap, Stamped,
};

/// What a tick did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// What happened, and which players may know.
    pub events: Vec<(Audience, Stamped)>,
    /// The answer to each command, in order.
    pub replies: Vec<Result<String, CommandError>>,
    /// The requests that ended, by player and number.
    pub outcomes: Vec<(EntityId, u32, Outcome)>,
    /// The tick's sounds and flashes.
    pub cues: Vec<Cue>,
    /// Where each hit on a player came from.
    pub hurts: Vec<(EntityId, Hurt)>,
    /// The columns whose blocks changed.
    pub terrain: StableMap<ColumnPos, ColumnChange>,
    /// Whether someone went down, got up or died, which must be saved at once.
    pub save_now: bool,
    /// How many calls to hooks failed. Only a few of them are events.
    pub script_failures: u32,
}

/// The players who are told of an event. Operators see them all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Every player.
    Everyone,
    /// One team, and one more player who had a part in it.
    Team(Name, Option<EntityId>),
    /// Only the players who had a part in the event.
    Parties(Option<EntityId>, Option<EntityId>),
    /// The players who are out of the round, lowest id first, and the spectators.
    Onlookers(Vec<EntityId>),
}

impl Audience {
    /// No player at all.
    pub(crate) const OPERATORS: Audience = Audience::Parties(None, None);
}

/// How a column changed in one tick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ColumnChange {
    /// These cells, in order.
    Cells(Vec<(BlockPos, Block)>),
    /// Too much to list.
    Whole,
}
