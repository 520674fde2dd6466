//! Path finding for anything that moves by [`movement::step`]: NPCs and bots share it.

use super::movement::{self, Input};
use crate::StableMap;
use crate::wire::{Block, BlockPos, Blocks};
use glam::DVec3;
use std::{cmp::Reverse, collections::BinaryHeap};

// Costs are in ticks at walking speed.
const STRAIGHT: u32 = 5;
const DIAGONAL: u32 = 7;
const CLIMB: u32 = 4;
const SWIM: u32 = 10;
/// The longest drop that a path takes. A longer one hurts.
const MAX_DROP: i32 = 3;
/// A follower that has not reached its next cell in this many ticks is stuck, even at a crawl.
const STUCK_TICKS: u32 = 50;

/// Cells to walk through, and how far along them the walker is.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// The cells still to visit, last first.
    ahead: Vec<BlockPos>,
    waited: u32,
    complete: bool,
    searched: usize,
}

/// A search for a path that can be spread over several ticks.
#[doc(hidden)]
#[derive(Debug)]
pub struct Search {
    toward: DVec3,
    /// Each cell's cheapest known cost, and the index of the cell it is reached from.
    seen: StableMap<BlockPos, (u32, usize)>,
    /// The estimated whole cost, the cost so far and the index of each cell still to look at.
    open: BinaryHeap<(Reverse<u32>, u32, usize)>,
    /// The estimate and the index of the cell nearest to `toward`.
    best: (u32, usize),
    complete: bool,
    searched: usize,
}

impl Search {
    /// A search from `from` that heads for `toward`.
    pub fn new(from: DVec3, toward: DVec3) -> Self {
        let seen = [(BlockPos::of(from), (0, 0))].into_iter().collect();
        let open = BinaryHeap::from([(Reverse(0), 0, 0)]);
        Self { toward, seen, open, best: (u32::MAX, 0), complete: false, searched: 0 }
    }

    /// Looks at up to `budget` more cells for one that `arrived` accepts. Returns how many it did.
    pub fn advance(
        &mut self,
        blocks: &impl Blocks,
        budget: usize,
        arrived: impl Fn(BlockPos) -> bool,
    ) -> usize {
        let toward = self.toward;
        let estimate = |cell: BlockPos| (cell.feet().distance(toward) * f64::from(STRAIGHT)) as u32;
        let mut spent = 0;
        while let Some(entry @ (_, cost, index)) = self.open.pop() {
            let Some((&cell, &(cheapest, _))) = self.seen.get_index(index) else { continue };
            if cost > cheapest {
                continue;
            }
            if arrived(cell) {
                self.complete = true;
                self.best = (0, index);
                self.open.clear();
                break;
            }
            self.best = self.best.min((estimate(cell), index));
            if spent == budget {
                self.open.push(entry);
                break;
            }
            spent += 1;
            for (next, extra) in moves(blocks, cell) {
                let cost = cost + extra;
                if self.seen.get(&next).is_none_or(|&(known, _)| cost < known) {
                    let (at, _) = self.seen.insert_full(next, (cost, index));
                    self.open.push((Reverse(estimate(next).saturating_add(cost)), cost, at));
                }
            }
        }
        self.searched += spent;
        spent
    }

    /// Whether it has arrived, or has looked at every cell that can be walked to.
    pub fn is_over(&self) -> bool {
        self.open.is_empty()
    }

    /// How many cells it has looked at in all.
    pub fn searched(&self) -> usize {
        self.searched
    }

    /// The path to where it arrived, or else to the cell found nearest to where it is heading.
    pub fn path(&self) -> Path {
        let mut ahead = Vec::new();
        let mut index = self.best.1;
        // Index 0 is the start, which is not a cell to visit.
        while index != 0
            && let Some((&cell, &(_, previous))) = self.seen.get_index(index)
        {
            ahead.push(cell);
            index = previous;
        }
        Path { ahead, waited: 0, complete: self.complete, searched: self.searched }
    }
}

