//! What comes in to a match: each client's connection, its inputs, and its session.

mod sessions;

mod state;

mod connection;
mod inputs;

pub(crate) use connection::Connection;
pub(super) use sessions::Sessions;
pub(crate) use state::Rights;
pub(super) use state::Session;
