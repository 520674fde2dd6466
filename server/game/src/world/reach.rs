//! What can be reached from where.
//!
//! To hands, bedrock is the only wall, since anything else can be dug through. [`Region`] is the one
//! answer to whether bedrock is in the way. `walk.rs` has where a body gets to without digging.

use super::terrain::Terrain;
use crate::tick::require;
use glam::DVec3;
use secondwind_protocol::movement::EYES;
use secondwind_protocol::{Block, BlockPos, Refusal, StableMap, Zone, sight};

/// The most cells that are explored for a way round a wall. That is about 18 steps in the open.
const MOST_CELLS: usize = 8_000;
const NEIGHBOURS: [[i32; 3]; 6] =
    [[0, 1, 0], [1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1], [0, -1, 0]];

/// The cells that can be got to from one cell without crossing a wall. It is explored only as far
/// as the questions about it need.
pub(crate) struct Region<'a> {
    terrain: &'a Terrain,
    origin: BlockPos,
    /// A way round must stay inside this box, if there is one.
    bounds: Option<Zone>,
    /// In the order found, with the walls that they touch.
    found: StableMap<BlockPos, ()>,
    /// How many of the cells have had their neighbours looked at.
    explored: usize,
}

impl Region<'_> {
    /// Whether `cell` is in it, or is a wall that it touches.
    pub fn contains(&mut self, cell: BlockPos) -> bool {
        let walls =
            |at| if at != cell && self.terrain.is_wall(at) { Block::Bedrock } else { Block::Air };
        if sight::obstruction(&walls, self.origin.centre(), cell.centre()).is_none() {
            return true;
        }
        self.found.insert(self.origin, ());
        while !self.found.contains_key(&cell) {
            if self.found.len() >= MOST_CELLS || !self.explore_next() {
                return false;
            }
        }
        true
    }

    /// Whether `cell` is certainly outside it, and not merely too far round to tell.
    fn is_sealed_from(&mut self, cell: BlockPos) -> bool {
        !self.contains(cell) && self.explored == self.found.len()
    }

    /// Returns false if there is nothing left to explore.
    fn explore_next(&mut self) -> bool {
        let Some((&cell, ())) = self.found.get_index(self.explored) else { return false };
        self.explored += 1;
        if !self.terrain.is_wall(cell) {
            for [x, y, z] in NEIGHBOURS {
                let next = cell.offset(x, y, z);
                // There is no way under the world.
                if next.y >= 0 && self.bounds.is_none_or(|bounds| bounds.contains(next)) {
                    self.found.insert(next, ());
                }
            }
        }
        true
    }
}

impl Terrain {
    /// A limbo floor is no wall, since it will go.
    pub(super) fn is_wall(&self, cell: BlockPos) -> bool {
        self.ground(cell) == Block::Bedrock
    }

    /// The nearby cells that a body in `origin` could walk, climb or dig its way to.
    pub fn region(&self, origin: BlockPos) -> Region<'_> {
        Region { terrain: self, origin, bounds: None, found: StableMap::default(), explored: 0 }
    }

    /// Whether a wall certainly parts two cells. Only a small room can be explored to its end, and
    /// either cell may be the one that is in it.
    pub fn are_sealed_apart(&self, one: BlockPos, other: BlockPos) -> bool {
        self.region(one).is_sealed_from(other) || self.region(other).is_sealed_from(one)
    }

    /// Whether no wall keeps the hands of a body at `from` from `cell`. An arm makes no detour.
    pub fn is_at_hand(&self, from: DVec3, cell: BlockPos) -> bool {
        let eyes = BlockPos::of(from + EYES);
        Region { bounds: Some(Zone::between(eyes, cell)), ..self.region(eyes) }.contains(cell)
    }

    /// Whether a player whose feet are at `from` can break or place at `cell`.
    pub fn check_reach(&self, from: DVec3, cell: BlockPos) -> Result<(), Refusal> {
        require(cell.in_bounds(self.border()), Refusal::OutOfBounds)?;
        let reach = self.config().rules.player.reach.get();
        let is_near = (from + EYES).distance(cell.centre()) <= reach;
        require(is_near && self.is_at_hand(from, cell), Refusal::OutOfReach)
    }

    /// Whether a body at `from` is within `range` of one at `to`, and can see it.
    pub fn check_range(&self, from: DVec3, to: DVec3, range: f64) -> Result<(), Refusal> {
        require(from.distance(to) <= range && sight::sees(self, from, to), Refusal::OutOfReach)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::example;

    /// A wall at x = 2 that is three blocks high and five long.
    fn walled(block: Block) -> Terrain {
        let mut terrain = Terrain::new(example("").into());
        terrain.fill(Zone::between(BlockPos::new(2, 63, -2), BlockPos::new(2, 66, 2)), block);
        terrain
    }

    #[test]
    fn a_body_can_go_round_a_wall_that_its_hands_cannot() {
        let (feet, behind) = (DVec3::new(0.5, 64.0, 0.5), BlockPos::new(3, 64, 0));
        let terrain = walled(Block::Bedrock);
        assert!(terrain.region(BlockPos::of(feet)).contains(behind));
        assert!(!terrain.is_at_hand(feet, behind));
        assert!(terrain.is_at_hand(feet, BlockPos::new(2, 64, 1)), "the wall itself");
        assert!(walled(Block::Stone).is_at_hand(feet, behind));
    }

    #[test]
    fn nothing_slips_between_two_blocks_that_meet_at_an_edge() {
        let mut terrain = Terrain::new(example("").into());
        let inside = BlockPos::new(1, 65, 1);
        for [x, y, z] in NEIGHBOURS {
            terrain.set(inside.offset(x, y, z), Block::Bedrock);
        }
        assert!(!terrain.region(BlockPos::new(0, 65, 0)).contains(inside));
        assert!(!terrain.region(inside).contains(BlockPos::new(0, 64, 0)));
    }
}
