//! Refuses worlds whose keys are each in range but cannot work together.

use crate::config::limits::NPCS;
use crate::config::*;
use crate::world::Terrain;
use secondwind_protocol::{BlockPos, Blocks, limits, movement};
use std::sync::Arc;

/// The most cells of a `reach` area that are searched for a place to stand.
const AREA_SEARCH: usize = 1_000_000;
const BRIEFING_BYTES: usize = limits::SERVER_FRAME_BYTES - 1024;
const PADS: usize = 256;

pub(super) type Checked = Result<(), Problem>;

pub(super) fn known<T: Clone>(
    key: &str,
    name: Option<&Id>,
    among: &Catalog<T>,
    what: &str,
) -> Checked {
    let Some(name) = name.filter(|&name| !among.contains_key(name)) else { return Ok(()) };
    let names: Vec<&str> = among.keys().map(|id| &**id.get()).collect();
    let why = format!("there is no {what} `{}`; there are {}", name.get(), names.join(", "));
    refuse_if(true, &[key], why)
}

impl WorldConfig {
    /// Finds the first reason, if any, why this world cannot be played.
    #[doc(hidden)]
    pub fn validate(&self) -> Result<(), Problem> {
        self.check_rules()?;
        self.check_content()?;
        self.check_effects()?;
        self.check_sizes()?;
        self.check_loadouts()?;
        self.check_round()?;
        PlaceChecker { config: self, terrain: Terrain::new(Arc::new(self.clone())) }.check()
    }

    fn check_rules(&self) -> Checked {
        let Rules { down, revive, self_revive, death, medical, .. } = &self.rules;
        for (on, key) in [
            (down.crawl_percent.get() > 0.0, "rules.down.crawl_percent"),
            (down.drag_percent.get() > 0.0, "rules.down.drag_percent"),
            (down.last_stand, "rules.down.last_stand"),
        ] {
            let why = "a player in limbo is frozen and out of the world; switch one of them off";
            refuse_if(down.limbo && on, &[key, "rules.down.limbo"], why)?;
        }

        let casts = self.rules.player.class.get().and_then(|class| self.classes.get(class));
        let means = down.gravestone
            || revive.channel_seconds.nonzero().is_some()
            || self_revive.charges.get() > 0
            || casts.is_some_and(|class| class.revive.is_some());
        let ends = down.seconds.nonzero().is_some()
            || down.give_up
            || medical.enabled
            || (means && revive.by != Rescuers::Nobody);
        let rescue = if means { "rules.revive.by" } else { "rules.revive.channel_seconds" };
        refuse_if(
            down.enabled && !ends,
            &["rules.down.seconds", "rules.down.give_up", rescue],
            "a down with no timer, give-up, revive or waking would never end",
        )?;

        refuse_if(
            medical.enabled && !down.enabled,
            &["rules.medical.enabled", "rules.down.enabled"],
            "the unconscious are downed, so medical rules need downs",
        )?;
        for (name, faint, wake, full) in [
            ("blood", medical.faint_blood.get(), medical.wake_blood, medical.blood),
            (
                "resilience",
                medical.faint_resilience.get(),
                medical.wake_resilience,
                medical.resilience,
            ),
        ] {
            let keys = ["faint_", "wake_", ""].map(|part| format!("rules.medical.{part}{name}"));
            refuse_if(
                faint > wake.get() || wake.get() >= full.get(),
                &keys.each_ref().map(String::as_str),
                "waking must take at least the level that keeps one conscious, and less than full",
            )?;
        }
        refuse_if(
            self_revive.charges.get() > 0 && self_revive.item.get().is_none(),
            &["rules.self_revive.charges", "rules.self_revive.item"],
            "a self-revive needs an item",
        )?;
        refuse_if(
            death.respawn == Respawn::Beacon && self.pads.is_empty(),
            &["rules.death.respawn", "pads"],
            "beacons need at least one pad, as `pads = [[x, y, z]]`",
        )?;
        refuse_if(
            death.respawn == Respawn::Duel && self.duel_room.is_none(),
            &["rules.death.respawn", "duel_room"],
            "duels need two places to start from, as `duel_room = [[x, y, z], [x, y, z]]`",
        )
    }

