//! How an NPC gets somewhere: the path that it follows, and when it asks for another.

use crate::world::Terrain;
use glam::DVec3;
use secondwind_protocol::movement::Input;
use secondwind_protocol::path::Path;
use secondwind_protocol::{BlockPos, Tick, Ticks};

/// An NPC within this many blocks of its goal has arrived.
pub(super) const ARRIVED: f64 = 1.2;
/// How many cells one search may look at.
const SEARCH_BUDGET: usize = 400;
/// The least time between an NPC's searches.
const SEARCH_EVERY: Ticks = Ticks(10);

#[derive(Debug, Default)]
pub(super) struct Route {
    path: Path,
    goal: DVec3,
    /// Whether it is waiting for its turn to search.
    queued: bool,
    next_search: Tick,
}

impl Route {
    /// The input that takes a body at `pos` along the path, unless that has run out.
    pub fn follow(&mut self, terrain: &Terrain, pos: DVec3) -> Option<Input> {
        self.path.steer(terrain, pos)
    }

    /// Aims at `goal` if the path does not lead there and a search is due. Returns whether the NPC
    /// must now be put in the queue for one.
    pub fn aim(&mut self, goal: DVec3, is_lost: bool, now: Tick) -> bool {
        let needs_path = is_lost || self.goal.distance(goal) > ARRIVED;
        if !needs_path || now < self.next_search {
            return false;
        }
        self.goal = goal;
        !std::mem::replace(&mut self.queued, true)
    }

    /// Finds a path from `pos` to the goal. Returns how many cells that looked at.
    pub fn search(&mut self, terrain: &Terrain, pos: DVec3, now: Tick) -> usize {
        let goal = self.goal;
        let has_arrived = |cell: BlockPos| cell.feet().distance(goal) <= ARRIVED - 0.3;
        self.path = Path::find(terrain, pos, goal, SEARCH_BUDGET, has_arrived);
        self.queued = false;
        self.next_search = now + SEARCH_EVERY;
        self.path.searched()
    }
}
