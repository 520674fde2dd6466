//! Saves and recordings.

mod absurd;
pub(crate) mod durability;
mod migration;
mod replay;
mod save_files;
