//! Finds what is near a point without looking at everything.

use glam::DVec3;
use secondwind_protocol::BlockPos;

/// Things at positions, sorted by the square of `SIDE` blocks that they are in. It is built afresh
/// each tick, and is quickest for searches of about that radius.
#[derive(Debug)]
pub struct Grid<T, const SIDE: i32 = 16> {
    entries: Vec<((i32, i32), DVec3, T)>,
}

impl<T, const SIDE: i32> Default for Grid<T, SIDE> {
    fn default() -> Self {
        Self { entries: Vec::new() }
    }
}

impl<T, const SIDE: i32> FromIterator<(DVec3, T)> for Grid<T, SIDE> {
    fn from_iter<I: IntoIterator<Item = (DVec3, T)>>(things: I) -> Self {
        let entries = things.into_iter().map(|(pos, thing)| (Self::square(pos), pos, thing));
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|&(square, ..)| square);
        Self { entries }
    }
}

impl<T, const SIDE: i32> Grid<T, SIDE> {
    /// How many things it holds.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Everything at most `radius` from `centre`, with the square of its distance.
    pub fn within(&self, centre: DVec3, radius: f64) -> impl Iterator<Item = (f64, &T)> {
        let low = Self::square(centre - radius);
        let high = Self::square(centre + radius);
        let rows = (low.0..=high.0).flat_map(move |z| {
            let first = self.entries.partition_point(|&(square, ..)| square < (z, low.1));
            let rest = &self.entries[first..];
            &rest[..rest.partition_point(|&(square, ..)| square <= (z, high.1))]
        });
        rows.map(move |(_, pos, thing)| (pos.distance_squared(centre), thing))
            .filter(move |&(squared, _)| squared <= radius * radius)
    }

    fn square(pos: DVec3) -> (i32, i32) {
        let BlockPos { x, z, .. } = BlockPos::of(pos);
        (z.div_euclid(SIDE), x.div_euclid(SIDE))
    }
}
