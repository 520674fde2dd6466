//! What is learned from a script, and added to it, before it runs.

pub(crate) mod bytecode;
pub(crate) mod metering;
pub(crate) mod tags;

mod tokens;
