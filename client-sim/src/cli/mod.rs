//! The subcommands.

#[cfg(target_os = "linux")]
pub mod bench;
pub mod demo;
mod failures;
pub mod play;
pub mod races;
pub mod run;
mod session;
pub mod soak;
pub mod study;
pub mod swarm;
