//! A headless voxel game server over QUIC, in which being downed and revived is part of the engine.
//!
//! - [`WorldSource`] reads a world.
//! - [`Host`] is the whole server as a pure state machine: packets and commands in; packets,
//!   events and save batches out.
//! - [`Store`] keeps those batches in SQLite.
//! - [`Server`] drives a host from a real clock and real sockets, and [`Admin`] is a client of its
//!   HTTP API.
//! - [`Replay`] plays a recording again.
//! - [`hooks`] adds rules of your own.

pub mod hooks;

mod address;
mod admin;
mod command;
mod dashboard;
mod host;
mod http;
mod live;
mod lock;
mod metrics;
mod net;
mod play;
mod rate_limit;
mod recording;
mod reel;
mod scripts;
mod store;
mod world;

pub use admin::{Admin, AdminError, Answer, Control};
pub use command::{BadCommand, Chore, Command};
pub use host::{Batch, ConnId, Host, Reply, Step, Ticket};
pub use live::{ServeError, Server, ServerOptions};
pub use net::{Certificate, CertificateError};
pub use recording::{Replay, ReplayError};
pub use secondwind_game::{Concern, RestoreError, Save, Shelf, Warning, WorldConfig};
pub use secondwind_protocol as protocol;
pub use store::{Store, StoreError, StoreFault};
pub use world::{LoadError, WorldSource, init_world};

// What the test bed needs of the server's insides. It may change with any release.
#[doc(hidden)]
pub use {
    reel::Reel,
    secondwind_game::{Census, CensusPlayer, CensusStack, Game},
};
