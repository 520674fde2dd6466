//! A headless voxel game server over QUIC, in which being downed and revived is part of the engine.
//!
//! - [`WorldSource`] reads a world.
//! - [`Server`] is the dedicated server, and [`Admin`] is a client of its HTTP API.
//! - [`ServerCore`] is that server without its clock, sockets, disk and threads: packets and
//!   commands in; packets, events and save batches out. Each of its matches is a [`Host`].
//! - [`Replay`] plays a recording again.
//! - [`hooks`] adds rules of your own.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod runtime;

mod https;
mod play;

mod admin;
mod net;

mod http;
mod server;
mod store;

mod control;
mod save;

mod accounts;
mod router;

mod host;
mod settings;

mod recording;
mod report;
mod world;

mod dashboard;
mod scripts;

mod command;
mod metrics;

mod address;
mod dice;
mod handle;
pub mod hooks;
mod huge_pages;
mod link;
mod names;
mod rate_limit;
#[doc(hidden)]
pub mod trace;

pub use admin::Admin;
pub use command::{BadCommand, Command, Reply};
pub use control::{AdminError, Answer, Control};
pub use handle::{CommandId, ConnId, MatchKey};
pub use host::{Host, Step};
pub use ipnet::IpNet;
pub use link::{Link, LinkChange, ParseLinkError};
pub use net::{Certificate, CertificateError};
pub use recording::{Difference, Mismatch, Replay, ReplayError};
pub use router::{FinishedTurn, Happening, ListedMatch, Listing, News, Turn};
pub use runtime::{ServeError, Server, ServerOptions};
pub use save::{Batch, ServerSave};
pub use secondwind_game::{Concern, RestoreError, Save, Warning, WorldConfig};
pub use secondwind_protocol as protocol;
pub use server::{Answered, Output, ServerCore, Task};
pub use settings::Settings;
pub use store::{Store, StoreError, StoreFault};
pub use world::{LoadError, World, WorldSource, init_world};

// What the programs and the test bed need of the server's insides. It may change with any release.
#[doc(hidden)]
pub use {
    huge_pages::withhold_huge_pages,
    link::LinkEmulator,
    recording::{Keyframe, Timeline, compress as compress_recording, differences},
    report::ReportBuilder,
    runtime::Sockets,
    secondwind_game::{Census, CensusPlayer, CensusStack, Command as GameCommand, Game, Viewpoint},
    settings::Opening,
    world::SCENARIO_KEYS,
};
