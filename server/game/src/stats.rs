//! Telemetry. It is counted from events, so it cannot disagree with them.

use crate::Game;
use secondwind_protocol::{DeathReason, Event, Method};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Totals for a world or for one player, over all rounds.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Stats {
    pub downs: u32,
    pub deaths: u32,
    revives: BTreeMap<Method, u32>,
    /// Time spent down, over the downs that ended in a revive.
    revive_seconds: f64,
    interrupts: u32,
    bleed_outs: u32,
    wipes: u32,
}

/// Adds one to a count that is saved. A save may hold any count, so it stops at the highest.
pub(crate) fn add_one(count: &mut u32) {
    *count = count.saturating_add(1);
}

impl Stats {
    fn count(&mut self, event: &Event) {
        match *event {
            Event::Downed { .. } => add_one(&mut self.downs),
            Event::ReviveInterrupted { .. } => add_one(&mut self.interrupts),
            Event::Wiped { .. } => add_one(&mut self.wipes),
            Event::Revived { method, seconds, .. } => {
                add_one(self.revives.entry(method).or_default());
                self.revive_seconds += seconds;
            }
            Event::Died { reason, .. } => {
                add_one(&mut self.deaths);
                if reason == DeathReason::Timeout {
                    add_one(&mut self.bleed_outs);
                }
            }
            _ => {}
        }
    }

    pub fn describe(&self) -> Value {
        let revives = self.revives.values().copied().fold(0, u32::saturating_add);
        json!({
            "downs": self.downs, "deaths": self.deaths, "bleed_outs": self.bleed_outs,
            "revives": revives, "revives_by_method": self.revives,
            "interrupts": self.interrupts, "wipes": self.wipes,
            "mean_seconds_to_revive": (revives > 0).then(|| self.revive_seconds / f64::from(revives)),
        })
    }
}

impl Game {
    pub(crate) fn tally(&mut self, event: &Event) {
        self.stats.count(event);
        let concerned = match event {
            Event::Downed { player, .. }
            | Event::ReviveInterrupted { player, .. }
            | Event::Revived { player, .. }
            | Event::Died { player, .. } => self.player_id(player).into_iter().collect(),
            Event::Wiped { team, .. } => {
                self.players.ids(|player| player.team == *team && !player.is_away())
            }
            _ => return,
        };
        concerned.into_iter().for_each(|id| self.players[id].stats.count(event));
    }

    /// Totals for the world, or for one player if there is such a player.
    pub fn stats(&self, player: Option<&str>) -> Option<Value> {
        match player {
            Some(name) => Some(self.players[self.player_id(name)?].stats.describe()),
            None => Some(self.stats.describe()),
        }
    }
}
