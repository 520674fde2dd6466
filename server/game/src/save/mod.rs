//! The save format: rows, and the types that they are written from.
//!
//! A row is JSON that names blocks, items and kinds rather than numbering them. Its types are in
//! [`v1`], apart from the game's live state. Each part converts its own state with `to_row` and
//! `from_row`, so changing a part cannot change the format without the compiler noticing.
//!
//! Timed actions, projectiles and paths are not saved, since a restart disconnects everyone.

mod players;
mod rows;
mod section;
pub(crate) mod v1;

pub use players::SavedPlayer;
pub use rows::{RestoreError, RowKind, Save};
pub(crate) use section::SavedSection;
