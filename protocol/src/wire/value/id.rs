//! How players and things are identified.

/// The name of a player, team, item or NPC kind. Up to 23 bytes are stored inline, so copying or
/// comparing a name follows no pointer.
pub type Name = smol_str::SmolStr;

/// A player, NPC, ground item or projectile. Ids increase, and are never reused in one world.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct EntityId(pub u32);
