//! A headless voxel game server over QUIC, in which being downed and revived is part of the engine.

mod command;
mod host;

pub use command::{BadCommand, Command};
pub use host::{Batch, Chore, ConnId, Host, Reply, Step, Ticket};
pub use secondwind_game::{Game, RestoreError, Save, Shelf, WorldConfig};
