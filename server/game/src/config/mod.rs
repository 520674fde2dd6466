//! A world as data: its map, its content and its rules.

/// Declares the tables of a world file. A key that a table does not have is an error.
macro_rules! tables {
    ($($(#[$meta:meta])* $vis:vis $name:ident {
        $($(#[$key_meta:meta])* $key:ident: $type:ty),* $(,)?
    })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields, expecting = "a table")]
        $vis struct $name { $($(#[$key_meta])* pub(crate) $key: $type),* }
    )*};
}

/// Declares keys whose value is one of a few words.
macro_rules! choices {
    ($($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $word:ident),* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum $name { $($(#[$doc])* $word),* }
    )*};
}

mod catalog;
mod column_cache;
mod concern;
mod content;
mod effect;
#[cfg(test)]
mod example;
mod health_model;
pub(crate) mod limits;
mod map;
mod pacing;
mod problem;
mod rules;
#[cfg(test)]
mod schema;
mod scripts;
mod value;
mod voxels;

pub(crate) use catalog::{Bookmark, Catalog};
pub(crate) use column_cache::{ColumnCache, MapColumn};
pub use concern::Concern;
#[cfg(test)]
pub(crate) use example::example;
pub use problem::Problem;
pub(crate) use problem::{OutOfBounds, refuse_if};
pub use scripts::Script;
pub(crate) use {content::*, effect::*, map::*, pacing::Director, rules::*, value::*, voxels::*};

use secondwind_protocol::movement::{EYES, GRENADE_GRAVITY, HALF_CHEST, HEIGHT, HIPS, NECK, WIDTH};
use std::collections::BTreeMap;

tables! {
    /// All that a `world.toml` says, after its preset and the defaults have been laid under it.
    ///
    /// Deserialise it, then [validate](Self::validate) it.
    pub WorldConfig {
        name: Id,
        /// Shapes the terrain and throws the dice.
        #[serde(default = "Seed::new::<0>")]
        seed: Seed,
        /// x and z run from minus this to just under it.
        border: Whole<8, 100_000>,
        spawn: Point,
        terrain: Landscape,
        /// Laid on the terrain, in order.
        #[serde(default)]
        maps: Vec<VoxelMap>,
        /// Built on the terrain and the maps, in order.
        #[serde(default)]
        structures: Vec<Structure>,
        /// NPCs that a fresh world has.
        #[serde(default)]
        spawns: Vec<Spawn>,
        /// Items that lie in a fresh world.
        #[serde(default)]
        supplies: Vec<Supply>,
        /// What NPCs leave when they die.
        #[serde(default)]
        drops: Vec<Loot>,
        /// What a player carries into a round, after their class's and their team's. Its armour and
        /// the first weapon of them all are equipped.
        #[serde(default)]
        loadout: Vec<Ration>,
        /// A joiner is put in the smallest.
        #[serde(default)]
        teams: Vec<Team>,
        /// The cells at which the dead can be called back by beacon.
        #[serde(default)]
        pads: Vec<Cell>,
        /// Where the two fighters of a duel start.
        duel_room: Option<[Point; 2]>,
        #[serde(default)]
        stages: Vec<Stage>,
        /// Lua files with rules of your own, relative to this file. They run in this order.
        #[serde(default)]
        scripts: Vec<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        #[cfg_attr(test, schemars(skip))]
        loaded_scripts: Vec<Script>,
        /// The tuning warnings that this world has on purpose, each with its reason.
        #[serde(default)]
        accepted_warnings: BTreeMap<Concern, String>,
        rules: Rules,
        items: Catalog<Item>,
        npcs: Catalog<NpcKind>,
        classes: Catalog<Class>,
        /// The timed effects that items, weapons, revives, commands and scripts can give.
        #[serde(default)]
        effects: Catalog<Effect>,
        #[serde(skip)]
        columns: ColumnCache,
    }
}

impl WorldConfig {
    /// The world's name.
    pub fn name(&self) -> &str {
        self.name.get()
    }

    /// Whether the world knows an item of this name.
    pub(crate) fn has_item(&self, name: &str) -> bool {
        self.items.contains_key(name)
    }

    /// Whether the world knows an NPC kind of this name.
    pub(crate) fn has_npc(&self, name: &str) -> bool {
        self.npcs.contains_key(name)
    }

    /// The rules in force, as clients are told them.
    pub fn briefing(&self) -> String {
        let Self { name, border, spawn, rules, items, npcs, classes, effects, .. } = self;
        let stages = self.stages.iter().map(|stage| {
            let phases = Vec::from_iter(stage.phases.iter().map(|phase| &phase.name));
            serde_json::json!({ "name": stage.name, "phases": phases })
        });
        let briefing = serde_json::json!({
            "world": name, "border": border, "spawn": spawn, "stages": Vec::from_iter(stages),
            "rules": rules, "items": items, "npcs": npcs, "classes": classes, "effects": effects,
            "body": {
                "width": WIDTH, "height": HEIGHT, "eyes": EYES.y,
                "hips": HIPS, "neck": NECK, "half_chest": HALF_CHEST,
            },
            "grenade_gravity": GRENADE_GRAVITY,
        });
        briefing.to_string()
    }

    /// Whether players are sent only the enemies whom they could see or hear.
    #[doc(hidden)]
    pub fn walls_hide_enemies(&self) -> bool {
        self.rules.visibility.walls
    }

    /// The fastest that a player runs, in blocks per second.
    #[doc(hidden)]
    pub fn top_speed(&self) -> f64 {
        let hastes = self.effects.values().map(|it| (it.speed_percent.get() / 100.0).max(1.0));
        let usual = self.rules.player.sprint_speed.get().max(self.rules.player.walk_speed.get());
        usual * hastes.product::<f64>().min(limits::FASTEST_PACE)
    }

    /// Whether it is played in rounds, rather than being a world that goes on.
    #[doc(hidden)]
    pub fn has_rounds(&self) -> bool {
        self.rules.round.enabled
    }

    /// How many players a round has room for, if there is a limit.
    #[doc(hidden)]
    pub fn places(&self) -> Option<u32> {
        let in_teams =
            self.rules.team_size().map(|size| size.saturating_mul(self.teams.len() as u32));
        let admitted = Some(self.rules.admission.places.get()).filter(|&places| places > 0);
        in_teams.into_iter().chain(admitted).min().filter(|_| self.rules.round.enabled)
    }

    /// The same world with another `seed` key. It fails if the key could not hold that number.
    #[doc(hidden)]
    pub fn reseeded(&self, seed: u64) -> Result<Self, serde_json::Error> {
        let mut world = Self { seed: serde_json::from_value(seed.into())?, ..self.clone() };
        // The seed shapes only hills.
        if self.terrain.kind != Relief::Hills {
            world.columns = self.columns.shared();
        }
        Ok(world)
    }

    /// The `seed` key, as generators take it.
    #[doc(hidden)]
    pub fn seed_bits(&self) -> u64 {
        self.seed.bits()
    }

    /// The same world with the `name` and `seed` of another, so that it can go on with the other's game.
    #[doc(hidden)]
    pub fn standing_in_for(&self, other: &Self) -> Self {
        Self { name: other.name.clone(), seed: other.seed, ..self.clone() }
    }

    /// Whether players play against each other.
    #[doc(hidden)]
    pub fn has_rivals(&self) -> bool {
        self.rules.has_rivals()
    }

    /// Whether a lobby opens before each round.
    #[doc(hidden)]
    pub fn has_lobby(&self) -> bool {
        self.rules.has_lobby()
    }

    /// The names of the world's teams.
    #[doc(hidden)]
    pub fn team_names(&self) -> Vec<&str> {
        self.teams.iter().map(|team| &**team.name.get()).collect()
    }

    pub(crate) fn team(&self, name: &str) -> Option<&Team> {
        self.teams.iter().find(|team| **team.name.get() == *name)
    }

    /// What a player of a class and a team is issued, in order.
    pub(crate) fn loadout_of(
        &self,
        class: Option<&str>,
        team: &str,
    ) -> impl Iterator<Item = &Ration> {
        let of_class = class.and_then(|class| self.classes.get(class)).map(|class| &class.loadout);
        let of_team = self.team(team).map(|team| &team.loadout);
        of_class.into_iter().chain(of_team).flatten().chain(&self.loadout)
    }

    /// All that anyone may be issued.
    pub(crate) fn all_loadouts(&self) -> impl Iterator<Item = &Ration> {
        let of_classes = self.classes.values().flat_map(|class| &class.loadout);
        of_classes.chain(self.teams.iter().flat_map(|team| &team.loadout)).chain(&self.loadout)
    }

    /// The ring's radius as a round starts. Unless it is given, it takes in the whole world.
    pub(crate) fn ring_radius(&self) -> f64 {
        let centre = self.rules.ring.centre.get().unwrap_or(&self.spawn).get();
        let corner = centre.with_y(0.0).abs()
            + glam::DVec3::new(1.0, 0.0, 1.0) * f64::from(self.border.get());
        Some(self.rules.ring.radius.get()).filter(|&given| given > 0.0).unwrap_or(corner.length())
    }

    pub(crate) fn phases(&self) -> impl Iterator<Item = &Phase> {
        self.stages.iter().flat_map(|stage| &stage.phases)
    }

    pub(crate) fn all_spawns(&self) -> impl Iterator<Item = &Spawn> {
        self.spawns.iter().chain(self.phases().flat_map(|phase| &phase.spawns))
    }

    pub(crate) fn all_supplies(&self) -> impl Iterator<Item = &Supply> {
        self.supplies.iter().chain(self.phases().flat_map(|phase| &phase.supplies))
    }

    /// An item's facts. One that a save holds but the world no longer knows is inert.
    pub(crate) fn item(&self, name: &str) -> &Item {
        self.items.get(name).unwrap_or(&Item::INERT)
    }
}
