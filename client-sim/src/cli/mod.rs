//! The subcommands that have a file to themselves.

pub mod run;
pub mod study;
