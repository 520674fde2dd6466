//! The state that a tick left and what it reported, as bytes to be hashed.

use super::Game;
use crate::tick::Report;
use secondwind_protocol::codec::flat;

/// Of the terrain, the memory and the players who are not present, it has only what the tick changed.
#[derive(Debug, Default, PartialEq)]
pub struct Fingerprint {
    bytes: Vec<u8>,
    /// Where each of [`Self::PARTS`] ends.
    ends: Vec<usize>,
}

impl Fingerprint {
    /// What each part is about.
    pub const PARTS: [&str; 8] = [
        "the round, its totals or the dice",
        "the players",
        "the NPCs",
        "the items on the ground",
        "the projectiles or timed actions",
        "the scripts' memory",
        "the events",
        "the blocks",
    ];

    /// All the parts, one after another.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bytes of one of [`Self::PARTS`].
    pub fn part(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start..self.ends[index]]
    }

    fn add(&mut self, value: &impl serde::Serialize) {
        flat::append(&mut self.bytes, value);
    }

    fn end_part(&mut self) {
        self.ends.push(self.bytes.len());
    }
}

impl Game {
    /// The fingerprint of the latest tick, which gave `report`.
    pub fn fingerprint(&self, report: &Report) -> Fingerprint {
        let mut print = Fingerprint::default();
        print.add(&(self.world_row(), &report.outcomes));
        print.end_part();
        self.field.players.touched().for_each(|player| print.add(&player.to_row()));
        print.end_part();
        self.npcs.iter().for_each(|npc| print.add(&npc.to_row()));
        print.end_part();
        self.field.ground.iter().for_each(|item| print.add(&item.to_row()));
        print.end_part();
        self.combat.projectiles().iter().for_each(|projectile| print.add(&projectile.pos));
        for (actor, underway) in self.field.actions.iter() {
            print.add(&(actor.entity(), underway.ends));
        }
        print.end_part();
        for entry in self.hooks.memory().changed_this_tick() {
            print.bytes.extend(serde_json::json!(entry).to_string().into_bytes());
        }
        print.end_part();
        report.events.iter().for_each(|(_, event)| print.add(event));
        print.end_part();
        for section in report.terrain.keys().flat_map(|&at| self.field.terrain.edited_in(at)) {
            print.add(&section);
        }
        print.end_part();
        print
    }
}
