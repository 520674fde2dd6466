//! Telemetry. It is counted from events, so it cannot disagree with them.

use crate::save::v1;
use secondwind_protocol::{DeathReason, Event, Method};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Totals for a world or for one player, over all rounds but for the pauses between them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stats {
    downs: u32,
    deaths: u32,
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
    pub fn count(&mut self, event: &Event) {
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

    pub fn downs(&self) -> u32 {
        self.downs
    }

    pub fn deaths(&self) -> u32 {
        self.deaths
    }

    pub fn to_row(&self) -> v1::Stats {
        v1::Stats {
            downs: self.downs,
            deaths: self.deaths,
            revives: self.revives.clone(),
            revive_seconds: self.revive_seconds,
            interrupts: self.interrupts,
            bleed_outs: self.bleed_outs,
            wipes: self.wipes,
        }
    }

    pub fn from_row(row: v1::Stats) -> Self {
        let v1::Stats { downs, deaths, revives, revive_seconds, interrupts, bleed_outs, wipes } =
            row;
        Self { downs, deaths, revives, revive_seconds, interrupts, bleed_outs, wipes }
    }
}
