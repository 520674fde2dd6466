//! The control lane: a client's hello, and all that the server says reliably.

use super::codec::{self, DecodeError};
use super::hud::{Card, NpcCard, Round, Status};
use super::{EntityId, Event, Interruption, Refusal, Stamped, Tick};
use glam::DVec3;
use serde::{Deserialize, Serialize};
use strum::VariantNames;
use uuid::Uuid;

/// The first frame that a client sends.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    /// [`VERSION`](crate::VERSION). It comes first in every version, so a mismatch can be named.
    pub version: u32,
    /// The first login with a name claims it.
    pub name: String,
    /// Proves the claim on later logins. The server keeps only a hash.
    pub secret: [u8; 32],
}

/// A frame that the server sends on the control lane.
///
/// `Status`, `Player`, `Npc` and `Round` each replace the last of their kind, and are sent when
/// they differ from it. A tick's teleport comes first, then that state, then the tick's events,
/// then its outcomes: whoever reads an event already knows the state it led to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, VariantNames)]
#[non_exhaustive]
pub enum Message {
    /// The login worked. Always first.
    Welcome {
        /// The account's lasting identity.
        uuid: Uuid,
    },
    /// The rules in force, as a JSON object: `world` (its name), `border`, `spawn`, and the tables
    /// `rules`, `items`, `npcs` and `classes` with the keys of a world file. Keys that are not set
    /// are `null`. It is text so that new keys need no new protocol version.
    Briefing(String),
    /// The server moved the player. Inputs made before this teleport will be dropped.
    Teleport {
        /// Rises with each teleport, respawn and login.
        number: u32,
        /// The new position.
        to: DVec3,
    },
    /// The player's own state.
    Status(Box<Status>),
    /// A player who is online or has a body in the world, oneself included.
    Player(Box<Card>),
    /// An NPC that has a tag.
    Npc(NpcCard),
    /// The player or NPC card with this id no longer applies.
    Forget(EntityId),
    /// The round, as the player's team sees it.
    Round(Box<Round>),
    /// Something happened.
    Event(Stamped),
    /// The request with this number is over.
    Outcome(u32, Outcome),
    /// Text for this player alone, such as the reply to a command.
    Notice(String),
}

impl Message {
    /// Reads a frame. `None` is a message or an event that a newer server has added: skip it.
    pub fn decode(frame: &[u8]) -> Result<Option<Self>, DecodeError> {
        let mut rest = frame;
        let known = match Self::VARIANTS.get(codec::take::<u32>(&mut rest)? as usize) {
            Some(&"Event") => {
                let (_, event): (Tick, u32) = codec::take(&mut rest)?;
                (event as usize) < Event::VARIANTS.len()
            }
            variant => variant.is_some(),
        };
        known.then(|| codec::decode(frame)).transpose()
    }
}

/// How a request ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// It was carried out.
    Done,
    /// It never began.
    Refused(Refusal),
    /// It was timed, and stopped short.
    Interrupted(Interruption),
}
