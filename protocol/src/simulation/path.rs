//! Path finding for anything that moves by [`movement::step`]: NPCs and bots share it.

use super::movement::{self, Input};
use crate::StableMap;
use crate::wire::{Block, BlockPos, Blocks};
use glam::DVec3;
use indexmap::map::Entry;
use std::collections::BinaryHeap;

// Costs are in ticks at walking speed.
const STRAIGHT: u32 = 5;
const DIAGONAL: u32 = 7;
const CLIMB: u32 = 4;
const SWIM: u32 = 10;
/// The longest drop that a path takes. A longer one hurts.
const MAX_DROP: i32 = 3;
/// A follower that has not reached its next cell in this many ticks is stuck, even at a crawl.
const STUCK_TICKS: u32 = 50;
/// A search begins with room for this many cells, which is enough for most.
const USUAL_CELLS: usize = 200;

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
    /// The cells still to look at.
    open: BinaryHeap<Open>,
    /// The estimate and the index of the cell nearest to `toward`.
    best: (u32, usize),
    complete: bool,
    searched: usize,
}

/// A cell that is still to be looked at, as one number because a search compares so many. The
/// greatest has the lowest estimate of the whole cost, and then the highest cost so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Open(u128);

impl Open {
    fn new(estimate: u32, cost: u32, index: usize) -> Self {
        Self(u128::from(u32::MAX - estimate) << 96 | u128::from(cost) << 64 | index as u128)
    }

    fn cost(self) -> u32 {
        (self.0 >> 64) as u32
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Search {
    /// A search from `from` that heads for `toward`.
    pub fn new(from: DVec3, toward: DVec3) -> Self {
        let mut seen = StableMap::with_capacity_and_hasher(USUAL_CELLS, Default::default());
        seen.insert(BlockPos::of(from), (0, 0));
        let mut open = BinaryHeap::with_capacity(USUAL_CELLS);
        open.push(Open::new(0, 0, 0));
        Self { toward, seen, open, best: (u32::MAX, 0), complete: false, searched: 0 }
    }

    /// Looks at up to `budget` more cells for one that `arrived` accepts. Returns how many it
    /// looked at.
    pub fn advance(
        &mut self,
        blocks: &impl Blocks,
        budget: usize,
        arrived: impl Fn(BlockPos) -> bool,
    ) -> usize {
        let toward = self.toward;
        let estimate = |cell: BlockPos| (cell.feet().distance(toward) * f64::from(STRAIGHT)) as u32;
        let mut spent = 0;
        while let Some(entry) = self.open.pop() {
            let (cost, index) = (entry.cost(), entry.index());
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
            for_each_move(blocks, cell, |next, extra| {
                let cost = cost + extra;
                let known = self.seen.entry(next);
                if !matches!(&known, Entry::Occupied(known) if known.get().0 <= cost) {
                    let at = known.insert_entry((cost, index)).index();
                    self.open.push(Open::new(estimate(next).saturating_add(cost), cost, at));
                }
            });
        }
        self.searched += spent;
        spent
    }

    /// Whether the search has arrived, or has looked at every cell that can be walked to.
    pub fn is_over(&self) -> bool {
        self.open.is_empty()
    }

    /// How many cells the search has looked at in all.
    pub fn searched(&self) -> usize {
        self.searched
    }

    /// The path to the accepted cell, or else to the cell found nearest to `toward`.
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

    /// Whether the path ends at a cell that the search accepted.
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

/// Calls `visit` with each cell that is one move from `cell`, and the cost of that move.
fn for_each_move(blocks: &impl Blocks, cell: BlockPos, mut visit: impl FnMut(BlockPos, u32)) {
    let sides = [(1, 0), (0, 1), (-1, 0), (0, -1)];
    let mut level = [false; 4];
    for (side, (x, z)) in sides.into_iter().enumerate() {
        let next = cell.offset(x, 0, z);
        let pillar = blocks.pillar(next);
        if let Some(extra) = cost_of_standing(pillar) {
            level[side] = true;
            visit(next, STRAIGHT + extra);
        } else if fits(pillar) {
            let below = (1..=MAX_DROP).map(|drop| next.offset(0, -drop, 0));
            let mut fall = below.take_while(|&at| is_open(blocks.block(at)));
            let landing = fall.find_map(|at| Some((at, cost_of_standing(blocks.pillar(at))?)));
            if let Some((at, extra)) = landing {
                visit(at, STRAIGHT + next.y.abs_diff(at.y) + extra);
            }
        } else if let Some(extra) = cost_of_standing(blocks.pillar(next.offset(0, 1, 0)))
            && is_open(blocks.block(cell.offset(0, 2, 0)))
        {
            visit(next.offset(0, 1, 0), STRAIGHT + CLIMB + extra);
        }
    }
    // A diagonal needs level ground on both sides, so that it cuts no corner.
    for (a, b) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
        let next = cell.offset(sides[a].0 + sides[b].0, 0, sides[a].1 + sides[b].1);
        if level[a]
            && level[b]
            && let Some(extra) = cost_of_standing(blocks.pillar(next))
        {
            visit(next, DIAGONAL + extra);
        }
    }
    let above = cell.offset(0, 1, 0);
    if blocks.block(above) == Block::Water && fits(blocks.pillar(above)) {
        visit(above, STRAIGHT);
    }
}

/// The extra cost of a move that ends in this [pillar](Blocks::pillar), if a body can stay there.
fn cost_of_standing(pillar @ [under, feet, _]: [Block; 3]) -> Option<u32> {
    if feet == Block::Water {
        fits(pillar).then_some(SWIM)
    } else {
        (fits(pillar) && under.is_solid()).then_some(0)
    }
}

fn fits([_, feet, head]: [Block; 3]) -> bool {
    is_open(feet) && is_open(head)
}

fn is_open(block: Block) -> bool {
    !block.is_solid() && block != Block::Lava
}
