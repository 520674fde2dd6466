//! What a Secondwind server and its clients must agree on: the messages and their bytes, the
//! shape of terrain, and how a body moves through it.
//!
//! A connection has three lanes (see [`Packet`]):
//!
//! | lane | up | down |
//! |---|---|---|
//! | control, a reliable stream | one [`Hello`], then [`RequestFrame`]s | [`Message`]s |
//! | terrain, a reliable stream of lower priority | | [`TerrainUpdate`]s |
//! | datagrams, every tick | an [`InputBatch`] | [`Datagram`]s |
//!
//! [`codec`] turns them into bytes and back.

// The modules, in layers from the top down. Each imports only from the layers below its own.

pub mod bot;
#[cfg(feature = "quic")]
pub mod quic;
mod simulation;
pub mod state;

mod id_map;
#[doc(hidden)]
pub mod text;
mod wire;

pub use glam::{DVec3, Vec3};
pub use simulation::{movement, path, sight};
pub use wire::*;

#[doc(hidden)]
pub use {id_map::IdMap, simulation::column_map::ColumnMap};

/// A hash map that iterates in the same order on every run.
#[doc(hidden)]
pub type StableMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;

/// The test vectors, as JSON: a value and its bytes for every kind of message.
pub const VECTORS: &str = include_str!("../tests/golden.json");
