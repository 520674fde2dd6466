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
mod datagram;
mod entity;
mod field;
mod hello;
mod id;
mod inputs;
mod lobby;
mod message;
mod numbering;
mod offer;
mod packet;
mod request;
mod ring;
mod section;
mod snapshot;
mod time;
mod words;

pub use block::{Block, Blocks};
pub use column::{Column, TerrainUpdate};
pub use datagram::{Cue, Cues, Datagram, Teammate, Teammates};
pub use entity::{EntityState, Flight, Look};
pub use event::{Event, Stamped};
pub use hello::{Hello, Profile, VERSION};
pub use id::{EntityId, Name};
pub use inputs::{Controls, InputBatch};
pub use message::{Message, Outcome};
pub use packet::{Farewell, Goodbye, Packet};
pub use request::{Ping, Request, RequestFrame};
pub use section::Section;
pub use snapshot::{OwnBody, Snapshot};
pub use space::{BlockPos, ColumnPos, WORLD_HEIGHT, Zone};
pub use time::{TICK, TICKS_PER_SECOND, Tick, Ticks};
pub use words::*;
