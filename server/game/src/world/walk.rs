//! Where a body could get to by walking and swimming. No walk passes through a solid block.

use super::terrain::Terrain;
use glam::DVec3;
use secondwind_protocol::movement::{EYES, MIDDLE, feet_cell};
use secondwind_protocol::{Block, BlockPos, StableMap, WORLD_HEIGHT, sight};
use std::hash::Hash;
use std::ops::RangeInclusive;

/// How far a search looks in every direction.
pub(super) const RADIUS: i8 = 16;
/// How much farther a walk goes on across a lake, in four straight lines.
const WIDEST_LAKE: i32 = 512;
/// The most cells in one walk, however many storeys it finds.
const MOST_CELLS: usize = 4_000;
/// The most cells that are walked to find a hidden spot, and the most of them that are looked at.
const HIDING_CELLS: usize = 8_000;
const HIDING_TRIES: usize = 500;
/// A body that is no higher than this above the ground starts its walk from there.
const JUMP: i32 = 2;
const SIDES: [(i32, i32); 4] = [(0, 1), (-1, 0), (1, 0), (0, -1)];

impl Terrain {
    /// The cells that a body let go in `from` could get to, nearest first. Each is on the ground or
    /// at the top of a liquid, and at most `climb` blocks above or below the one before.
    ///
    /// Beyond [`RADIUS`], the walk goes on only across a liquid that `is_lake` accepts.
    pub(super) fn walk(
        &self,
        from: BlockPos,
        climb: i32,
        is_lake: fn(Block) -> bool,
    ) -> impl Iterator<Item = BlockPos> {
        let start = self.fits(from).then(|| self.settle(from, JUMP)).flatten();
        let steps = move |cell: BlockPos| {
            SIDES.map(|(x, z)| {
                let (east, south) = (cell.x + x - from.x, cell.z + z - from.z);
                let is_near = east * east + south * south <= i32::from(RADIUS).pow(2);
                let is_on_a_line = east * south == 0 && (east + south).abs() <= WIDEST_LAKE;
                let goes_on = is_near || (is_on_a_line && is_lake(self.ground(cell)));
                goes_on.then(|| self.step(cell, x, z, climb)).flatten()
            })
        };
        breadth_first(start, steps).take(MOST_CELLS)
    }

    /// `first`, and then the safe positions round it that are `gap` apart, nearest first. They are
    /// joined by dry ground. `gap` must leave no room for a block between two bodies.
    pub fn spots_beside(&self, first: DVec3, gap: f64) -> impl Iterator<Item = DVec3> {
        let spot = move |[x, y, z]: [i32; 3]| {
            first + DVec3::new(f64::from(x) * gap, f64::from(y), f64::from(z) * gap)
        };
        // A body can stand on the very edge of a block, but nobody is put there.
        let is_firm = move |pos: DVec3| {
            self.ground(BlockPos::of(pos - DVec3::Y / 2.0)).is_solid() && self.is_safe(pos)
        };
        let steps = move |[x, y, z]: [i32; 3]| {
            SIDES.map(|(east, south)| {
                let heights = [0, 1, -1].map(|up| [x + east, y + up, z + south]);
                heights.into_iter().find(|&next| is_firm(spot(next)))
            })
        };
        breadth_first(Some([0; 3]), steps).map(spot)
    }

    /// Up to `count` safe places, on foot from `from` and within the `distances` of it, that none of the
    /// `watchers` is nearer to or can see. `pick`, from 0 to 1, chooses the first, and the rest are near it.
    pub fn hidden_spots(
        &self,
        from: DVec3,
        watchers: &[DVec3],
        distances: RangeInclusive<f64>,
        pick: f64,
        count: usize,
    ) -> Vec<DVec3> {
        // Steps of one block up or down can be walked both ways.
        let steps = |cell: BlockPos| {
            SIDES.map(|(x, z)| {
                self.step(cell, x, z, 1).filter(|next| {
                    next.feet().distance(from) <= *distances.end() && !self.is_harmful(next.feet())
                })
            })
        };
        let walk = breadth_first(self.settle(feet_cell(from), JUMP), steps).take(HIDING_CELLS);
        let spots =
            walk.map(BlockPos::feet).filter(|spot| distances.contains(&spot.distance(from)));
        let mut spots: Vec<DVec3> = spots.collect();
        let is_hidden = |&spot: &DVec3| {
            let is_seen = |&watcher: &DVec3| {
                watcher.distance(spot) < *distances.start()
                    || [MIDDLE, EYES]
                        .into_iter()
                        .any(|part| sight::obstruction(self, watcher + EYES, spot + part).is_none())
            };
            self.is_safe(spot) && !watchers.iter().any(is_seen)
        };
        let first = (pick * spots.len() as f64) as usize;
        let stride = spots.len().div_ceil(HIDING_TRIES).max(1);
        let mut tries =
            (0..spots.len()).step_by(stride).map(|at| spots[(first + at) % spots.len()]);
        let Some(first) = tries.find(is_hidden) else { return Vec::new() };
        spots.sort_by(|a, b| a.distance_squared(first).total_cmp(&b.distance_squared(first)));
        spots.into_iter().take(HIDING_TRIES).filter(is_hidden).take(count).collect()
    }

    /// Where one step to the side ends, unless a wall or a drop is in the way. Bedrock is climbed
    /// no higher than a body can jump, which is one block.
    fn step(&self, from: BlockPos, x: i32, z: i32, climb: i32) -> Option<BlockPos> {
        let rises = (0..=climb).take_while(|&up| up == 0 || self.fits(from.offset(0, up, 0)));
        let entered = rises.map(|up| from.offset(x, up, z)).find(|&cell| self.fits(cell))?;
        let mut scaled = (from.y + 1..entered.y).map(|y| self.ground(BlockPos { y, ..entered }));
        self.settle(entered, climb).filter(|_| scaled.all(|block| block != Block::Bedrock))
    }

    /// Where a body in `cell` floats up to, or lands within `drop` blocks.
    fn settle(&self, cell: BlockPos, drop: i32) -> Option<BlockPos> {
        let is_liquid = |cell: BlockPos| self.ground(cell).is_liquid();
        let at_height = |y| BlockPos { y, ..cell };
        if is_liquid(cell) {
            let above = (cell.y + 1..WORLD_HEIGHT).map(at_height);
            return above.take_while(|&at| is_liquid(at) && self.fits(at)).last().or(Some(cell));
        }
        let mut below = ((cell.y - drop).max(0)..=cell.y).rev().map(at_height);
        below.find(|&at| is_liquid(at) || self.ground(at.offset(0, -1, 0)).is_solid())
    }

    /// Whether a body with its feet in `cell` is in no solid block.
    fn fits(&self, cell: BlockPos) -> bool {
        !self.ground(cell).is_solid() && !self.ground(cell.offset(0, 1, 0)).is_solid()
    }
}

/// `start` and all that `steps` lead to, each once, in order of the number of steps.
fn breadth_first<T: Copy + Eq + Hash>(
    start: Option<T>,
    steps: impl Fn(T) -> [Option<T>; 4],
) -> impl Iterator<Item = T> {
    let mut found: StableMap<T, ()> = start.into_iter().map(|node| (node, ())).collect();
    (0..).map_while(move |index| {
        let (&node, ()) = found.get_index(index)?;
        found.extend(steps(node).into_iter().flatten().map(|next| (next, ())));
        Some(node)
    })
}
