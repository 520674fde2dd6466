//! Everything that a browser loads from Secondwind. This crate only embeds the files.

pub mod dashboard;
pub mod play;
pub mod study;
