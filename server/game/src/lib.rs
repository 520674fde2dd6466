//! The rules of Secondwind, as a deterministic state machine: [`Orders`] in, a [`Report`] out.
//!
//! The crate has no sockets, files or clocks, so the same world and orders always give the same
//! game. Start reading at [`Game::tick`], then `life/state.rs`, `combat/damage.rs` and
//! `timed_action.rs`: every mode is data on those three.
//!
//! This crate is a part of `secondwind`, and its own API may change with any release. Depend on
//! what that crate exports.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod game;

mod admin;
mod check;
mod view;

mod round;

mod action;

mod combat;

mod npc;

mod life;

mod ring;

mod body;
mod scoreboard;
mod timed_action;

mod pressure;
mod world;

mod hook;

mod tick;

mod save;

mod config;
mod entity;

pub use action::talk::SIGHT;
pub use action::{OfferBasis, Offers};
pub use check::Warning;
pub use config::{Concern, Problem, Script, WorldConfig};
pub use entity::Revision;
pub use game::{Fingerprint, Game};
pub use hook::{ChatCommand, Decision, Hooks, Lethal, PlayerState, Scope, Topic};
pub use life::{Bot, Viewpoint, Watching};
pub use save::{RestoreError, RowKind, Save, SavedPlayer};
pub use tick::{
    Audience, ColumnChange, Command, CommandError, Move, Order, Orders, Position, Report,
};
pub use view::{Census, CensusPlayer, CensusStack, Memo, Revisions, Scene};
pub use world::{Grid, Survey, Tile, TilePos};

// The wire's word for a timed action is "work". The rules use their own word throughout.
use secondwind_protocol::{WorkKind as TimedActionKind, hud::Work as TimedActionView};

/// Rises whenever the same world and orders would give a different game, or a different
/// [fingerprint](Game::fingerprint). A recording is verified only under its own.
pub const RULES_VERSION: u32 = 3;
