//! Follows one match through its restarts and crashes, and checks each of its ticks.

use super::change::Change;
use super::tick::Invariants;
use super::{Checked, ensure};
use crate::events::MatchLog;
use secondwind::{Census, Game, WorldConfig};
use secondwind_protocol::{Block, BlockPos, Blocks, EntityId, Event, TICKS_PER_SECOND, Tick};
use serde_json::json;
use std::collections::VecDeque;
use std::sync::Arc;

/// A cell that the soak edits often. It shows which tick's terrain a save holds.
pub(crate) const PROBE: BlockPos = BlockPos { x: -7, y: 150, z: -7 };

/// The most ticks that a crash may lose while saves work.
const SAVE_EVERY: u64 = 5 * TICKS_PER_SECOND as u64;
/// In a game with this many things in it, a down may wait a second for its save.
const LARGE_GAME: usize = 100;

#[derive(Clone)]
pub(super) struct History {
    world: Arc<WorldConfig>,
    border: i32,
    invariants: Invariants,
    /// The game and the probe after each tick that a save might go back to. The latest is last.
    ticks: VecDeque<(Arc<Census>, Block)>,
    /// The latest tick that must be on the disk.
    durable: Tick,
    /// Whether the server has stopped without saving, and the match has not run since.
    is_in_doubt: bool,
    /// The players whose accounts have been deleted.
    deleted: Vec<EntityId>,
    /// How many events, starts and resets have been seen.
    events: usize,
    starts: u32,
    resets: u32,
}

impl History {
    /// Begins with the game as it is now.
    pub fn new(game: &Game, log: &MatchLog) -> Self {
        let world = json!(game.config());
        Self {
            world: game.config().clone(),
            border: world["border"].as_i64().unwrap_or_default() as i32,
            invariants: Invariants::new(&world, game.blocks()),
            ticks: [(game.census().into(), game.blocks().block(PROBE))].into(),
            durable: Tick(0),
            is_in_doubt: false,
            deleted: Vec::new(),
            events: log.events.len(),
            starts: log.starts,
            resets: log.resets,
        }
    }

    /// The game after the latest tick.
    pub fn census(&self) -> &Arc<Census> {
        &self.ticks[self.ticks.len() - 1].0
    }

    /// Whether the match is its players' to come back to, so that it may never be deleted.
    pub fn must_last(&self) -> bool {
        !self.world.has_rounds() && !self.is_in_doubt && !self.census().players.is_empty()
    }

    pub fn is_saved(&self) -> bool {
        self.durable == self.census().tick
    }

    /// Notes that all of the match has been saved.
    pub fn note_save(&mut self) {
        if !self.is_in_doubt {
            self.durable = self.census().tick;
        }
    }

    pub fn note_crash(&mut self) {
        self.is_in_doubt = true;
    }

    pub fn note_deletion(&mut self, name: &str) {
        let player = self.census().players.iter().find(|player| player.name == name);
        self.deleted.extend(player.map(|player| player.id));
    }

    /// Checks the tick that has just run. A game that has been reset, or has other rules, begins a
    /// new history instead.
    pub fn check_tick(&mut self, game: &Game, log: &MatchLog, saves_work: bool) -> Checked {
        let has_same_rules =
            Arc::ptr_eq(&self.world, game.config()) || self.world == *game.config();
        let is_same_game = has_same_rules && log.resets == self.resets;
        let has_restarted = std::mem::replace(&mut self.starts, log.starts) != log.starts;
        let previous = Tick(game.now().0.saturating_sub(1));
        if is_same_game && has_restarted {
            self.go_back_to(previous)?;
        }
        if !is_same_game || self.census().tick != previous {
            *self = Self::new(game, log);
            return Ok(());
        }
        self.world = game.config().clone();

        let (before, probed) = self.ticks[self.ticks.len() - 1].clone();
        let (after, probe) = (game.census(), game.blocks().block(PROBE));
        let events = &log.events[std::mem::replace(&mut self.events, log.events.len())..];
        let change = Change { before: &before, events, after: &after, game, border: self.border };
        let is_same_terrain = probe == probed || change.has_building() || change.is_new_round();
        ensure!(
            is_same_terrain || !has_restarted,
            "the save has {probe} at {PROBE}, where its tick had {probed}"
        );
        let mut heirs =
            after.players.iter().filter(|it| it.online && self.deleted.contains(&it.id));
        let heir = heirs.next().map(|player| &player.name);
        ensure!(heir.is_none(), "a new account has all that a deleted one had: {heir:?}");
        self.invariants.check(&change)?;

        if saves_work {
            self.durable = self.durable.max(Tick(after.tick.0.saturating_sub(may_lose(&change))));
        }
        self.ticks.push_back((after.into(), probe));
        while self.ticks.pop_front_if(|(census, _)| census.tick < self.durable).is_some() {}
        Ok(())
    }

    /// Goes back to the tick that the save claims to be. The next tick is checked against that, so
    /// a save that mixes two ticks breaks an invariant there.
    fn go_back_to(&mut self, restored: Tick) -> Checked {
        let saved = self.durable.0;
        ensure!(
            restored.0 >= saved,
            "tick {saved} should have been saved, and the save has tick {}",
            restored.0
        );
        let kept = self.ticks.partition_point(|(census, _)| census.tick <= restored);
        self.ticks.truncate(kept.max(1));
        self.invariants.restart(restored);
        self.is_in_doubt = false;
        // The ids of those whom the save never had are given out again.
        let census = self.census().clone();
        self.deleted.retain(|&id| census.players.iter().any(|player| player.id == id));
        Ok(())
    }
}

/// How many ticks, up to this one, a crash may now lose.
fn may_lose(change: &Change) -> u64 {
    let is_urgent = change.has(|event| {
        matches!(event, Event::Downed { .. } | Event::Revived { .. } | Event::Died { .. })
    });
    let Census { players, npcs, ground, .. } = change.after;
    match (is_urgent, players.len() + npcs.len() + ground.len()) {
        (true, ..LARGE_GAME) => 0,
        _ => SAVE_EVERY,
    }
}
