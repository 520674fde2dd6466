//! The TOML that is built into Secondwind: worlds, presets, default rules and shared content.

/// Every rule, with its default and a line that explains it.
pub const DEFAULTS: &str = include_str!("../defaults.toml");

/// The rules whose default differs where `combat.pvp` is on.
pub const PVP_DEFAULTS: &str = include_str!("../pvp.toml");

/// The keys whose default differs for an NPC kind that has a weapon.
pub const ARMED_NPC_DEFAULTS: &str = include_str!("../armed.toml");

/// The items, NPC kinds and classes that every world knows.
pub const CONTENT: &str = include_str!("../content.toml");

/// A JSON Schema of `world.toml`, for editors.
pub const SCHEMA: &str = include_str!("../world.schema.json");

macro_rules! embed {
    ($before:literal, $after:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!($before, $name, $after)))),*]
    };
}

/// Each built-in world's name and `world.toml`.
pub const WORLDS: &[(&str, &str)] = embed!("../", "/world.toml": "graveyard", "outpost", "prison", "arena", "flat", "ridge", "island", "overrun");

/// Each built-in preset's name and text.
pub const PRESETS: &[(&str, &str)] = embed!("../presets/", ".toml":
    "gravestone", "squad", "squad-heroic", "instant", "casualty",
    "royale", "gulag", "ranked", "tactical", "mmo", "roguelike"
);
