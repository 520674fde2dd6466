//! Where a bot is wanted.

use crate::wire::Name;
use glam::DVec3;
use serde::{Deserialize, Serialize};

/// A job that decides where a bot goes while nothing is urgent. It lasts until it is replaced.
///
/// Saves and recordings hold these as they serialise, so no variant or field may be renamed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Goal {
    /// Stay near this player or tagged NPC. An enemy is followed only while in sight.
    Follow(Name),
    /// Go to this place, and stay there.
    Goto(DVec3),
    /// Stay where the bot is.
    Hold,
    /// Pick up each stack of an item that the bot sees.
    Fetch {
        /// The item.
        item: Name,
        /// The player at whose feet the bot then drops it.
        to: Option<Name>,
    },
}