impl Path {
    /// Searches from `from` for a cell that `arrived` accepts, heading for `toward`.
    ///
    /// It looks at no more than `budget` cells. If that is too few, or there is no way, the path
    /// leads to the cell found nearest to `toward` and is not [complete](Self::is_complete).
    pub fn find(
        blocks: &impl Blocks,
        from: DVec3,
        toward: DVec3,
        budget: usize,
        arrived: impl Fn(BlockPos) -> bool,
    ) -> Path {
        let mut search = Search::new(from, toward);
        search.advance(blocks, budget, arrived);
        search.path()
    }

    /// Whether it ends at a cell that the search accepted.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// How much of the budget the search used.
    pub fn searched(&self) -> usize {
        self.searched
    }

    /// The cells still to visit, in order.
    pub fn remaining(&self) -> impl DoubleEndedIterator<Item = BlockPos> + ExactSizeIterator {
        self.ahead.iter().rev().copied()
    }

    /// This tick's input for a body at `pos`. `None` once the path is used up, or the body has
    /// strayed from it or is stuck: search again if it has further to go.
    pub fn steer(&mut self, blocks: &impl Blocks, pos: DVec3) -> Option<Input> {
        loop {
            let to_next = self.ahead.last()?.feet() - pos;
            let level = to_next.with_y(0.0).length();
            if level < 0.2 && to_next.y.abs() < 1.0 {
                self.ahead.pop();
                self.waited = 0;
                continue;
            }
            self.waited += 1;
            if level > 3.0 || self.waited > STUCK_TICKS {
                self.ahead.clear();
                return None;
            }
            let mut input = Input::toward(to_next);
            if level < 0.2 {
                (input.x, input.z) = (0, 0);
            }
            input.jump = to_next.y > 0.1 || (to_next.y > -1.0 && movement::swimming(blocks, pos));
            return Some(input);
        }
    }
}

/// The cells one move from `cell`, with what each move costs.
fn moves(blocks: &impl Blocks, cell: BlockPos) -> impl Iterator<Item = (BlockPos, u32)> {
    let open = |cell| {
        let block = blocks.block(cell);
        !block.is_solid() && block != Block::Lava
    };
    let fits = |cell: BlockPos| open(cell) && open(cell.offset(0, 1, 0));
    let water = |cell| blocks.block(cell) == Block::Water;
    let supported = |cell: BlockPos| blocks.block(cell.offset(0, -1, 0)).is_solid() || water(cell);
    let with_cost = |cell, cost| (cell, if water(cell) { cost + SWIM } else { cost });

    let sides = [(1, 0), (0, 1), (-1, 0), (0, -1)];
    let mut found = [None; 9];
    let mut level = [false; 4];
    for (side, (x, z)) in sides.into_iter().enumerate() {
        let next = cell.offset(x, 0, z);
        let up = cell.offset(x, 1, z);
        found[side] = if fits(next) {
            let mut below =
                (0..=MAX_DROP).map(|drop| next.offset(0, -drop, 0)).take_while(|&at| open(at));
            let landing = below.find(|&at| supported(at));
            level[side] = landing == Some(next);
            landing.map(|at| with_cost(at, STRAIGHT + next.y.abs_diff(at.y)))
        } else {
            (fits(up) && supported(up) && open(cell.offset(0, 2, 0)))
                .then(|| with_cost(up, STRAIGHT + CLIMB))
        };
    }
    // A diagonal needs level ground on both sides, so that it cuts no corner.
    for (a, b) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
        let next = cell.offset(sides[a].0 + sides[b].0, 0, sides[a].1 + sides[b].1);
        found[4 + a] = (level[a] && level[b] && fits(next) && supported(next))
            .then(|| with_cost(next, DIAGONAL));
    }
    let above = cell.offset(0, 1, 0);
    found[8] = (water(above) && fits(above)).then_some((above, STRAIGHT));
    found.into_iter().flatten()
}
