//! A server of many matches: one socket, one set of accounts and one save, above hosts that know
//! nothing of each other.
//!
//! ```text
//!                        the network's thread                          the workers' threads
//!  clients ⇄ Network ⇄ Router ─ Reception (hello, accounts)   ┌─ inputs ─▶ Host::step ─┐
//!                        └─ placement ─▶ OpenMatch ───────────┘ ◀─ packets, events, rows ┘
//! ```
//!
//! The network's thread keeps the clock, and asks each match for a step twenty times a second. It
//! never waits for one, so a match that is slow, stuck or panics holds up nobody else.
//!
//! Each file imports only from its own line of this list or those below it:
//!
//! - the loop: `driver`, and the server's admin `commands`
//! - who goes where: `router`, `placement`
//! - the matches as that thread sees them: `pool`, `open_match`
//! - one match: `runner`, `messages`, `saves`
//! - the threads that matches run on: `workers`

mod commands;
mod driver;
mod messages;
mod open_match;
mod placement;
mod pool;
mod router;
mod runner;
mod saves;
mod workers;

pub(super) use driver::MatchesDriver;
pub(super) use pool::{Pool, World};
pub(super) use router::Router;
pub(super) use saves::SavedMatches;
