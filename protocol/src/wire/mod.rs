//! The wire format: every message, the types inside it, and their bytes.
//!
//! It imports nothing from the simulation or from QUIC. The crate root exports all of it.

// The modules, in layers from the top down: what each of the three lanes carries, then how that
// becomes bytes, then the values that all lanes share.

mod control;
mod datagram;
mod terrain;

pub mod codec;
mod packet;

pub mod limits;
pub(crate) mod value;

pub use control::{
    Event, Hello, Message, Outcome, Ping, Profile, Request, RequestFrame, Stamped, VERSION, event,
    hud, playback,
};
pub use datagram::{
    Controls, Cue, Cues, Datagram, EntityState, Flight, InputBatch, Look, OwnBody, Snapshot,
    Teammate, Teammates,
};
pub use packet::{Farewell, Goodbye, Packet};
pub use terrain::{Blocks, Column, Section, TerrainUpdate};
#[doc(hidden)]
pub use value::numbering::number_of;
pub use value::words::*;
pub use value::{
    Block, BlockPos, ColumnPos, EntityId, Name, TICK, TICKS_PER_SECOND, Tick, Ticks, WORLD_HEIGHT,
    Zone,
};
