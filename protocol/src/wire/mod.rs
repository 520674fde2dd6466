//! The wire format: every message, the types inside it, and their bytes.
//!
//! It imports nothing from the simulation or from QUIC. The crate root exports all of it.

pub mod codec;
pub mod event;
pub mod hud;
pub mod limits;

pub(crate) mod body;
pub(crate) mod space;

mod block;
mod column;
mod field;
mod id;
mod message;
mod packet;
mod request;
mod section;
mod snapshot;
mod time;
mod words;

pub use block::{Block, Blocks};
pub use column::{Column, TerrainUpdate};
pub use event::{Event, Stamped};
pub use id::{EntityId, Name};
pub use message::{Hello, Message, Outcome};
pub use packet::{Farewell, Goodbye, Packet};
pub use request::{Ping, Request};
pub use section::Section;
pub use snapshot::{Entity, Inputs, Look, OwnBody, Snapshot};
pub use space::{BlockPos, ColumnPos, WORLD_HEIGHT, Zone};
pub use time::{TICK, TICKS_PER_SECOND, Tick, Ticks};
pub use words::*;

/// The version a client names in its [`Hello`].
pub const VERSION: u32 = 1;
