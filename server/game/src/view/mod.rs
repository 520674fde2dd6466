//! What clients, the dashboard and state paths are shown.
//!
//! All of it is derived from state when it is asked for, so nothing is kept in step by hand.

pub(crate) mod census;
pub(crate) mod entities;
pub(crate) mod hud;
pub(crate) mod lobby;
mod memo;
pub(crate) mod offers;
pub(crate) mod paths;
mod revisions;
pub(crate) mod round;
pub(crate) mod scene;
mod source;

pub use census::{Census, CensusPlayer, CensusStack};
pub use memo::Memo;
pub use revisions::Revisions;
pub use scene::Scene;
pub(crate) use source::Parts;
