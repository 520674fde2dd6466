//! Straight lines through terrain: sight, shots and blasts.

use super::movement::{EYES, MIDDLE};
use crate::wire::{BlockPos, Blocks};
use glam::DVec3;

/// How far along the line from `from` to `to`, from 0 to 1, it first enters a solid block.
/// The cell it starts in does not count. The cost grows with the line's length.
pub fn obstruction(blocks: &impl Blocks, from: DVec3, to: DVec3) -> Option<f64> {
    let start = BlockPos::of(from);
    // Indexing a vector by axis is a branch, which the processor would mispredict here.
    let (line, from) = ((to - from).to_array(), from.to_array());
    let mut cell = [start.x, start.y, start.z];
    let crossing = |axis: usize, cell: i32| match line[axis] {
        0.0 => f64::INFINITY,
        along => (f64::from(cell) + f64::from(u8::from(along > 0.0)) - from[axis]) / along,
    };
    let mut next: [f64; 3] = std::array::from_fn(|axis| crossing(axis, cell[axis]));
    loop {
        let x_or_y = usize::from(next[1] < next[0]);
        let axis = if next[2] < next[x_or_y] { 2 } else { x_or_y };
        if !(..1.0).contains(&next[axis]) {
            return None;
        }
        cell[axis] = cell[axis].checked_add(if line[axis] > 0.0 { 1 } else { -1 })?;
        if blocks.block(BlockPos::new(cell[0], cell[1], cell[2])).is_solid() {
            return Some(next[axis]);
        }
        next[axis] = crossing(axis, cell[axis]);
    }
}

/// Whether a body at `watcher` can see the middle of a body at `target`.
pub fn sees(blocks: &impl Blocks, watcher: DVec3, target: DVec3) -> bool {
    obstruction(blocks, watcher + EYES, target + MIDDLE).is_none()
}
