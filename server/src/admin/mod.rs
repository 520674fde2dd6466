//! How operators and their tools reach a live server.

// The parts, in layers from the top down. Each imports only from the layers below its own.

pub(crate) mod agones;
mod client;
pub(crate) mod routes;

mod agones_list;
mod match_routes;
mod watch;

mod api;

mod failure;

pub(crate) mod events;
pub(crate) mod token;
mod watchdog;

pub(crate) use api::{Api, Directory};
pub use client::Admin;
