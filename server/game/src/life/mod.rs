//! Players, and their life cycle. Every mode is the one state machine in `state.rs`; only the keys
//! differ.

pub(crate) mod admission;
pub(crate) mod credit;
pub(crate) mod cycle;
mod down;
pub(crate) mod duel;
pub(crate) mod grave;
pub(crate) mod interrupt;
pub(crate) mod medical;
pub(crate) mod place;
mod player;
mod players;
mod playfield;
pub(crate) mod presence;
mod roster;
pub(crate) mod score;
mod state;
mod state_row;
pub(crate) mod timers;
mod watching;

pub(crate) use down::{Down, Timer};
pub use player::Bot;
pub(crate) use player::{DEFAULT_TEAM, Moving, Player, Role};
pub(crate) use players::Players;
pub(crate) use playfield::Playfield;
pub(crate) use roster::{Headcount, Roster};
pub(crate) use state::{Comeback, Life, State};
pub use watching::{Viewpoint, Watching};
