//! The datagram that a client sends.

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
