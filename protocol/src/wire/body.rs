//! A moving body and its controls, as datagrams carry them.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::f64::consts::TAU;

/// The part of a body's state that the movement step changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// The feet.
    pub pos: DVec3,
    /// Upward speed, in blocks per tick.
    pub rise: f64,
    /// How far it has dropped since it last stood or swam.
    pub fallen: f64,
}

/// One tick of a player's or NPC's controls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// How hard to go along x, in 127ths of full speed. Together with `z`, at most full speed.
    pub x: i8,
    /// The same along z.
    pub z: i8,
    /// Which way to face, in 256ths of a turn from +x towards +z.
    pub facing: u8,
    /// Jump, or swim up.
    pub jump: bool,
    /// Go at sprinting speed.
    pub sprint: bool,
}

/// How a body may move now. The server works it out from the rules.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gait {
    /// Blocks per second.
    pub walk: f32,
    /// Blocks per second when sprinting.
    pub sprint: f32,
    /// Whether it can jump and swim up.
    pub jumps: bool,
}

impl Body {
    /// A body at rest at `pos`.
    pub fn at(pos: DVec3) -> Self {
        Self { pos, ..Self::default() }
    }
}

impl Input {
    /// Full walking speed along the level part of `direction`, facing that way.
    pub fn toward(direction: DVec3) -> Self {
        let unit = direction.with_y(0.0).normalize_or_zero() * 127.0;
        let (x, z) = (unit.x.round() as i8, unit.z.round() as i8);
        Self { x, z, facing: facing_of(direction), ..Self::default() }
    }
}

/// The facing nearest to `direction`.
pub fn facing_of(direction: DVec3) -> u8 {
    (libm::atan2(direction.z, direction.x) / TAU * 256.0).round() as i32 as u8
}

/// The level unit vector that `facing` points along.
pub fn direction_of(facing: u8) -> DVec3 {
    let (sin, cos) = libm::sincos(f64::from(facing) / 256.0 * TAU);
    DVec3::new(cos, 0.0, sin)
}
