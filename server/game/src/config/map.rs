//! What stands where: terrain, structures, NPCs, supplies and the stages of a raid.

use super::limits::HIDDEN_SPOT_BLOCKS;
use super::value::*;
use secondwind_protocol::{BlockPos, Ticks, Zone};
use serde::{Deserialize, Serialize};

tables! {
    pub(crate) Landscape {
        kind: Relief,
        /// The y of feet that stand on level ground.
        height: Whole<0, 280>,
        /// Hills leave the ground level this far from x = 0, z = 0, whatever the seed.
        #[serde(default = "Count::new::<24>")]
        clearing: Count,
    }

    /// A box of blocks, both corners included.
    pub(crate) Structure {
        from: Cell,
        to: Cell,
        block: Material,
        /// Whether only its four walls are built.
        #[serde(default)]
        walls: bool,
        /// How much of the box is filled.
        #[serde(default = "whole_box")]
        shape: Shape,
    }

    pub(crate) Spawn {
        npc: Id,
        at: Point,
        /// More than one stand on the nearest free ground.
        #[serde(default = "Whole::<1, 500>::new::<1>")]
        count: Whole<1, 500>,
        /// Names a single NPC in commands, events and `until`.
        tag: Option<Id>,
        /// How long after its death an NPC comes back. Without it, never. One that a phase spawns
        /// comes back only while that phase lasts.
        respawn_seconds: Option<Seconds>,
        /// Makes it a wave, which comes again this often for as long as its phase lasts.
        every_seconds: Option<Seconds>,
        /// In a phase, they appear where no player can see, on foot between these two distances from
        /// the players. If there is no such place, they appear `at`.
        hidden: Option<[Number<0, HIDDEN_SPOT_BLOCKS>; 2]>,
    }

    pub(crate) Supply {
        item: Id,
        at: Point,
        #[serde(default = "Whole::<1, 10_000>::new::<1>")]
        count: Whole<1, 10_000>,
    }

    pub(crate) Ration {
        item: Id,
        #[serde(default = "Whole::<1, 10_000>::new::<1>")]
        count: Whole<1, 10_000>,
    }

    pub(crate) Loot {
        /// The kind that drops it.
        npc: Id,
        /// Which kill of that kind in the round drops it, from 1. Without it, every one.
        kill: Option<Whole<1, 1_000_000>>,
        item: Id,
        #[serde(default = "Whole::<1, 10_000>::new::<1>")]
        count: Whole<1, 10_000>,
        /// Whether it drops once for each player who has not had the item, for them alone.
        #[serde(default)]
        for_each_without: bool,
    }

    pub(crate) Team {
        name: Id,
        spawn: Option<Point>,
        /// What its players carry into a round, before the world's.
        #[serde(default)]
        loadout: Vec<Ration>,
    }

    /// Beginning any stage but the first is a checkpoint.
    pub(crate) Stage {
        name: String,
        /// Where players spawn from this stage on.
        spawn: Option<Point>,
        phases: Vec<Phase>,
    }

    pub(crate) Phase {
        name: String,
        #[serde(default)]
        spawns: Vec<Spawn>,
        #[serde(default)]
        supplies: Vec<Supply>,
        /// Whether revives stop, after the warning, until a phase without this begins.
        #[serde(default)]
        no_revives: bool,
        until: Until,
    }

    pub(crate) Area { from: Cell, to: Cell }

    pub(crate) Weakened { tag: Id, health_percent: Percent }
}

choices! {
    Shape {
        /// All of it.
        Box,
        /// An upright cylinder that touches its sides.
        Oval,
        /// A hill on that oval, which rises to the top of the box in its middle.
        Mound,
    }

    Relief {
        /// Stone up to the height.
        Flat,
        /// Hills, lakes and caves.
        Hills,
    }
}

/// What ends a phase.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Until {
    /// Every NPC that a phase has spawned is dead.
    Cleared,
    /// Someone stands, and all who stand are in this area.
    Reach(Area),
    /// The NPC with this tag is at or under this health, or dead.
    Weakened(Weakened),
    /// This long has passed.
    Seconds(Seconds),
}

impl Spawn {
    pub fn respawn_wait(&self) -> Option<Ticks> {
        self.respawn_seconds.map(Seconds::ticks)
    }
}

impl Structure {
    pub fn zone(&self) -> Zone {
        Zone::between(self.from.get(), self.to.get())
    }

    /// Whether it puts its block in a cell of its box.
    pub fn fills(&self, cell: BlockPos) -> bool {
        let Zone { min, max } = self.zone();
        let is_wall = [min.x, max.x].contains(&cell.x) || [min.z, max.z].contains(&cell.z);
        // These run from -1 at one side of the box to 1 at the other.
        let across = |at: i32, low: i32, high: i32| {
            f64::from(2 * at - low - high) / f64::from(high - low + 1)
        };
        let (x, z) = (across(cell.x, min.x, max.x), across(cell.z, min.z, max.z));
        let inward = 1.0 - (x * x + z * z);
        let height = (f64::from(cell.y - min.y) + 0.5) / f64::from(max.y - min.y + 1);
        match self.shape {
            Shape::Box => !self.walls || is_wall,
            Shape::Oval => inward >= 0.0,
            // Squaring levels the hill out at its foot as well as at its top.
            Shape::Mound => inward >= 0.0 && height <= inward * inward,
        }
    }
}

fn whole_box() -> Shape {
    Shape::Box
}

impl Area {
    pub fn zone(&self) -> Zone {
        Zone::between(self.from.get(), self.to.get())
    }
}
