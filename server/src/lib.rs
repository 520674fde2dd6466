//! A headless voxel game server over QUIC, in which being downed and revived is part of the engine.
//!
//! - [`WorldSource`] reads a world.
//! - [`Host`] is the whole server as a pure state machine: packets and commands in; packets,
//!   events and save batches out.
//! - [`Store`] keeps those batches in SQLite.
//! - [`Server`] drives a host from a real clock and real sockets, and [`Admin`] is a client of its
//!   HTTP API.
//! - [`Replay`] plays a recording again, and [`Reel`] films a game to be watched in a browser.

mod admin;
mod command;
mod dashboard;
mod host;
mod live;
mod metrics;
mod net;
mod recording;
mod reel;
mod store;
mod world;

pub use admin::{Admin, AdminError, Answer, Control};
pub use command::{BadCommand, Command};
pub use host::{Batch, Chore, ConnId, Host, Reply, Step, Ticket};
pub use live::{ServeError, Server, ServerOptions};
pub use net::{Certificate, CertificateError};
pub use recording::{Replay, ReplayError};
pub use reel::Reel;
pub use secondwind_game::{
    Census, CensusPlayer, CensusStack, Concern, Game, RestoreError, Save, Shelf, Warning,
    WorldConfig,
};
pub use store::{Store, StoreError, StoreFault};
pub use world::{LoadError, WorldSource, init_world};
