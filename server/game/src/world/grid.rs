//! Finds what is near a point without looking at everything.

use glam::DVec3;
use secondwind_protocol::BlockPos;
use std::ops::Range;

/// The side of a square, unless another is asked for.
const USUAL_SIDE: u32 = 16;
/// With no more things than this, looking at them all is quicker than finding their squares.
const FEW: usize = 24;

/// Things at positions, sorted by the square that they are in: row by row, and along each row. It
/// is built afresh each tick, and is quickest for searches whose radius is about a square's side.
#[derive(Debug)]
pub struct Grid<T> {
    /// The side of a square is two to this power.
    side_bits: u32,
    /// Each entry's square. They are apart from the entries so that a search reads little.
    squares: Vec<Square>,
    entries: Vec<(DVec3, T)>,
    rows: RowIndex,
}

/// A row and a place along it, as one number that sorts as the pair does and is quicker to compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Square(u64);

/// Where in the sorted squares each row begins.
#[derive(Debug, Default)]
struct RowIndex {
    first_row: u64,
    /// Two to this power of rows share a start, so that things far apart need no long list.
    band_bits: u32,
    /// Where each band begins, and then where the last one ends.
    starts: Vec<usize>,
}

impl<T: Copy> Default for Grid<T> {
    fn default() -> Self {
        Self::from_iter([])
    }
}

impl<T: Copy> FromIterator<(DVec3, T)> for Grid<T> {
    fn from_iter<I: IntoIterator<Item = (DVec3, T)>>(things: I) -> Self {
        Self::with_side(USUAL_SIDE, things)
    }
}

impl<T: Copy> Grid<T> {
    /// A grid whose squares are `side` blocks across, which is a power of two.
    pub fn with_side(side: u32, things: impl IntoIterator<Item = (DVec3, T)>) -> Self {
        let side_bits = side.trailing_zeros();
        let mut entries: Vec<_> = things.into_iter().collect();
        let square = |&(pos, _): &(DVec3, T)| Square::of(pos, side_bits);
        if entries.len() <= FEW {
            entries.sort_by_key(square);
            return Self { side_bits, squares: Vec::new(), entries, rows: RowIndex::default() };
        }
        let mut order: Vec<(Square, usize)> = entries.iter().map(square).zip(0..).collect();
        order.sort_by_key(|&(square, _)| square);
        let squares: Vec<_> = order.iter().map(|&(square, _)| square).collect();
        let entries = order.iter().map(|&(_, index)| entries[index]).collect();
        Self { side_bits, rows: RowIndex::new(&squares), squares, entries }
    }
}

impl<T> Grid<T> {
    /// How many things it holds.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// How many things share a square with the average one. It is 0 if there are only a few.
    pub fn crowding(&self) -> usize {
        let pairs: usize = self.squares.chunk_by(Square::eq).map(|run| run.len().pow(2)).sum();
        pairs / self.count().max(1)
    }

    /// Everything at most `radius` from `centre`, with the square of its distance, in the grid's
    /// order.
    pub fn within(&self, centre: DVec3, radius: f64) -> impl Iterator<Item = (f64, &T)> {
        let near = self.runs_around(centre, radius).flatten();
        near.map(move |(pos, thing)| (pos.distance_squared(centre), thing))
            .filter(move |&(squared, _)| squared <= radius * radius)
    }

    /// The things in all the squares that a search touches. Some are further away than `radius`.
    pub fn runs_around(&self, centre: DVec3, radius: f64) -> impl Iterator<Item = &[(DVec3, T)]> {
        let has_few = self.count() <= FEW;
        let low = Square::of(centre - radius, self.side_bits);
        let high = Square::of(centre + radius, self.side_bits);
        let last_row = if has_few { low.row() } else { high.row() };
        (low.row()..last_row + 1).map(move |row| {
            if has_few { &self.entries[..] } else { self.run(low.in_row(row), high.in_row(row)) }
        })
    }

    /// The things from one square to another of the same row.
    fn run(&self, from: Square, to: Square) -> &[(DVec3, T)] {
        let Some(band) = self.rows.band_of(from.row()) else { return &[] };
        let squares = &self.squares[band.clone()];
        let first = squares.partition_point(|&square| square < from);
        let count = squares[first..].iter().take_while(|&&square| square <= to).count();
        &self.entries[band][first..first + count]
    }
}

impl Square {
    fn of(pos: DVec3, side_bits: u32) -> Self {
        let BlockPos { x, z, .. } = BlockPos::of(pos);
        let [along, row] = [x, z].map(|blocks| u64::from(blocks.abs_diff(i32::MIN) >> side_bits));
        Self(row << 32 | along)
    }

    fn row(self) -> u64 {
        self.0 >> 32
    }

    /// The square that is as far along another row.
    fn in_row(self, row: u64) -> Self {
        Self(row << 32 | self.0 & u64::from(u32::MAX))
    }
}

impl RowIndex {
    fn new(sorted: &[Square]) -> Self {
        let (Some(first), Some(last)) = (sorted.first(), sorted.last()) else {
            return Self::default();
        };
        let rows_each = (last.row() - first.row()) / sorted.len() as u64 + 1;
        let band_bits = rows_each.next_power_of_two().trailing_zeros();
        let mut starts = Vec::new();
        for (index, square) in sorted.iter().enumerate() {
            let band = ((square.row() - first.row()) >> band_bits) as usize;
            starts.resize(band + 1, index);
        }
        starts.push(sorted.len());
        Self { first_row: first.row(), band_bits, starts }
    }

    /// The squares among which all of a row's are.
    fn band_of(&self, row: u64) -> Option<Range<usize>> {
        let band = (row.checked_sub(self.first_row)? >> self.band_bits) as usize;
        Some(*self.starts.get(band)?..*self.starts.get(band + 1)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn a_search_finds_what_looking_at_everything_would_in_the_order_of_the_squares() {
        let mut rng = rand_pcg::Pcg32::seed_from_u64(1);
        for (count, width, side) in
            [(0, 9.0, 16), (FEW, 30.0, 2), (FEW + 1, 30.0, 2), (400, 60.0, 16), (400, 5e4, 1)]
        {
            let mut place = || DVec3::from_array([(); 3].map(|()| rng.random_range(-width..width)));
            let mut things: Vec<_> = (0..count).map(|number| (place(), number)).collect();
            let grid = Grid::with_side(side, things.clone());
            let square = |blocks: f64| (blocks / f64::from(side)).floor() as i32;
            things.sort_by_key(|(pos, _)| (square(pos.z), square(pos.x)));
            for _ in 0..20 {
                let (centre, radius) = (place() * 1.2, width / 2.0);
                let near = things.iter().filter(|(pos, _)| pos.distance(centre) <= radius);
                let found = grid.within(centre, radius).map(|(_, number)| number);
                assert!(found.eq(near.map(|(_, number)| number)), "{count} in {width}");
            }
        }
    }
}
