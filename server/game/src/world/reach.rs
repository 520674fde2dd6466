//! What can be reached from where.

use super::terrain::Terrain;
use crate::tick::require;
use glam::DVec3;
use secondwind_protocol::movement::EYES;
use secondwind_protocol::{BlockPos, Refusal, sight};

impl Terrain {
    /// Whether a body at `from` is within `range` of one at `to`, and can see it.
    pub fn check_range(&self, from: DVec3, to: DVec3, range: f64) -> Result<(), Refusal> {
        require(from.distance(to) <= range && sight::sees(self, from, to), Refusal::OutOfReach)
    }

    /// Whether a player whose feet are at `from` can break or place at `cell`.
    pub fn check_reach(&self, from: DVec3, cell: BlockPos) -> Result<(), Refusal> {
        require(cell.in_bounds(self.border()), Refusal::OutOfBounds)?;
        let reach = self.config().rules.player.reach.get();
        require((from + EYES).distance(cell.centre()) <= reach, Refusal::OutOfReach)
    }
}
