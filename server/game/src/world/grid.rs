//! Finds what is near a point without looking at everything.

use glam::DVec3;
use secondwind_protocol::BlockPos;
use std::ops::Range;

/// The side of a square, unless another is asked for.
const USUAL_SIDE: u32 = 16;
/// With no more things than this, looking at them all is quicker than finding their squares.
const FEW: usize = 24;

/// Things at positions, grouped by the square that they are in. It is built afresh each tick, and is
/// quickest for searches whose radius is about a square's side.
///
/// It has about two squares for each thing, and wraps round at its edges. So things that are far
/// apart may share a square, and the grid's size does not depend on where they are.
#[derive(Clone, Debug)]
pub struct Grid<T> {
    /// The side of a square is two to this power.
    side_bits: u32,
    /// How many squares there are along each axis: a power of two.
    across: usize,
    /// Where each square's entries begin, row by row, and then where the last ones end. It is empty
    /// if there are only a few things.
    starts: Vec<u32>,
    entries: Vec<(DVec3, T)>,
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
        let entries = things.into_iter().collect();
        let mut grid =
            Self { side_bits: side.trailing_zeros(), across: 1, starts: Vec::new(), entries };
        if grid.count() > FEW {
            grid.sort_into_squares();
        }
        grid
    }

    /// The same things, in squares of another size.
    pub fn with_other_side(self, side: u32) -> Self {
        Self::with_side(side, self.entries)
    }

    /// A counting sort, so the things of one square stay in the order in which they came.
    fn sort_into_squares(&mut self) {
        self.across = (2 * self.count()).isqrt().next_power_of_two();
        let square = |&(pos, _): &(DVec3, T)| {
            let BlockPos { x, z, .. } = BlockPos::of(pos);
            self.square_of(z) * self.across + self.square_of(x)
        };
        let squares: Vec<usize> = self.entries.iter().map(square).collect();
        self.starts = vec![0; self.across * self.across + 1];
        squares.iter().for_each(|&square| self.starts[square] += 1);
        let mut end = 0;
        for count in &mut self.starts {
            end += *count;
            *count = end;
        }
        for (entry, square) in self.entries.clone().into_iter().zip(squares).rev() {
            self.starts[square] -= 1;
            self.entries[self.starts[square] as usize] = entry;
        }
    }
}

impl<T> Grid<T> {
    /// How many things it holds.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// How many things share a square with the average one. It is 0 if there are only a few.
    pub fn crowding(&self) -> usize {
        let counts = self.starts.windows(2).map(|square| (square[1] - square[0]) as usize);
        counts.map(|count| count * count).sum::<usize>() / self.count().max(1)
    }

    /// Everything at most `radius` from `centre`, with the square of its distance, in the grid's
    /// order.
    pub fn within(&self, centre: DVec3, radius: f64) -> impl Iterator<Item = (f64, &T)> {
        let near = self.runs_around(centre, radius).flatten();
        near.map(move |(pos, thing)| (pos.distance_squared(centre), thing))
            .filter(move |&(squared, _)| squared <= radius * radius)
    }

    /// The things in all the squares that a search touches. Some are further away than `radius`.
    #[inline]
    pub fn runs_around(&self, centre: DVec3, radius: f64) -> impl Iterator<Item = &[(DVec3, T)]> {
        let has_few = self.starts.is_empty();
        let (mut along, mut rows) = (0..1, 0..1);
        if !has_few {
            let (low, high) = (BlockPos::of(centre - radius), BlockPos::of(centre + radius));
            (along, rows) = (self.span(low.x, high.x), self.span(low.z, high.z));
        }
        // A row that wraps round is two runs.
        let wraps = usize::from(along.end > self.across);
        (rows.start << wraps..rows.end << wraps).map(move |run| {
            if has_few {
                return &self.entries[..];
            }
            let row = &self.starts[(run >> wraps & (self.across - 1)) * self.across..];
            let (from, to) = match run & wraps {
                0 => (along.start, along.end.min(self.across)),
                _ => (0, along.end - self.across),
            };
            &self.entries[row[from] as usize..row[to] as usize]
        })
    }

    /// Which square along an axis holds this coordinate.
    fn square_of(&self, blocks: i32) -> usize {
        (blocks >> self.side_bits) as usize & (self.across - 1)
    }

    /// The squares along an axis from one coordinate to another, each once. The end is not wrapped.
    fn span(&self, low: i32, high: i32) -> Range<usize> {
        let further = (high >> self.side_bits).abs_diff(low >> self.side_bits) as usize;
        let first = self.square_of(low);
        first..first + further.min(self.across - 1) + 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn a_search_finds_what_looking_at_everything_would() {
        let mut rng = rand_pcg::Pcg32::seed_from_u64(1);
        for (count, width, side) in [
            (0, 9.0, 16),
            (FEW, 30.0, 2),
            (FEW + 1, 30.0, 2),
            (400, 60.0, 16),
            (400, 9.0, 1),
            (400, 5e4, 1),
        ] {
            let mut place = || DVec3::from_array([(); 3].map(|()| rng.random_range(-width..width)));
            let things: Vec<_> = (0..count).map(|number| (place(), number)).collect();
            let grid = Grid::with_side(side, things.clone());
            for share in 1..40 {
                let (centre, radius) = (place() * 1.2, width / f64::from(share));
                let near = things.iter().filter(|(pos, _)| pos.distance(centre) <= radius);
                let mut found: Vec<_> = grid.within(centre, radius).map(|(_, it)| it).collect();
                found.sort();
                assert_eq!(found, Vec::from_iter(near.map(|(_, it)| it)), "{count} in {width}");
            }
        }
    }
}
