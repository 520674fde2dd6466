//! The datagram lane: inputs up, snapshots down.

use super::body::{Body, Gait, Input};
use super::codec::{self, DecodeError};
use super::{EntityId, Tick};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The datagram that a client sends every tick, even with no inputs: it is also the sign of life.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    /// How many frames of the terrain lane have arrived. The server sends only a window beyond.
    pub terrain_frames: u32,
    /// The latest teleport the client knew of when it made these inputs.
    pub teleport: u32,
    /// The number of the last input below. Numbers start at 1 and rise for the whole connection.
    pub newest: u32,
    /// Inputs that the server has not yet applied, oldest first and numbered without gaps.
    pub inputs: Vec<Input>,
}

/// The head of the datagram that the server sends every tick, and as often while it is frozen.
/// [`Entity`] records fill the rest.
///
/// A snapshot depends on no earlier one, so the first to arrive after a loss repairs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// Counts this connection's snapshots from 1.
    pub number: u32,
    /// The latest tick that has run.
    pub tick: Tick,
    /// How many frames the control lane has been given so far.
    pub control_frames: u32,
    /// How many frames the terrain lane has been given so far.
    pub terrain_frames: u32,
    /// How many requests the server has received.
    pub requests: u32,
    /// The player's own body, once the game has let them in.
    pub own: Option<OwnBody>,
    /// Whether every other entity in sight follows. If not, the rest take turns, and one that
    /// has not come for [`STALE_TICKS`](crate::limits::STALE_TICKS) has gone.
    pub complete: bool,
}

/// All that a client needs to predict from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnBody {
    /// The latest teleport.
    pub teleport: u32,
    /// The number of the last input applied.
    pub input: u32,
    /// How many inputs are waiting. A client that sees this grow should ease off.
    pub queued: u8,
    /// The body after that input, at full precision.
    pub body: Body,
    /// How it may move. `None` holds it still, gravity included.
    pub gait: Option<Gait>,
}

/// Something in sight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    /// Which one.
    pub id: EntityId,
    /// What it is.
    pub look: Look,
    /// Where it is.
    pub pos: Vec3,
    /// Which way it faces, as in [`Input::facing`].
    pub facing: u8,
    /// A body's health, or the size of a stack on the ground.
    pub amount: f32,
}

/// The kinds of entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Look {
    /// A player. Their card has the rest.
    Player,
    /// An NPC, by its kind's place among the briefing's `npcs` in byte order of name.
    Npc(u16),
    /// A stack on the ground, by its item's place among the briefing's `items` likewise.
    Item(u16),
    /// An arrow, bullet or grenade in flight.
    Projectile,
}

impl Snapshot {
    /// Reads a whole datagram.
    pub fn decode(mut bytes: &[u8]) -> Result<(Snapshot, Vec<Entity>), DecodeError> {
        let snapshot = codec::take(&mut bytes)?;
        let mut entities = Vec::new();
        while !bytes.is_empty() {
            entities.push(codec::take(&mut bytes)?);
        }
        Ok((snapshot, entities))
    }
}
