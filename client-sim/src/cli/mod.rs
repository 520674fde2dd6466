//! The subcommands that have a file to themselves.

#[cfg(target_os = "linux")]
pub mod bench;
pub mod run;
pub mod soak;
pub mod study;
