//! Finds what is near a point without looking at everything.

use glam::DVec3;
use secondwind_protocol::BlockPos;

/// Things at positions, sorted by the square of `SIDE` blocks that they are in. It is built afresh
/// each tick, and is quickest for searches of about that radius.
#[derive(Debug)]
pub struct Grid<T, const SIDE: i32 = 16> {
    /// Each entry's square. They are apart from the entries so that a search reads little.
    squares: Vec<u64>,
    entries: Vec<(DVec3, T)>,
}

impl<T, const SIDE: i32> Default for Grid<T, SIDE> {
    fn default() -> Self {
        Self { squares: Vec::new(), entries: Vec::new() }
    }
}

impl<T: Copy, const SIDE: i32> FromIterator<(DVec3, T)> for Grid<T, SIDE> {
    fn from_iter<I: IntoIterator<Item = (DVec3, T)>>(things: I) -> Self {
        let things: Vec<_> = things.into_iter().collect();
        let squares = things.iter().map(|&(pos, _)| sort_key(Self::square(pos)));
        let mut order: Vec<(u64, usize)> = squares.zip(0..).collect();
        order.sort_by_key(|&(square, _)| square);
        Self {
            squares: order.iter().map(|&(square, _)| square).collect(),
            entries: order.iter().map(|&(_, index)| things[index]).collect(),
        }
    }
}

impl<T, const SIDE: i32> Grid<T, SIDE> {
    /// How many things it holds.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Everything at most `radius` from `centre`, with the square of its distance.
    pub fn within(&self, centre: DVec3, radius: f64) -> impl Iterator<Item = (f64, &T)> {
        let (south, west) = Self::square(centre - radius);
        let (north, east) = Self::square(centre + radius);
        let rows = (south..north + 1).flat_map(move |z| {
            let first = self.squares.partition_point(|&square| square < sort_key((z, west)));
            let in_row = |&&square: &&u64| square <= sort_key((z, east));
            &self.entries[first..first + self.squares[first..].iter().take_while(in_row).count()]
        });
        rows.map(move |(pos, thing)| (pos.distance_squared(centre), thing))
            .filter(move |&(squared, _)| squared <= radius * radius)
    }

    fn square(pos: DVec3) -> (i32, i32) {
        let BlockPos { x, z, .. } = BlockPos::of(pos);
        (z.div_euclid(SIDE), x.div_euclid(SIDE))
    }
}

/// One number that sorts as the pair does, and is quicker to compare.
fn sort_key((z, x): (i32, i32)) -> u64 {
    u64::from(z.abs_diff(i32::MIN)) << 32 | u64::from(x.abs_diff(i32::MIN))
}