    /// What clients are sent of a world must fit in a frame.
    fn check_sizes(&self) -> Checked {
        let bytes = self.briefing().len();
        refuse_if(
            bytes > BRIEFING_BYTES,
            &["items", "npcs", "classes", "effects"],
            format!("clients are sent these as {bytes} bytes, and the most is {BRIEFING_BYTES}"),
        )?;
        refuse_if(self.pads.len() > PADS, &["pads"], format!("there may be at most {PADS}"))?;
        let most = |spawn: &Spawn| self.rules.scaling.most_count(spawn.count.get());
        let npcs: usize = self.all_spawns().map(|spawn| most(spawn) as usize).sum();
        let why = format!("the world and its stages spawn {npcs} NPCs, and the most is {NPCS}");
        refuse_if(npcs > NPCS, &["spawns", "stages"], why)?;
        let title = |key: String, name: &str| {
            let why = format!("it may be at most {} characters", limits::CHAT_CHARS);
            refuse_if(name.chars().count() > limits::CHAT_CHARS, &[&key], why)
        };
        for (stage, Stage { name, phases, .. }) in self.stages.iter().enumerate() {
            title(format!("stages[{stage}].name"), name)?;
            for (at, phase) in phases.iter().enumerate() {
                title(format!("stages[{stage}].phases[{at}].name"), &phase.name)?;
            }
        }
        Ok(())
    }

    fn check_content(&self) -> Checked {
        let item = |key: &str, name| known(key, name, &self.items, "item");
        item("rules.revive.item", self.rules.revive.item.get())?;
        item("rules.self_revive.item", self.rules.self_revive.item.get())?;
        known("rules.player.class", self.rules.player.class.get(), &self.classes, "class")?;
        for (name, facts) in self.items.iter() {
            let ammo = facts.weapon.as_ref().and_then(|weapon| weapon.ammo.as_ref());
            item(&format!("items.{}.weapon.ammo", name.get()), ammo)?;
        }
        for (name, kind) in self.npcs.iter() {
            let notices = kind.sight_range.get().max(kind.sense_range.get());
            refuse_if(
                kind.tracking_range.get() < notices,
                &[&format!("npcs.{}.tracking_range", name.get())],
                format!(
                    "it must be at least {notices}, the range at which the NPC notices players"
                ),
            )?;
        }
        for (at, loot) in self.drops.iter().enumerate() {
            item(&format!("drops[{at}].item"), Some(&loot.item))?;
            known(&format!("drops[{at}].npc"), Some(&loot.npc), &self.npcs, "NPC kind")?;
        }
        Ok(())
    }
}

/// Checks places against the terrain that they will be in.
struct PlaceChecker<'a> {
    config: &'a WorldConfig,
    terrain: Terrain,
}

impl<'a> PlaceChecker<'a> {
    fn check(&self) -> Checked {
        let world = self.config;
        for (at, structure) in world.structures.iter().enumerate() {
            self.inside(&format!("structures[{at}].from"), structure.from.get())?;
            self.inside(&format!("structures[{at}].to"), structure.to.get())?;
            let has_no_walls = structure.walls && structure.shape != Shape::Box;
            refuse_if(has_no_walls, &[&format!("structures[{at}].walls")], "only a box has walls")?;
        }
        self.clear("spawn", Some(world.spawn))?;
        if let Some(point) = world.rules.death.respawn_point.get() {
            self.inside("rules.death.respawn_point", BlockPos::of(point.get()))?;
        }
        for (at, team) in world.teams.iter().enumerate() {
            self.clear(&format!("teams[{at}].spawn"), team.spawn)?;
        }
        for (at, pad) in world.pads.iter().enumerate() {
            self.clear_at(&format!("pads[{at}]"), pad.get().feet())?;
        }
        for (at, &corner) in world.duel_room.iter().flatten().enumerate() {
            self.clear(&format!("duel_room[{at}]"), Some(corner))?;
        }
        let mut tags = Vec::new();
        self.population("", &world.spawns, &world.supplies, &mut tags)?;
        for (at, stage) in world.stages.iter().enumerate() {
            self.clear(&format!("stages[{at}].spawn"), stage.spawn)?;
            let key = format!("stages[{at}].phases");
            refuse_if(stage.phases.is_empty(), &[&key], "a stage with no phase can never end")?;
            for (at, phase) in stage.phases.iter().enumerate() {
                let prefix = format!("{key}[{at}].");
                self.population(&prefix, &phase.spawns, &phase.supplies, &mut tags)?;
                self.ending(&prefix, phase, &tags)?;
            }
        }
        Ok(())
    }

