//! What a spectator or a latecomer is told of a game that has already been played: a recording, or a match that is
//! shown late.
//!
//! A *position* is a tick of the recording. It is the game's own tick until a `reset`, through which
//! positions count on.

use crate::wire::value::{LifeState, Name, Tick, Ticks};
use serde::{Deserialize, Serialize};

/// How the game is being shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Playback {
    /// Rises whenever the game jumps. All that a client knows of time and of bodies is then stale.
    pub cuts: u32,
    /// Add this to a snapshot's tick for its position.
    pub offset: u64,
    /// 100 is real time, and 0 a pause.
    pub speed_percent: u16,
    /// How far behind a live match is shown. It is 0 for a recording, and once a delay has ended.
    pub delay: Ticks,
}

/// The positions of a recording.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timeline {
    /// The first.
    pub first: Tick,
    /// The last.
    pub last: Tick,
    /// The downs, revives and deaths, in order. Of very many, only the latest are given.
    pub marks: Vec<Mark>,
}

/// A down, a revive or a death.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mark {
    /// The position.
    pub at: Tick,
    /// Whom it happened to.
    pub player: Name,
    /// How it left them.
    pub state: LifeState,
}

impl Timeline {
    #[doc(hidden)]
    pub fn new(first: Tick, last: Tick, marks: Vec<Mark>) -> Self {
        Self { first, last, marks }
    }
}

impl Mark {
    #[doc(hidden)]
    pub fn new(at: Tick, player: Name, state: LifeState) -> Self {
        Self { at, player, state }
    }
}
