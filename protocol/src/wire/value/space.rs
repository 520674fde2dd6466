//! Places in the world. y is up, and a body's position is its feet.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use std::fmt;

/// Blocks have y from 0 to one less than this.
pub const WORLD_HEIGHT: i32 = 320;

/// The cell of one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "coordinates")]
pub struct BlockPos {
    pub x: i32,
    pub y: i32,
    pub z: i32,
}

/// A column of 16 × 16 blocks, as high as the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "coordinates")]
pub struct ColumnPos {
    pub x: i32,
    pub z: i32,
}

/// A box of cells, both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Zone {
    /// The corner with the lowest coordinates.
    pub min: BlockPos,
    /// The corner with the highest coordinates.
    pub max: BlockPos,
}

impl BlockPos {
    /// The cell at these coordinates.
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    /// The cell that holds `point`.
    #[inline]
    pub fn of(point: DVec3) -> Self {
        Self::new(floor(point.x), floor(point.y), floor(point.z))
    }

    /// The cell this far from here.
    #[inline]
    pub fn offset(self, x: i32, y: i32, z: i32) -> Self {
        Self::new(self.x.saturating_add(x), self.y.saturating_add(y), self.z.saturating_add(z))
    }

    /// The middle of the cell.
    pub fn centre(self) -> DVec3 {
        self.feet() + DVec3::Y * 0.5
    }

    /// Where a body stands that is in the middle of this cell.
    pub fn feet(self) -> DVec3 {
        DVec3::new(f64::from(self.x) + 0.5, self.y.into(), f64::from(self.z) + 0.5)
    }

    /// The column that holds this cell.
    #[inline]
    pub fn column(self) -> ColumnPos {
        ColumnPos { x: self.x >> 4, z: self.z >> 4 }
    }

    /// Whether x and z are at least `-border` and less than `border`.
    #[inline]
    pub fn within_border(self, border: i32) -> bool {
        (-border..border).contains(&self.x) && (-border..border).contains(&self.z)
    }

    /// Whether a world with this border has such a cell.
    #[inline]
    pub fn in_bounds(self, border: i32) -> bool {
        self.within_border(border) && (0..WORLD_HEIGHT).contains(&self.y)
    }
}

/// `value.floor() as i32`, without a call into the maths library, which that is on baseline x86-64.
#[inline]
pub(crate) fn floor(value: f64) -> i32 {
    // A sum this large has no room for a fraction, so its low bits are the nearest whole number.
    const LARGE: f64 = 1.5 * (1u64 << 52) as f64;
    let value = value.clamp(i32::MIN.into(), i32::MAX.into());
    let sum = value + LARGE;
    (sum.to_bits() as i32).wrapping_sub(i32::from(sum - LARGE > value))
}

/// `value.round() as i64`, likewise without a call.
#[inline]
pub(crate) fn round(value: f64) -> i64 {
    (value + 0.5_f64.next_down().copysign(value)) as i64
}

impl fmt::Display for BlockPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.x, self.y, self.z)
    }
}

impl ColumnPos {
    /// Every cell of the column.
    pub fn zone(self) -> Zone {
        let min = BlockPos::new(self.x << 4, 0, self.z << 4);
        Zone { min, max: min.offset(15, WORLD_HEIGHT - 1, 15) }
    }
}

impl Zone {
    /// The box with these opposite corners.
    pub fn between(a: BlockPos, b: BlockPos) -> Self {
        Self {
            min: BlockPos::new(a.x.min(b.x), a.y.min(b.y), a.z.min(b.z)),
            max: BlockPos::new(a.x.max(b.x), a.y.max(b.y), a.z.max(b.z)),
        }
    }

    /// The cells in both boxes, which may be none.
    pub fn overlap(self, other: Zone) -> Self {
        let (a, b) = (self, other);
        Self {
            min: BlockPos::new(a.min.x.max(b.min.x), a.min.y.max(b.min.y), a.min.z.max(b.min.z)),
            max: BlockPos::new(a.max.x.min(b.max.x), a.max.y.min(b.max.y), a.max.z.min(b.max.z)),
        }
    }

    /// Whether `cell` is in the box.
    pub fn contains(self, cell: BlockPos) -> bool {
        (self.min.x..=self.max.x).contains(&cell.x)
            && (self.min.y..=self.max.y).contains(&cell.y)
            && (self.min.z..=self.max.z).contains(&cell.z)
    }

    /// The column that holds all of the box, if one does and the box is inside this border.
    #[doc(hidden)]
    #[inline]
    pub fn column_within(self, border: i32) -> Option<ColumnPos> {
        let Zone { min, max } = self;
        let is_inside = min.x.min(min.z) >= -border && max.x.max(max.z) < border;
        Some(min.column()).filter(|&at| is_inside && at == max.column())
    }

    /// How many cells the box has.
    pub fn volume(self) -> u64 {
        let side = |min: i32, max: i32| (i64::from(max) - i64::from(min) + 1).max(0) as u64;
        side(self.min.x, self.max.x)
            .saturating_mul(side(self.min.y, self.max.y))
            .saturating_mul(side(self.min.z, self.max.z))
    }

    /// Every cell of the box, bottom layer first.
    #[inline]
    pub fn cells(self) -> impl Iterator<Item = BlockPos> {
        let Zone { min, max } = self;
        // Every step of every body comes here, and three nested ranges take several times as long.
        std::iter::successors(self.contains(min).then_some(min), move |&BlockPos { x, y, z }| {
            if x < max.x {
                Some(BlockPos::new(x + 1, y, z))
            } else if z < max.z {
                Some(BlockPos::new(min.x, y, z + 1))
            } else {
                (y < max.y).then(|| BlockPos::new(min.x, y + 1, min.z))
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_agrees_with_the_standard_library() {
        let wholes = [0.0, 1.0, 2.0, 127.0, 1e6, 2_147_483_647.0, 2_147_483_648.0, 1e18, f64::MAX];
        for edge in wholes.into_iter().flat_map(|whole| [whole, whole + 0.5]) {
            for value in
                [edge.next_down(), edge, edge.next_up()].into_iter().flat_map(|it| [it, -it])
            {
                assert_eq!(floor(value), value.floor() as i32, "{value}");
                assert_eq!(round(value), value.round() as i64, "{value}");
            }
        }
    }
}
