//! The rules in force, as the server explains them on joining.
//!
//! The types hold the keys that bots and the HUD act on, under their names in a world file.
//! [`Briefing::json`] has the rest.
#![expect(missing_docs, reason = "each field is the world file's key of the same name")]

use secondwind_protocol::{DVec3, Name};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use std::collections::BTreeMap;

/// Declares tables in which every key is optional, so that a server may add and drop keys.
macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $key:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        #[serde(default)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$meta])* #[serde(deserialize_with = "or_default")] pub $key: $type),*
        }
    )*};
}

tables! {
    /// The world, its rules and its content.
    Briefing {
        world: String,
        border: i32,
        spawn: DVec3,
        rules: Rules,
        items: BTreeMap<Name, Item>,
        npcs: BTreeMap<Name, Npc>,
        classes: BTreeMap<Name, Class>,
        body: Body,
        /// How much faster a grenade falls each tick, in blocks per tick.
        grenade_gravity: f64,
        /// The whole briefing, as it was sent.
        #[serde(skip)]
        json: Value,
    }
    /// The box of every player and NPC, and the heights and width that divide it into hit zones.
    Body { width: f64, height: f64, eyes: f64, hips: f64, neck: f64, half_chest: f64 }
    /// `[rules]`.
    Rules {
        player: Player, combat: Combat, down: Down, revive: Revive, self_revive: SelfRevive,
        finisher: Finisher, death: Death, round: Round, medical: Medical,
    }
    /// `[rules.player]`.
    Player { health: f32, reach: f64, class: Option<Name> }
    /// `[rules.combat]`.
    Combat { pvp: bool, strike_range: f64 }
    /// `[rules.down]`.
    Down { gravestone: bool, last_stand: bool, drag_percent: f64 }
    /// `[rules.revive]`.
    Revive { by: Rescuers, channel_seconds: f64, helpers: u32, range: f64, item: Option<Name> }
    /// `[rules.self_revive]`.
    SelfRevive { item: Option<Name>, charges: u32, seconds: f64 }
    /// `[rules.finisher]`.
    Finisher { by_players: bool }
    /// `[rules.death]`.
    Death { item_loss_percent: f64 }
    /// `[rules.round]`.
    Round { enabled: bool }
    /// `[rules.medical]`.
    Medical { enabled: bool, wake_blood: f32, wake_resilience: f32, weak_health: f32 }
    /// A kind of item.
    Item {
        weapon: Option<Weapon>, armour: Option<Armour>, treatment: Option<Treatment>,
        revive: Option<ItemRevive>,
    }
    /// An item's use as a weapon.
    Weapon {
        damage: f64, cooldown_seconds: f64, ammo: Option<Name>, sidearm: bool, shot: Option<Shot>,
    }
    /// The projectile that a ranged weapon fires.
    Shot { speed: f64, range: f64, blast_radius: f64 }
    /// An item's protection when worn.
    Armour { slot: String, percent: f64 }
    /// An item's effect on a patient.
    Treatment { heal: f32, stops_bleeding: bool, blood: Option<Dose>, resilience: Option<Dose> }
    /// An amount that is given over time.
    Dose { amount: f32, seconds: f64 }
    /// How an item revives.
    ItemRevive { seconds: f64, health_percent: f64 }
    /// A kind of NPC.
    Npc { attitude: Option<String>, finisher: bool, weapon: Option<Weapon> }
    /// A player class.
    Class { revive: Option<Cast> }
    /// A class's revive at range.
    Cast { range: f64, cooldown_seconds: f64 }
}

/// Who may revive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rescuers {
    Anyone,
    #[default]
    Team,
    Nobody,
}

impl Briefing {
    pub(crate) fn parse(text: &str) -> Result<Self, serde_json::Error> {
        let json: Value = serde_json::from_str(text)?;
        let typed = Self::deserialize(&json)?;
        Ok(Self { json, ..typed })
    }
}

impl Npc {
    /// Whether this kind attacks players unprovoked.
    pub fn is_hostile(&self) -> bool {
        self.attitude.as_deref().is_none_or(|attitude| attitude == "hostile")
    }
}

/// A key that is `null` is not set, and so takes its type's default.
fn or_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    from: D,
) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}
