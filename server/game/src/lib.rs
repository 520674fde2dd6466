//! The rules of Secondwind, as a deterministic state machine: [`Orders`] in, a [`Report`] out.
//!
//! The crate has no sockets, files or clocks, so the same world and orders always give the same
//! game. Start reading at [`Game::tick`], then `life.rs`, `damage.rs` and `channel.rs`: every mode
//! is data on those three.
//!
//! This crate is a part of `secondwind`, and its own API may change with any release. Depend on
//! what that crate exports.

mod census;
mod channel;
mod combat;
mod command;
mod config;
mod damage;
mod duel;
mod game;
mod gravestone;
mod grid;
mod ground;
mod inventory;
mod landscape;
mod life;
mod medical;
mod motion;
mod npc;
mod orders;
mod player;
mod presence;
mod projectile;
mod request;
mod round;
mod safety;
mod save;
mod scene;
mod stage;
mod stats;
mod table;
mod targeting;
mod task;
mod terrain;
mod tile;
mod tuning;
mod view;
mod wipe;

pub use census::{Census, CensusPlayer, CensusStack};
pub use command::{Command, CommandError, Position};
pub use config::{Problem, WorldConfig};
pub use game::Game;
pub use grid::Grid;
pub use orders::{Audience, Move, Order, Orders, Report};
pub use save::{RestoreError, Save, Shelf};
pub use scene::Scene;
pub use terrain::ColumnChange;
pub use tile::{Survey, Tile, TilePos};
pub use tuning::{Concern, Warning};

/// Rises whenever the same world and orders would give a different game, or a different
/// [fingerprint](Game::fingerprint). A recording is verified only under its own.
pub const RULES_VERSION: u32 = 1;
