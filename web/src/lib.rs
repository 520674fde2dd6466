//! Everything that a browser loads from Secondwind. This crate only embeds the files.

// The modules, in layers from the top down. There is one layer: none imports another.

pub mod dashboard;
pub mod play;
pub mod study;
