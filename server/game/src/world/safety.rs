//! Finding somewhere to stand.

use super::terrain::Terrain;
use glam::DVec3;
use secondwind_protocol::{BlockPos, WORLD_HEIGHT, movement};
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

    /// Safe positions, nearest to `pos` first: itself, then around it, then above and below it,
    /// then the same from the world's spawn. The search is bounded, and may find nothing.
    pub fn safe_spots(&self, pos: DVec3) -> impl Iterator<Item = DVec3> {
        let candidates = |pos: DVec3| {
            let cell = BlockPos::of(pos);
            let cell = BlockPos { y: cell.y.clamp(1, WORLD_HEIGHT - 1), ..cell };
            let far = (i32::from(RADIUS)..WORLD_HEIGHT).flat_map(|dy| [-dy, dy]);
            let cells = around(cell).chain(far.map(move |dy| cell.offset(0, dy, 0)));
            // Straight up or down, a body keeps its x and z if it can.
            std::iter::once(pos).chain(cells.flat_map(move |other| {
                let is_vertical = (other.x, other.z) == (cell.x, cell.z);
                is_vertical.then(|| pos.with_y(other.y.into())).into_iter().chain([other.feet()])
            }))
        };
        [pos, self.spawn()].into_iter().flat_map(candidates).filter(|&at| self.is_safe(at))
    }

    /// The first of [`Self::safe_spots`], or the spawn in a world with no ground left near either.
    pub fn nearest_safe(&self, pos: DVec3) -> DVec3 {
        self.safe_spots(pos).next().unwrap_or(self.spawn())
    }
}
