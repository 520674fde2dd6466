//! Players, and their life cycle. Every mode is the one state machine in `state.rs`; only the keys
//! differ.

pub(crate) mod cycle;
mod down;
pub(crate) mod duel;
pub(crate) mod grave;
pub(crate) mod interrupt;
pub(crate) mod medical;
mod player;
mod players;
mod playfield;
pub(crate) mod presence;
mod state;
mod state_row;
mod teams;
pub(crate) mod timers;

pub(crate) use down::{Down, Timer};
pub(crate) use player::{DEFAULT_TEAM, Player};
pub(crate) use players::Players;
pub(crate) use playfield::Playfield;
pub(crate) use state::{Comeback, Life, State};
