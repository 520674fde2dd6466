//! How operators and their tools reach a live server.

pub(crate) mod agones;
mod agones_list;
mod client;
pub(crate) mod control;
pub(crate) mod directory;
pub(crate) mod events;
mod failure;
mod match_routes;
pub(crate) mod routes;
pub(crate) mod token;
mod watch;
mod watchdog;

pub use client::Admin;
pub use control::{AdminError, Answer, Control};
