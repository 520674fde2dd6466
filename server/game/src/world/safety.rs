//! Finding somewhere to stand.

use super::terrain::Terrain;
use glam::DVec3;
use secondwind_protocol::{Block, BlockPos, WORLD_HEIGHT, movement};
use std::sync::LazyLock;

/// How far a search looks in every direction.
const RADIUS: i8 = 16;

/// The cells within [`RADIUS`] of `centre`, nearest first, and higher first among equals.
pub(crate) fn around(centre: BlockPos) -> impl Iterator<Item = BlockPos> {
    static OFFSETS: LazyLock<Vec<[i8; 3]>> = LazyLock::new(|| {
        let span = || -RADIUS..=RADIUS;
        let cube = span().flat_map(|x| span().flat_map(move |y| span().map(move |z| [x, y, z])));
        let squared =
            |offset: &[i8; 3]| offset.iter().map(|&side| i32::from(side).pow(2)).sum::<i32>();
        let mut offsets: Vec<_> =
            cube.filter(|at| squared(at) <= i32::from(RADIUS).pow(2)).collect();
        offsets.sort_by_cached_key(|offset| (squared(offset), -offset[1]));
        offsets
    });
    OFFSETS.iter().map(move |&[x, y, z]| centre.offset(x.into(), y.into(), z.into()))
}

impl Terrain {
    /// Whether `pos` is in the world and safe. A limbo floor does not count as ground: it will go.
    pub fn is_safe(&self, pos: DVec3) -> bool {
        BlockPos::of(pos).in_bounds(self.border())
            && movement::is_safe(&|cell| self.ground(cell), pos)
    }

    /// Whether a body at `pos` is inside a solid block or in lava, where it must never be left.
    pub fn is_harmful(&self, pos: DVec3) -> bool {
        let mut blocks = movement::cells(pos).cells().map(|cell| self.ground(cell));
        blocks.any(|block| block.is_solid() || block == Block::Lava)
    }

    /// Whether a body at `pos` would have its feet or head in water, and come to no other harm.
    fn is_afloat(&self, pos: DVec3) -> bool {
        let feet = BlockPos::of(pos);
        let is_water = |cell| self.ground(cell) == Block::Water;
        (is_water(feet) || is_water(feet.offset(0, 1, 0))) && !self.is_harmful(pos)
    }

    /// Places to put a body, the best first. The search is bounded, and may find nothing.
    ///
    /// Safe ground on this side of any wall comes first, and then water on this side. Only a body
    /// that has neither is taken through a wall: to safe ground nearby, or else near the spawn.
    pub fn safe_spots(&self, pos: DVec3) -> impl Iterator<Item = DVec3> {
        let on_this_side = move |accepts: fn(&Self, DVec3) -> bool| {
            let origin = start_cell(pos);
            let mut region = self.region(origin);
            candidates(pos)
                .filter(move |&at| accepts(self, at) && region.contains(BlockPos::of(at)))
        };
        let anywhere =
            [pos, self.spawn()].into_iter().flat_map(candidates).filter(|&at| self.is_safe(at));
        on_this_side(Self::is_safe).chain(on_this_side(Self::is_afloat)).chain(anywhere)
    }

    /// The first of [`Self::safe_spots`], or the spawn in a world with no ground left near either.
    pub fn nearest_safe(&self, pos: DVec3) -> DVec3 {
        self.safe_spots(pos).next().unwrap_or(self.spawn())
    }

    /// Where something comes to rest that is let go at `pos`: straight down, on ground or on a
    /// liquid. Over the void it stays where it is.
    pub fn landing(&self, pos: DVec3) -> DVec3 {
        let cell = BlockPos::of(pos);
        if self.is_safe(pos) || self.ground(cell) != Block::Air {
            return pos;
        }
        let floor = (0..cell.y).rev().find(|&y| self.ground(BlockPos { y, ..cell }) != Block::Air);
        floor.map_or(pos, |y| pos.with_y(f64::from(y + 1)))
    }
}

/// The cell of `pos`, or the nearest above or below it in which a body could stand.
fn start_cell(pos: DVec3) -> BlockPos {
    let cell = BlockPos::of(pos);
    BlockPos { y: cell.y.clamp(1, WORLD_HEIGHT - 1), ..cell }
}

/// Positions to try, nearest first: `pos` itself, then around it, then above and below it.
fn candidates(pos: DVec3) -> impl Iterator<Item = DVec3> {
    let start = start_cell(pos);
    let far = (i32::from(RADIUS)..WORLD_HEIGHT).flat_map(|dy| [-dy, dy]);
    let cells = around(start).chain(far.map(move |dy| start.offset(0, dy, 0)));
    std::iter::once(pos).chain(cells.flat_map(move |cell| {
        // Straight up or down, a body keeps its x and z if it can.
        let is_vertical = cell.x == start.x && cell.z == start.z;
        is_vertical.then(|| pos.with_y(cell.y.into())).into_iter().chain([cell.feet()])
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::example;
    use secondwind_protocol::Zone;

    const INSIDE: DVec3 = DVec3::new(1.5, 64.0, 1.5);

    /// A sealed room of five by five, whose floor is covered with `block`.
    fn room(block: Block) -> Terrain {
        let mut terrain = Terrain::new(example("").into());
        let mut fill = |low, high, top, block| {
            terrain.fill(
                Zone::between(BlockPos::new(low, 63 + low, low), BlockPos::new(high, top, high)),
                block,
            );
        };
        fill(0, 6, 68, Block::Bedrock);
        fill(1, 5, 67, Block::Air);
        fill(1, 5, 64, block);
        terrain
    }

    #[test]
    fn a_far_dry_spot_in_a_sealed_room_beats_a_near_one_outside_it() {
        let mut terrain = room(Block::Lava);
        terrain.set(BlockPos::new(5, 64, 5), Block::Air);
        assert_eq!(terrain.nearest_safe(INSIDE), DVec3::new(5.5, 64.0, 5.5));
    }

    #[test]
    fn a_body_stays_in_sealed_water_but_not_in_sealed_lava() {
        assert_eq!(room(Block::Water).nearest_safe(INSIDE), INSIDE);
        let terrain = room(Block::Lava);
        assert!(terrain.is_safe(terrain.nearest_safe(INSIDE)));
    }

    #[test]
    fn a_pocket_of_air_under_water_keeps_a_body_in_its_sealed_room() {
        let mut terrain = room(Block::Lava);
        terrain.set(BlockPos::new(5, 64, 5), Block::Air);
        terrain.set(BlockPos::new(5, 65, 5), Block::Water);
        assert_eq!(terrain.nearest_safe(INSIDE), DVec3::new(5.5, 64.0, 5.5));
    }

    #[test]
    fn a_body_outside_is_not_taken_into_a_sealed_room() {
        let mut terrain = room(Block::Air);
        terrain
            .fill(Zone::between(BlockPos::new(-9, 64, -9), BlockPos::new(-1, 64, 9)), Block::Lava);
        let spot = terrain.nearest_safe(DVec3::new(-0.5, 64.0, 3.5));
        assert!(
            !Zone::between(BlockPos::new(0, 63, 0), BlockPos::new(6, 68, 6))
                .contains(BlockPos::of(spot))
        );
    }
}