    fn population(
        &self,
        prefix: &str,
        spawns: &'a [Spawn],
        supplies: &[Supply],
        tags: &mut Vec<&'a Id>,
    ) -> Checked {
        for (at, spawn) in spawns.iter().enumerate() {
            let key = |field| format!("{prefix}spawns[{at}].{field}");
            known(&key("npc"), Some(&spawn.npc), &self.config.npcs, "NPC kind")?;
            self.clear(&key("at"), Some(spawn.at))?;
            if let Some([near, far]) = spawn.hidden {
                refuse_if(
                    prefix.is_empty(),
                    &[&key("hidden")],
                    "only a phase's NPCs can be hidden",
                )?;
                refuse_if(
                    near.get() >= far.get(),
                    &[&key("hidden")],
                    "the nearer distance comes first",
                )?;
            }
            if let Some(every) = spawn.every_seconds {
                let key = key("every_seconds");
                refuse_if(prefix.is_empty(), &[&key], "only a phase has waves")?;
                refuse_if(
                    every.ticks().seconds() < 1.0,
                    &[&key],
                    "waves come at most once a second",
                )?;
                let why =
                    "a wave brings new NPCs each time, so it has no `tag` or `respawn_seconds`";
                refuse_if(spawn.tag.is_some() || spawn.respawn_seconds.is_some(), &[&key], why)?;
            }
            if let Some(tag) = &spawn.tag {
                let shared = spawn.count.get() > 1 || tags.contains(&tag);
                refuse_if(shared, &[&key("tag")], "a tag names one NPC only")?;
                tags.push(tag);
            }
        }
        for (at, supply) in supplies.iter().enumerate() {
            let key = |field| format!("{prefix}supplies[{at}].{field}");
            known(&key("item"), Some(&supply.item), &self.config.items, "item")?;
            self.clear(&key("at"), Some(supply.at))?;
        }
        Ok(())
    }

    fn ending(&self, prefix: &str, phase: &Phase, tags: &[&Id]) -> Checked {
        let key = format!("{prefix}until");
        match &phase.until {
            Until::Reach(area) => {
                self.inside(&key, area.from.get())?;
                self.inside(&key, area.to.get())?;
                let mut cells = area.zone().cells().take(AREA_SEARCH);
                let stands = cells.any(|cell| movement::is_safe(&self.terrain, cell.feet()));
                refuse_if(!stands, &[&key], "it can never end: nobody can stand in that area")
            }
            Until::Weakened(Weakened { tag, .. }) => {
                let why = format!("it can never end: no NPC so far has the tag `{}`", tag.get());
                refuse_if(!tags.contains(&tag), &[&key], why)
            }
            Until::Cleared => {
                let why = "a phase whose NPCs come back can never end by being cleared; give it another `until`";
                for (at, spawn) in phase.spawns.iter().enumerate() {
                    let key = |field| format!("{prefix}spawns[{at}].{field}");
                    refuse_if(spawn.respawn_seconds.is_some(), &[&key("respawn_seconds")], why)?;
                    refuse_if(spawn.every_seconds.is_some(), &[&key("every_seconds")], why)?;
                }
                Ok(())
            }
            Until::Seconds(_) => Ok(()),
        }
    }

    fn inside(&self, key: &str, cell: BlockPos) -> Checked {
        self.terrain.check_bounds(cell).or_else(|outside| refuse_if(true, &[key], outside))
    }

    fn clear(&self, key: &str, point: Option<Point>) -> Checked {
        point.map_or(Ok(()), |point| self.clear_at(key, point.get()))
    }

    fn clear_at(&self, key: &str, pos: glam::DVec3) -> Checked {
        self.inside(key, BlockPos::of(pos))?;
        let mut blocks = movement::cells(pos).cells().map(|cell| self.terrain.block(cell));
        let Some(block) = blocks.find(|block| block.is_solid()) else { return Ok(()) };
        let free = self.terrain.nearest_safe(pos);
        refuse_if(true, &[key], format!("a body at {pos} is inside {block}; {free} is free"))
    }
}
