//! What a Secondwind server and its clients must agree on: the messages and their bytes, the
//! shape of terrain, and how a body moves through it.
//!
//! A connection has three lanes (see [`Packet`]):
//!
//! | lane | up | down |
//! |---|---|---|
//! | control, a reliable stream | one [`Hello`], then [`Request`]s | [`Message`]s |
//! | terrain, a reliable stream of lower priority | | [`TerrainUpdate`]s |
//! | datagrams, one each way per tick | [`Inputs`] | a [`Snapshot`] |

pub mod codec;
pub mod event;
pub mod hud;
pub mod limits;
pub mod movement;
pub mod path;
#[cfg(feature = "quic")]
pub mod quic;
pub mod sight;
pub mod state;
#[doc(hidden)]
pub mod text;

mod block;
mod column;
mod message;
mod packet;
mod request;
mod section;
mod snapshot;
mod space;
mod time;
mod words;

pub use block::{Block, Blocks};
pub use column::{Column, TerrainUpdate};
pub use event::{Event, Stamped};
pub use glam::{DVec3, Vec3};
pub use message::{Hello, Message, Outcome};
pub use packet::{Farewell, Goodbye, Packet};
pub use request::{Ping, Request};
pub use section::Section;
pub use snapshot::{Entity, Inputs, Look, OwnBody, Snapshot};
pub use space::{BlockPos, ColumnPos, WORLD_HEIGHT, Zone};
pub use time::{TICK, TICKS_PER_SECOND, Tick, Ticks};
pub use words::*;

/// The version a client names in its [`Hello`].
pub const VERSION: u32 = 1;

/// The name of a player, team, item or NPC kind. Cheap to clone.
pub type Name = std::sync::Arc<str>;

/// A hash map that iterates in the same order on every run.
#[doc(hidden)]
pub type StableMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;

/// A player, NPC, ground item or projectile. Ids rise and are never used twice in one world.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct EntityId(pub u32);
