//! Saves and recordings.

mod absurd;
pub(crate) mod durability;
mod replay;
mod save_files;
