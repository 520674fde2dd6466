//! The values that messages are made of: ids, places, times, blocks and words.

mod block;
pub mod body;
pub mod field;
mod id;
pub mod numbering;
pub mod space;
mod time;
pub mod words;

pub use block::Block;
pub use id::{EntityId, Name};
pub use space::{BlockPos, ColumnPos, WORLD_HEIGHT, Zone};
pub use time::{TICK, TICKS_PER_SECOND, Tick, Ticks};
pub use words::*;
