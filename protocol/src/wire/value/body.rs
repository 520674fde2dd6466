//! A moving body and its controls, as datagrams carry them.

use super::space::round;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::LazyLock;

/// The part of a body's state that the movement step changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// The feet.
    pub pos: DVec3,
    /// Upward speed, in blocks per tick.
    pub rise: f64,
    /// How far the body has dropped since it last stood or swam.
    pub fallen: f64,
}

/// One tick of a player's or NPC's controls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// How hard to go along x, in 127ths of full speed. Together with `z`, at most full speed.
    pub x: i8,
    /// How hard to go along z, in the same units.
    pub z: i8,
    /// Which way to face, in 256ths of a turn from +x towards +z.
    pub facing: u8,
    /// Jump, or swim up.
    pub jump: bool,
    /// Go at sprinting speed.
    pub sprint: bool,
}

/// Which way a body looks. It is finer than [`Input::facing`], which is all that the rules read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Aim {
    /// In 65,536ths of a turn from +x towards +z.
    pub yaw: u16,
    /// From -127, straight down, to 127, straight up.
    pub pitch: i8,
}

/// How a body may move now. The server works it out from the rules.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gait {
    /// Blocks per second.
    pub walk: f32,
    /// Blocks per second when sprinting.
    pub sprint: f32,
    /// Whether the body can jump and swim up.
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
        let (x, z) = (round(unit.x) as i8, round(unit.z) as i8);
        Self { x, z, facing: facing_of(direction), ..Self::default() }
    }
}

impl Aim {
    /// Looking level, along `facing`.
    pub fn level(facing: u8) -> Self {
        Self { yaw: u16::from(facing) << 8, pitch: 0 }
    }

    /// The aim nearest to `direction`.
    pub fn toward(direction: DVec3) -> Self {
        let yaw = libm::atan2(direction.z, direction.x) / TAU * 65_536.0;
        let pitch = libm::atan2(direction.y, direction.with_y(0.0).length()) / FRAC_PI_2 * 127.0;
        Self { yaw: round(yaw) as u16, pitch: round(pitch) as i8 }
    }

    /// The aim as a unit vector.
    pub fn direction(self) -> DVec3 {
        let (sin, cos) = libm::sincos(f64::from(self.yaw) / 65_536.0 * TAU);
        let (up, level) = libm::sincos(f64::from(self.pitch) / 127.0 * FRAC_PI_2);
        DVec3::new(cos * level, up, sin * level)
    }

    /// The facing nearest to this aim.
    pub fn facing(self) -> u8 {
        (self.yaw.wrapping_add(128) >> 8) as u8
    }
}

/// The facing nearest to `direction`.
pub fn facing_of(direction: DVec3) -> u8 {
    round(libm::atan2(direction.z, direction.x) / TAU * 256.0) as u8
}

/// The level unit vector that `facing` points along.
pub fn direction_of(facing: u8) -> DVec3 {
    static SINES_AND_COSINES: LazyLock<[(f64, f64); 256]> =
        LazyLock::new(|| std::array::from_fn(|facing| libm::sincos(facing as f64 / 256.0 * TAU)));
    let (sin, cos) = SINES_AND_COSINES[usize::from(facing)];
    DVec3::new(cos, 0.0, sin)
}
