//! How an NPC gets somewhere: the path that it follows, and what it knows of the way.

use crate::tick::add_one;
use crate::world::Terrain;
use glam::DVec3;
use secondwind_protocol::movement::Input;
use secondwind_protocol::path::Path;
use secondwind_protocol::{Tick, Ticks};

/// An NPC within this many blocks of its goal has arrived.
pub(super) const ARRIVED: f64 = 1.2;
/// The least time between an NPC's searches.
const SEARCH_EVERY: Ticks = Ticks(10);
/// The time between searches after a long search has found nothing, since long searches cost the
/// most.
const RETRY_EVERY: Ticks = Ticks(60);
/// A part of a path is worth walking if it ends at least this much nearer to the goal.
const WORTHWHILE: f64 = 2.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Route {
    path: Path,
    goal: DVec3,
    found: SearchResult,
    blocked_for: Ticks,
    /// Whether it must know if there is a way at all, rather than walk a part and see.
    urgent: bool,
    /// Whether it is waiting for the pathfinder.
    queued: bool,
    next_search: Tick,
}

/// The result of the latest search.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum SearchResult {
    /// The path leads to the goal.
    #[default]
    Direct,
    /// A quick search found a good part of the way, which may or may not lead on.
    Partial,
    /// A long search found a way round.
    Detour,
    /// A quick search did not get there, and a long one has yet to end.
    DeadEnd,
    /// A long search found nothing.
    NotFound,
    /// A long search ran out of places to walk to.
    ShutIn,
}

impl Route {
    pub fn goal(&self) -> DVec3 {
        self.goal
    }

    /// How long the NPC has travelled without a path to its goal.
    pub fn blocked_for(&self) -> Ticks {
        self.blocked_for
    }

    pub fn has_no_way(&self) -> bool {
        matches!(self.found, SearchResult::NotFound | SearchResult::ShutIn)
    }

    pub fn is_shut_in(&self) -> bool {
        self.found == SearchResult::ShutIn
    }

    pub fn needs_long_search(&self) -> bool {
        !matches!(self.found, SearchResult::Direct | SearchResult::Partial)
    }

    /// Whether it has yet to find out if there is a way.
    pub fn is_unsure(&self) -> bool {
        matches!(self.found, SearchResult::Partial | SearchResult::DeadEnd)
    }

    pub fn is_urgent_and_hopeless(&self) -> bool {
        self.urgent && self.has_no_way()
    }

    /// Makes it find out soon.
    pub fn make_urgent(&mut self) {
        self.urgent = true;
    }

    /// The input that takes a body at `pos` along the path, unless that has run out.
    pub fn follow(&mut self, terrain: &Terrain, pos: DVec3, goal: DVec3) -> Option<Input> {
        let is_blocked = self.found == SearchResult::DeadEnd || self.has_no_way();
        if is_blocked && pos.distance(goal) > ARRIVED {
            add_one(&mut self.blocked_for.0);
        }
        self.path.steer(terrain, pos)
    }

    /// Notes that the NPC is near enough to its goal.
    pub fn arrive(&mut self) {
        self.found = SearchResult::Direct;
        self.urgent = false;
        self.blocked_for = Ticks::ZERO;
    }

    /// Drops the route, so that the NPC may search for a new goal at once.
    pub fn forget(&mut self) {
        *self = Self { queued: self.queued, goal: self.goal, ..Self::default() };
    }

    /// Aims at `goal` if the path does not lead there and a search is due. Returns whether the NPC
    /// must now ask the pathfinder for one.
    pub fn wants_search(&mut self, pos: DVec3, goal: DVec3, now: Tick) -> bool {
        let is_lost = self.path.remaining().len() == 0 && pos.distance(goal) > ARRIVED;
        let has_moved = self.goal.distance(goal) > ARRIVED;
        let must_know = self.urgent && self.found == SearchResult::Partial;
        if !(is_lost || has_moved || must_know) || now < self.next_search {
            return false;
        }
        self.goal = goal;
        !std::mem::replace(&mut self.queued, true)
    }

    /// Takes what a quick search found. Returns false if a long search must follow.
    pub fn take_quick_result(&mut self, path: Path, pos: DVec3, now: Tick) -> bool {
        let end = path.remaining().last().map_or(pos, |cell| cell.feet());
        let gain = pos.distance(self.goal) - end.distance(self.goal);
        // On a detour, the part of a path that gets nearest leads back to the wall.
        let on_detour = self.found == SearchResult::Detour && self.path.remaining().len() > 0;
        if path.is_complete() {
            self.arrive();
        } else if on_detour {
            return false;
        } else if gain < WORTHWHILE || self.urgent {
            self.path = path;
            if !self.has_no_way() {
                self.found = SearchResult::DeadEnd;
            }
            return false;
        } else if !self.has_no_way() {
            self.found = SearchResult::Partial;
        }
        self.settle(path, now + SEARCH_EVERY);
        true
    }

    /// Takes what a long search found. `saw_all` says whether it ran out of cells to look at.
    pub fn take_long_result(&mut self, path: Path, saw_all: bool, now: Tick) {
        if path.is_complete() {
            self.arrive();
            self.found = SearchResult::Detour;
            self.settle(path, now + SEARCH_EVERY);
        } else {
            self.found = if saw_all { SearchResult::ShutIn } else { SearchResult::NotFound };
            self.settle(path, now + RETRY_EVERY);
        }
    }

    fn settle(&mut self, path: Path, next_search: Tick) {
        self.path = path;
        self.queued = false;
        self.next_search = next_search;
    }
}
