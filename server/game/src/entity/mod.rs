//! The ids of players, NPCs, items and projectiles, and the table that keeps them in order.

mod id;
mod table;

pub(crate) use id::{BodyId, Ids, ItemId, NpcId, PlayerId, ProjectileId, TypedId};
pub use table::Revision;
pub(crate) use table::Table;
