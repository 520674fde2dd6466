//! The names of the ways in which a bot can play by itself.

use serde::{Deserialize, Serialize};

/// A way to play.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Behaviour {
    /// Stands still.
    Idle,
    /// Strolls about near where it began.
    Wander,
    /// Hunts enemies, and helps nobody.
    Fighter,
    /// Rescues and treats others in any mode, and never attacks.
    Medic,
    /// Plays the whole game as one of a team.
    Squad,
    /// Sends any request at any time, within the rate limit.
    Chaos,
    /// Abuses the rules: hogs rescues, stalls, reaches through walls, spies, spams and litters.
    Griefer,
}
