//! The datagram lane: inputs from the client, and snapshots, cues and teammates from the server.

mod entity;
mod inputs;
mod server;
mod snapshot;

pub use entity::{EntityState, Flight, Look};
pub use inputs::{Controls, InputBatch};
pub use server::{Cue, Cues, Datagram, Teammate, Teammates};
pub use snapshot::{OwnBody, Snapshot};
