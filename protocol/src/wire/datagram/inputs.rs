//! The datagram that a client sends.

use crate::wire::codec::{DecodeError, Reader};
use crate::wire::limits::INPUTS_PER_DATAGRAM;
use crate::wire::value::body::{Aim, Input};
use serde::{Deserialize, Serialize};
use typed_builder::TypedBuilder;

/// The datagram that a client sends every tick, even with no inputs: it is also the sign of life.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TypedBuilder)]
#[non_exhaustive]
pub struct InputBatch {
    /// How many frames of the terrain lane have arrived. The server sends only a window beyond.
    pub terrain_frames: u32,
    /// The latest teleport the client knew of when it made these inputs.
    pub teleport: u32,
    /// The number of the last input below. Numbers start at 1 and rise for the whole connection.
    pub newest: u32,
    /// Inputs that the server has not yet applied, oldest first and numbered without gaps.
    pub inputs: Vec<Controls>,
}

impl InputBatch {
    /// Reads a client's datagram, and checks that its inputs can have the numbers that it gives them.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let batch: Self = Reader::new(bytes).field("InputBatch")?;
        let (count, newest) = (batch.inputs.len(), batch.newest);
        let (field, numbers_before, cause) = if count > INPUTS_PER_DATAGRAM {
            ("inputs", 4, format!("{count} are over the limit of {INPUTS_PER_DATAGRAM}"))
        } else if count as u32 > newest {
            ("newest", 3, format!("it is {newest}, with {count} sent; inputs are numbered from 1"))
        } else {
            return Ok(batch);
        };
        // The record's length is a number too.
        let mut reader = Reader::new(bytes);
        (0..numbers_before).try_for_each(|_| reader.unsigned::<u64>().map(drop))?;
        Err(DecodeError::in_field(format_args!("InputBatch.{field}"), reader.offset(), cause))
    }
}

/// One input as it is sent: an [`Input`], with an [`Aim`] in place of its facing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Controls {
    x: i8,
    z: i8,
    jump: bool,
    sprint: bool,
    yaw: u16,
    pitch: i8,
}

impl Controls {
    /// Moving as `input` says, and looking along `aim`.
    pub fn new(Input { x, z, jump, sprint, .. }: Input, Aim { yaw, pitch }: Aim) -> Self {
        Self { x, z, jump, sprint, yaw, pitch }
    }

    /// What the movement step takes.
    pub fn input(self) -> Input {
        let Self { x, z, jump, sprint, .. } = self;
        Input { x, z, facing: self.aim().facing(), jump, sprint }
    }

    /// Which way the player looks.
    pub fn aim(self) -> Aim {
        Aim { yaw: self.yaw, pitch: self.pitch }
    }
}
