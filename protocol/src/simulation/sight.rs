//! Straight lines through terrain: sight, shots and blasts.

use super::movement::{EYES, MIDDLE};
use crate::wire::{Block, BlockPos, Blocks, ColumnPos, Zone};
use glam::DVec3;

/// How far along the line from `from` to `to`, from 0 to 1, it first enters a solid block.
/// The cell it starts in does not count. The cost grows with the line's length.
pub fn obstruction(blocks: &impl Blocks, from: DVec3, to: DVec3) -> Option<f64> {
    let mut ray = Ray::new(from, to);
    let bounds = Zone::between(ray.cell(), BlockPos::of(to));
    ray.advance()?;
    loop {
        let at = ray.cell().column();
        let in_column = blocks.read_column(bounds.overlap(at.zone()), |column| {
            ray.cross(at, |cell| column.get(cell))
        });
        if in_column.unwrap_or_else(|| ray.cross(at, |cell| blocks.block(cell)))? {
            return Some(ray.along);
        }
    }
}

/// A line that is followed from cell to cell. It keeps arrays, because indexing a vector by axis is
/// a branch, which the processor would mispredict.
struct Ray {
    from: [f64; 3],
    line: [f64; 3],
    cell: [i32; 3],
    /// How far along the line it entered `cell`, and would leave it by each axis.
    along: f64,
    exits: [f64; 3],
}

impl Ray {
    #[inline]
    fn new(from: DVec3, to: DVec3) -> Self {
        let BlockPos { x, y, z } = BlockPos::of(from);
        let (line, from) = ((to - from).to_array(), from.to_array());
        let mut ray = Self { from, line, cell: [x, y, z], along: 0.0, exits: [f64::INFINITY; 3] };
        for axis in (0..3).filter(|&axis| line[axis] != 0.0) {
            ray.find_exit(axis);
        }
        ray
    }

    #[inline(always)]
    fn cell(&self) -> BlockPos {
        BlockPos::new(self.cell[0], self.cell[1], self.cell[2])
    }

    #[inline(always)]
    fn find_exit(&mut self, axis: usize) {
        let side = i64::from(self.cell[axis]) + i64::from(self.line[axis] > 0.0);
        self.exits[axis] = (side as f64 - self.from[axis]) / self.line[axis];
    }

    /// Enters the next cell. `None` if the line ends first.
    #[inline(always)]
    fn advance(&mut self) -> Option<()> {
        let x_or_y = usize::from(self.exits[1] < self.exits[0]);
        let axis = if self.exits[2] < self.exits[x_or_y] { 2 } else { x_or_y };
        self.along = Some(self.exits[axis]).filter(|&along| along < 1.0)?;
        self.cell[axis] =
            self.cell[axis].checked_add(if self.line[axis] > 0.0 { 1 } else { -1 })?;
        self.find_exit(axis);
        Some(())
    }

    /// Goes on through one column. Returns whether a solid block stopped the ray, or `None` if the
    /// line ends there.
    #[inline(always)]
    fn cross(&mut self, column: ColumnPos, block: impl Fn(BlockPos) -> Block) -> Option<bool> {
        while self.cell().column() == column {
            if block(self.cell()).is_solid() {
                return Some(true);
            }
            self.advance()?;
        }
        Some(false)
    }
}

/// Whether a body at `watcher` can see the middle of a body at `target`.
pub fn sees(blocks: &impl Blocks, watcher: DVec3, target: DVec3) -> bool {
    obstruction(blocks, watcher + EYES, target + MIDDLE).is_none()
}
