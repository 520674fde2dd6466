//! How players and things are identified.

/// The name of a player, team, item or NPC kind. Cheap to clone.
pub type Name = std::sync::Arc<str>;

/// A player, NPC, ground item or projectile. Ids increase, and are never reused in one world.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct EntityId(pub u32);
