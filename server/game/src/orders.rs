//! What goes into a tick, and what comes out.

use crate::{ColumnChange, Command, CommandError};
use secondwind_protocol::movement::Input;
use secondwind_protocol::{ColumnPos, EntityId, Name, Outcome, Request, StableMap, Stamped};
use serde::{Deserialize, Serialize};

/// Everything from outside that one tick depends on. A list of these is a recording.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Orders {
    /// Connections and admin commands, in the order they came.
    pub admin: Vec<Order>,
    /// A player's controls. Only one counts for each, and one with none stands still.
    pub moves: Vec<Move>,
    /// Players' requests, each with the number that its outcome will carry.
    pub requests: Vec<(EntityId, u32, Request)>,
}

/// A connection or an admin command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Order {
    /// This player has logged in.
    Join(Name),
    /// This player's connection has ended.
    Leave(Name),
    /// An operator's command. Each gets one reply in the report.
    Command(Command),
}

/// One tick of a player's controls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    /// Whose.
    pub player: EntityId,
    /// The latest teleport that they knew of. If there has been another, the input is dropped.
    pub teleport: u32,
    /// The controls.
    pub input: Input,
}

/// What a tick did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// What happened, and which players may know.
    pub events: Vec<(Audience, Stamped)>,
    /// The answer to each command, in order.
    pub replies: Vec<Result<String, CommandError>>,
    /// The requests that ended, by player and number.
    pub outcomes: Vec<(EntityId, u32, Outcome)>,
    /// The columns whose blocks changed.
    pub terrain: StableMap<ColumnPos, ColumnChange>,
    /// Whether someone went down, got up or died, which must be saved at once.
    pub save_now: bool,
}

/// The players who are told of an event. Operators see them all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Audience {
    /// All of them.
    Everyone,
    /// One team, and one more player who had a part in it.
    Team(Name, Option<EntityId>),
    /// Only those who had a part in it.
    Parties(Option<EntityId>, Option<EntityId>),
}
