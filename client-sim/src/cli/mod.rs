//! The subcommands.

pub mod adapter;
#[cfg(target_os = "linux")]
pub mod bench;
pub mod conform;
pub mod demo;
mod failures;
mod junit;
pub mod play;
pub mod races;
pub mod run;
mod session;
pub mod soak;
pub mod study;
pub mod swarm;
