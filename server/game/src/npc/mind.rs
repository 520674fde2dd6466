//! What an NPC is about: idle → hunt → search or withdraw → return home.

use crate::entity::{PlayerId, TypedId};
use crate::save::v1;
use glam::DVec3;
use secondwind_protocol::Tick;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mind {
    Idle,
    /// The NPC chases the target, and attacks when near enough.
    Hunt {
        target: PlayerId,
        last_seen: DVec3,
    },
    /// The NPC has lost its target, and looks where it last saw them.
    Search {
        at: DVec3,
        until: Tick,
    },
    /// The NPC has met a threat that it cannot fight back against. It keeps `distance` from the
    /// threat, at least `until`.
    Withdraw {
        from: DVec3,
        distance: f64,
        until: Tick,
    },
    Return,
}

impl Mind {
    pub fn to_row(self) -> v1::Mind {
        match self {
            Self::Idle => v1::Mind::Idle,
            Self::Hunt { target, last_seen } => {
                v1::Mind::Hunt { target: target.entity(), last_seen }
            }
            Self::Search { at, until } => v1::Mind::Search { at, until },
            // A restart disconnects whoever it was keeping away from.
            Self::Withdraw { .. } | Self::Return => v1::Mind::Return,
        }
    }

    pub fn from_row(row: v1::Mind) -> Self {
        match row {
            v1::Mind::Idle => Self::Idle,
            v1::Mind::Hunt { target, last_seen } => {
                Self::Hunt { target: PlayerId::unchecked(target), last_seen }
            }
            v1::Mind::Search { at, until } => Self::Search { at, until },
            v1::Mind::Return => Self::Return,
        }
    }
}
