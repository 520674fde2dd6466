//! What goes into a tick.

use super::command::Command;
use crate::config::Rules;
use secondwind_protocol::movement::Input;
use secondwind_protocol::{EntityId, Name, Request, TICKS_PER_SECOND, Tick};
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
    /// For some requests, by player and number: the moment that the player saw, in ticks. The host
    /// has already limited it to what their connection makes possible.
    pub moments: Vec<(EntityId, u32, f64)>,
}

/// How many ticks behind the present a player saw other bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rewind(f64);

impl Rewind {
    pub const NONE: Rewind = Rewind(0.0);

    /// From `now` back to `moment`, or as far as the rules allow.
    pub fn to(moment: f64, now: Tick, rules: &Rules) -> Self {
        Self((now.0 as f64 - moment).max(0.0).min(Self::longest(rules).0))
    }

    pub fn longest(rules: &Rules) -> Self {
        Self(rules.combat.rewind_seconds.get() * f64::from(TICKS_PER_SECOND))
    }

    pub fn ticks(self) -> f64 {
        self.0
    }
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
    /// This player has logged in, with a ticket that names their team.
    JoinTeam(Name, Name),
    /// This player has been banned, so no place is reserved for them.
    Expel(Name),
    /// This player made the match, and has asked its lobbies to wait until they are ready.
    HoldLobby(Name),
    /// This player's connection was ended for them. It only makes the event that tells operators
    /// why: a `Leave` follows.
    Disconnected {
        /// The player's name.
        player: Name,
        /// The word for the connection's close code.
        reason: String,
        /// The server's explanation.
        text: String,
    },
}

/// One tick of a player's controls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    /// The player who sent the controls.
    pub player: EntityId,
    /// The latest teleport that they knew of. If there has been another, the input is dropped.
    pub teleport: u32,
    /// The controls.
    pub input: Input,
}
