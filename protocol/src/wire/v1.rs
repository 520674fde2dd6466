//! All that is particular to version 1: its datagrams, and the translation to and from it.
//!
//! The server works in the latest version's terms, and comes here only to encode and decode.

use super::body::{Aim, Input};
use super::codec::{self, DecodeError};
use super::{
    Controls, EntityId, EntityState, Event, InputBatch, Look, Message, Snapshot, Stamped,
    TerrainUpdate, Tick, Version, limits,
};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use strum::VariantNames;

/// The version that [`codec`], [`Inputs`], [`Entity`] and the `decode` functions of the messages
/// speak. A new client should use [`Version::LATEST`](crate::Version::LATEST) instead.
pub const VERSION: u32 = 1;

/// Version 1's [`InputBatch`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    /// How many frames of the terrain lane have arrived.
    pub terrain_frames: u32,
    /// The latest teleport the client knew of when it made these inputs.
    pub teleport: u32,
    /// The number of the last input below.
    pub newest: u32,
    /// Inputs that the server has not yet applied, oldest first.
    pub inputs: Vec<Input>,
}

/// Version 1's [`EntityState`].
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

impl From<Inputs> for InputBatch {
    fn from(Inputs { terrain_frames, teleport, newest, inputs }: Inputs) -> Self {
        let level = |input: Input| Controls::new(input, Aim::level(input.facing));
        Self { terrain_frames, teleport, newest, inputs: inputs.into_iter().map(level).collect() }
    }
}

impl From<&EntityState> for Entity {
    fn from(state: &EntityState) -> Self {
        let &EntityState { id, look, pos, aim, amount, .. } = state;
        Self { id, look, pos: pos.as_vec3(), facing: aim.facing(), amount }
    }
}

impl EntityState {
    /// How many bytes it takes in version 1.
    #[doc(hidden)]
    pub fn most_bytes(&self) -> usize {
        let whole = |number: u32| match number {
            ..251 => 1,
            251..=0xffff => 3,
            _ => 5,
        };
        let kind = match self.look {
            Look::Npc(kind) | Look::Item(kind) => whole(kind.into()),
            Look::Player | Look::Projectile => 0,
        };
        let look_pos_facing_and_amount = 1 + 12 + 1 + 4;
        whole(self.id.0) + kind + look_pos_facing_and_amount
    }
}

impl Message {
    /// What a client of version 1 is sent in its place, if anything.
    #[doc(hidden)]
    pub fn in_version_1(&self) -> Option<Cow<'_, Self>> {
        match self {
            Self::Event(Stamped { tick, event: Event::TeamChat { player, text } }) => {
                let text = format!("(team) {text}");
                let event = Event::Chat { player: Some(player.clone()), text };
                Some(Cow::Owned(Self::Event(Stamped { tick: *tick, event })))
            }
            Self::Event(Stamped {
                event: Event::Banner { text, .. } | Event::Told { text, .. },
                ..
            }) => Some(Cow::Owned(Self::Notice(text.clone()))),
            Self::Event(Stamped {
                event:
                    Event::CountdownStarted { .. }
                    | Event::CountdownStopped
                    | Event::RingClosing { .. }
                    | Event::WaveStarted { .. }
                    | Event::ScriptLog { .. }
                    | Event::ScriptFailed { .. },
                ..
            }) => None,
            Self::Offers(_)
            | Self::DisplayName(..)
            | Self::Breath(_)
            | Self::Following(_)
            | Self::Hurt(_)
            | Self::Lobby(_)
            | Self::Ring(_)
            | Self::Leaders(_)
            | Self::Match(_)
            | Self::Line(_) => None,
            _ => Some(Cow::Borrowed(self)),
        }
    }

    /// Reads a frame of version 1. `None` is a message or an event that a newer server has added.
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

impl TerrainUpdate {
    /// Reads a frame of version 1. `None` is an update that a newer server has added.
    pub fn decode(frame: &[u8]) -> Result<Option<Self>, DecodeError> {
        let known = (codec::take::<u32>(&mut &*frame)? as usize) < Self::VARIANTS.len();
        known.then(|| codec::decode(frame)).transpose()
    }
}

impl Snapshot {
    /// How many entities of up to `longest` bytes follow this head in version 1. A later version
    /// sends no more of them, so that the same scene never takes more bytes.
    #[doc(hidden)]
    pub fn room_for(&self, longest: usize, scratch: &mut Vec<u8>) -> usize {
        scratch.clear();
        Version::V1.append(scratch, self);
        (limits::SNAPSHOT_BYTES - scratch.len()) / longest
    }

    /// Reads a whole datagram of version 1.
    pub fn decode(mut bytes: &[u8]) -> Result<(Snapshot, Vec<Entity>), DecodeError> {
        let snapshot = codec::take(&mut bytes)?;
        let mut entities = Vec::new();
        while !bytes.is_empty() {
            entities.push(codec::take(&mut bytes)?);
        }
        Ok((snapshot, entities))
    }
}
