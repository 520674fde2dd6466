//! Bots that play Secondwind by themselves. They know only what a player's client knows.
//!
//! A behaviour is an ordered list of tactics, and on each tick the first tactic that has something
//! to do decides. Tactics ask the senses, which are questions about a view. Start reading at
//! `behaviours.rs`.
//!
//! This crate is a part of `secondwind-sim`, and its own API may change with any release. Depend on
//! what that crate exports.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod swarm;

mod behaviours;

mod tactics;

mod turn;

mod senses;

pub use behaviours::{Agent, Bot, Client};
pub use swarm::{Swarm, SwarmReport, Tally, percentile_ms};
