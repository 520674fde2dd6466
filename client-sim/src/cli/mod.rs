//! The subcommands.

#[cfg(target_os = "linux")]
pub mod bench;
pub mod demo;
pub mod run;
pub mod soak;
pub mod study;
pub mod swarm;
