//! Finds all NPCs' paths, within a budget of cells for each tick.
//!
//! Every NPC gets a quick search first. If that fails, it waits for a long search, which may take
//! several ticks and uses only what the quick ones leave of the budget.

use super::record::Npc;
use super::route::ARRIVED;
use crate::entity::{NpcId, Table};
use crate::world::Terrain;
use glam::DVec3;
use secondwind_protocol::path::{Path, Search};
use secondwind_protocol::{BlockPos, Tick};
use std::collections::VecDeque;

/// How many cells all searches may look at in one tick.
const TICK_BUDGET: usize = 2_000;
/// How much of that is kept for long searches while any is waiting.
const KEPT_FOR_LONG: usize = 500;
/// How many cells a quick search may look at, and a long one.
const QUICK_BUDGET: usize = 400;
const LONG_BUDGET: usize = 8_000;

#[derive(Clone, Debug, Default)]
pub(super) struct Pathfinder {
    /// The NPCs that wait for each kind of search, longest wait first.
    quick: VecDeque<NpcId>,
    long: VecDeque<NpcId>,
    /// The search of the first in `long`, and the goal that it had when that began.
    running: Option<(Search, DVec3)>,
}

impl Pathfinder {
    pub fn ask(&mut self, id: NpcId) {
        self.quick.push_back(id);
    }

    pub fn run(&mut self, npcs: &mut Table<NpcId, Npc>, terrain: &Terrain, now: Tick) {
        let kept = if self.long.is_empty() { 0 } else { KEPT_FOR_LONG };
        let mut spent = 0;
        while spent + kept < TICK_BUDGET
            && let Some(id) = self.quick.pop_front()
        {
            let Some(npc) = npcs.get_mut(id) else { continue };
            let (pos, goal) = (npc.pos(), npc.route.goal());
            let path = Path::find(terrain, pos, goal, QUICK_BUDGET, arrives_at(goal));
            spent += path.searched().max(1);
            if !npc.route.take_quick_result(path, pos, now) {
                self.long.push_back(id);
            }
        }
        while spent < TICK_BUDGET && !self.long.is_empty() {
            spent += self.continue_long_search(npcs, terrain, now, TICK_BUDGET - spent).max(1);
        }
    }

    /// Returns how much of `budget` it used.
    fn continue_long_search(
        &mut self,
        npcs: &mut Table<NpcId, Npc>,
        terrain: &Terrain,
        now: Tick,
        budget: usize,
    ) -> usize {
        let Some(id) = self.long.pop_front() else { return 0 };
        let running = self.running.take();
        let Some(npc) = npcs.get_mut(id) else { return 0 };
        // The NPC may have arrived or changed its goal while it waited.
        if !npc.route.needs_long_search() {
            self.quick.push_back(id);
            return 0;
        }
        let goal = npc.route.goal();
        let (mut search, goal) = running.unwrap_or_else(|| (Search::new(npc.pos(), goal), goal));
        let spent =
            search.advance(terrain, budget.min(LONG_BUDGET - search.searched()), arrives_at(goal));
        if search.is_over() || search.searched() == LONG_BUDGET {
            npc.route.take_long_result(search.path(), search.is_over(), now);
        } else {
            self.long.push_front(id);
            self.running = Some((search, goal));
        }
        spent
    }
}

/// A path ends a little inside [`ARRIVED`], because a body is never exactly in the middle of its
/// cell.
fn arrives_at(goal: DVec3) -> impl Fn(BlockPos) -> bool {
    move |cell| cell.feet().distance(goal) <= ARRIVED - 0.3
}
