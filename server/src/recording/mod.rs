//! Recordings: a game's starting state and its orders, from which all the rest follows.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod replay;

mod lines;

mod compression;
mod difference;
mod format;
mod timeline;

pub use compression::compress;
pub(crate) use compression::encoder;
pub use difference::{Difference, differences};
pub(crate) use format::{Entry, write_header, write_line, write_state, write_tick};
pub use lines::ReplayError;
pub use replay::{Mismatch, Replay};
pub use timeline::{Keyframe, Timeline};
