//! Path finding for anything that moves by [`movement::step`]: NPCs and bots share it.

use super::movement::{self, Input};
use crate::wire::{Block, BlockPos, Blocks, Column, Zone};
use glam::DVec3;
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
/// Cells share a bucket if their x and z differ by multiples of this.
const BUCKETS_ACROSS: usize = 32;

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
#[derive(Clone, Debug)]
pub struct Search {
    toward: DVec3,
    seen: Seen,
    /// The cells still to look at.
    open: BinaryHeap<Open>,
    /// The estimate and the index of the cell nearest to `toward`.
    best: (u32, usize),
    complete: bool,
    searched: usize,
}

/// The cells that a search has found a way to, with the start at index 0.
///
/// A search asks after eight neighbours for each cell. They lie side by side, so their own
/// coordinates spread them over the buckets, and nothing is hashed.
#[derive(Clone, Debug)]
struct Seen {
    nodes: Vec<Node>,
    /// The index of the latest node of each bucket, or else 0.
    buckets: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    cell: BlockPos,
    /// The cheapest known cost, and the index of the node that it is reached from.
    cost: u32,
    from: u32,
    /// The index of the node before it in its bucket, or else 0.
    earlier: u32,
}

impl Seen {
    fn new(start: BlockPos) -> Self {
        let mut nodes = Vec::with_capacity(USUAL_CELLS);
        nodes.push(Node { cell: start, cost: 0, from: 0, earlier: 0 });
        Self { nodes, buckets: vec![0; BUCKETS_ACROSS * BUCKETS_ACROSS] }
    }

    /// Notes a way to `cell`. Returns the cell's index, unless a way as cheap is known.
    #[inline]
    fn reach(&mut self, cell: BlockPos, cost: u32, from: usize) -> Option<usize> {
        let [along, row] = [cell.x, cell.z].map(|blocks| blocks as usize % BUCKETS_ACROSS);
        let latest = &mut self.buckets[row * BUCKETS_ACROSS + along];
        let mut index = *latest as usize;
        while index != 0 && self.nodes[index].cell != cell {
            index = self.nodes[index].earlier as usize;
        }
        let node = &mut self.nodes[index];
        if node.cell == cell {
            return (cost < node.cost).then(|| {
                (node.cost, node.from) = (cost, from as u32);
                index
            });
        }
        let earlier = std::mem::replace(latest, self.nodes.len() as u32);
        self.nodes.push(Node { cell, cost, from: from as u32, earlier });
        Some(self.nodes.len() - 1)
    }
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
        let seen = Seen::new(BlockPos::of(from));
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
            let Node { cell, cost: cheapest, .. } = self.seen.nodes[index];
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
                if let Some(at) = self.seen.reach(next, cost, index) {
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
        while index != 0 {
            let Node { cell, from, .. } = self.seen.nodes[index];
            ahead.push(cell);
            index = from as usize;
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
    let around = Zone { min: cell.offset(-1, 0, -1), max: cell.offset(1, 0, 1) };
    let in_column = |column: &Column| list_moves(&|cell| column.get(cell), cell, &mut visit);
    if blocks.read_column(around, in_column).is_none() {
        list_moves(blocks, cell, visit);
    }
}

fn list_moves(blocks: &impl Blocks, cell: BlockPos, mut visit: impl FnMut(BlockPos, u32)) {
    let sides = [(1, 0), (0, 1), (-1, 0), (0, -1)];
    let mut level = [false; 4];
    for (side, (x, z)) in sides.into_iter().enumerate() {
        let next = cell.offset(x, 0, z);
        let pillar = pillar_at(blocks, next);
        if let Some(extra) = cost_of_standing(pillar) {
            level[side] = true;
            visit(next, STRAIGHT + extra);
        } else if fits(pillar) {
            let below = (1..=MAX_DROP).map(|drop| next.offset(0, -drop, 0));
            let mut fall = below.take_while(|&at| is_open(blocks.block(at)));
            let landing = fall.find_map(|at| Some((at, cost_of_standing(pillar_at(blocks, at))?)));
            if let Some((at, extra)) = landing {
                visit(at, STRAIGHT + next.y.abs_diff(at.y) + extra);
            }
        } else if let Some(extra) = cost_of_standing(pillar_at(blocks, next.offset(0, 1, 0)))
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
            && let Some(extra) = cost_of_standing(pillar_at(blocks, next))
        {
            visit(next, DIAGONAL + extra);
        }
    }
    let above = cell.offset(0, 1, 0);
    if blocks.block(above) == Block::Water && fits(pillar_at(blocks, above)) {
        visit(above, STRAIGHT);
    }
}

/// The blocks under, at and over `feet`.
#[inline(always)]
fn pillar_at(blocks: &impl Blocks, feet: BlockPos) -> [Block; 3] {
    let [under, over] = [-1, 1].map(|rise| BlockPos { y: feet.y.saturating_add(rise), ..feet });
    let in_column = |column: &Column| [column.get(under), column.get(feet), column.get(over)];
    let found = blocks.read_column(Zone { min: under, max: over }, in_column);
    found.unwrap_or_else(|| [blocks.block(under), blocks.block(feet), blocks.block(over)])
}

/// The extra cost of a move that ends in this [pillar](pillar_at), if a body can stay there.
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
