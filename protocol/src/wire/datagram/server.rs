//! The datagrams that a server sends. None depends on an earlier one, so a loss needs no repair.

use super::snapshot::SNAPSHOT;
use super::{EntityState, Snapshot};
use crate::wire::codec::{self, DecodeError, Reader};
use crate::wire::value::{CueKind, EntityId, Tick};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The numbers that the other datagrams begin with.
const CUES: u8 = 1;
const TEAMMATES: u8 = 2;
/// Few entities take fewer bytes than this.
const USUAL_ENTITY_BYTES: usize = 12;

/// A datagram from the server.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datagram {
    /// The head of a snapshot, and its entities.
    Snapshot(Snapshot, Vec<EntityState>),
    /// What could be heard on one tick.
    Cues(Cues),
    /// The positions of teammates, who may be out of sight.
    Teammates(Teammates),
}

/// What could be heard on one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cues {
    /// The tick.
    pub tick: Tick,
    /// The cues, or the nearest of them if there were many.
    #[serde(deserialize_with = "codec::known_items")]
    pub cues: Vec<Cue>,
}

/// A sound, or a flash.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cue {
    /// The kind of cue.
    pub kind: CueKind,
    /// The position.
    pub at: Vec3,
    /// The body that made it or, for a `hit`, took it.
    pub body: Option<EntityId>,
}

/// The positions of a team's members on one tick. A large team is sent a part at a time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Teammates {
    /// The tick.
    pub tick: Tick,
    /// The teammates who have a body in the world. The player may be among them.
    pub teammates: Vec<Teammate>,
}

/// A teammate's body, at any distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Teammate {
    /// The teammate's id.
    pub id: EntityId,
    /// The position.
    pub pos: Vec3,
    /// The teammate's health.
    pub health: f32,
}

impl Cue {
    #[doc(hidden)]
    pub fn new(kind: CueKind, at: Vec3, body: Option<EntityId>) -> Self {
        Self { kind, at, body }
    }
}

impl From<&EntityState> for Teammate {
    fn from(body: &EntityState) -> Self {
        Self { id: body.id, pos: body.pos.as_vec3(), health: body.amount }
    }
}

impl Datagram {
    /// The datagram's bytes.
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Snapshot(head, entities) => {
                let mut bytes = Vec::new();
                head.append(&mut bytes);
                for entity in entities {
                    entity.append(&mut bytes);
                }
                bytes
            }
            Self::Cues(cues) => codec::encode(&(CUES, cues)),
            Self::Teammates(teammates) => codec::encode(&(TEAMMATES, teammates)),
        }
    }

    /// Whether these are the bytes of a snapshot.
    pub fn is_snapshot(bytes: &[u8]) -> bool {
        bytes.first() == Some(&SNAPSHOT)
    }

    /// Reads a datagram. `None` is a kind that a newer server has added: skip it.
    pub fn decode(bytes: &[u8]) -> Result<Option<Self>, DecodeError> {
        let mut reader = Reader::new(bytes);
        match reader.field("Datagram.kind") {
            Ok(SNAPSHOT) => Self::decode_snapshot(bytes).map(Some),
            Ok(CUES) => Ok(reader.known()?.map(Self::Cues)),
            Ok(TEAMMATES) => Ok(reader.known()?.map(Self::Teammates)),
            _ => Ok(None),
        }
    }

    fn decode_snapshot(whole: &[u8]) -> Result<Self, DecodeError> {
        let mut bytes = whole;
        let head = Snapshot::take_head(&mut bytes).map_err(|error| error.at("Snapshot.head", 1))?;
        let near = head.own.map(|own| own.body.pos).unwrap_or_default();
        let mut entities = Vec::with_capacity(bytes.len() / USUAL_ENTITY_BYTES);
        while !bytes.is_empty() {
            let offset = whole.len() - bytes.len();
            let entity = EntityState::take(&mut bytes, near);
            entities.extend(entity.map_err(|error| error.at("Snapshot.entities", offset))?);
        }
        Ok(Self::Snapshot(head, entities))
    }
}
