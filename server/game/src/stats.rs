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

impl Stats {
    fn count(&mut self, event: &Event) {
        match *event {
            Event::Downed { .. } => self.downs += 1,
            Event::ReviveInterrupted { .. } => self.interrupts += 1,
            Event::Wiped { .. } => self.wipes += 1,
            Event::Revived { method, seconds, .. } => {
                *self.revives.entry(method).or_default() += 1;
                self.revive_seconds += seconds;
            }
            Event::Died { reason, .. } => {
                self.deaths += 1;
                self.bleed_outs += u32::from(reason == DeathReason::Timeout);
            }
            _ => {}
        }
    }

    pub fn describe(&self) -> Value {
        let revives: u32 = self.revives.values().sum();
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
