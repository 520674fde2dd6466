//! What goes into a tick.

use super::command::Command;
use secondwind_protocol::movement::Input;
use secondwind_protocol::{EntityId, Name, Request};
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
    /// This player's account has been deleted, so all that the game keeps of them goes.
    Forget(Name),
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
