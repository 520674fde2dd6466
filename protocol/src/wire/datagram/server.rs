//! The datagrams that a server sends. None depends on an earlier one, so a loss needs no repair.

use super::snapshot::SNAPSHOT;
use super::{EntityState, Snapshot};
use crate::wire::codec::{self, DecodeError};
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
    /// Where teammates are who may be out of sight.
    Teammates(Teammates),
}

/// What could be heard on one tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cues {
    /// When.
    pub tick: Tick,
    /// The nearest, if there were many.
    #[serde(deserialize_with = "codec::known_items")]
    pub cues: Vec<Cue>,
}

/// A sound, or a flash.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cue {
    /// What it is.
    pub kind: CueKind,
    /// Where.
    pub at: Vec3,
    /// The body that made it or, for a `hit`, took it.
    pub body: Option<EntityId>,
}

/// Where some of a team were on one tick. A large team takes turns.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Teammates {
    /// When.
    pub tick: Tick,
    /// Those with a body in the world. The player may be among them.
    pub teammates: Vec<Teammate>,
}

/// A teammate's body, at any distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Teammate {
    /// Whose.
    pub id: EntityId,
    /// Where.
    pub pos: Vec3,
    /// Its health.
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
    /// Its bytes.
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
    pub fn decode(mut bytes: &[u8]) -> Result<Option<Self>, DecodeError> {
        match bytes {
            [SNAPSHOT, ..] => {
                let head = Snapshot::take_head(&mut bytes)?;
                let near = head.own.map(|own| own.body.pos).unwrap_or_default();
                let mut entities = Vec::with_capacity(bytes.len() / USUAL_ENTITY_BYTES);
                while !bytes.is_empty() {
                    entities.extend(EntityState::take(&mut bytes, near)?);
                }
                Ok(Some(Self::Snapshot(head, entities)))
            }
            [CUES, record @ ..] => Ok(codec::decode(record)?.map(Self::Cues)),
            [TEAMMATES, record @ ..] => Ok(codec::decode(record)?.map(Self::Teammates)),
            _ => Ok(None),
        }
    }
}
