//! The terrain from above, a square at a time.
//!
//! Generating and scanning columns is too slow for a tick to wait for. So the game only copies out
//! a tile's edits, as a [`Survey`], and any thread can work out the [`Tile`] from that.

use super::edits::Edits;
use super::landscape;
use super::terrain::Terrain;
use crate::config::{SectionPos, WorldConfig};
use secondwind_protocol::{Block, BlockPos, Column, ColumnPos, Section};
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The side of a tile, in blocks.
const SIDE: i32 = 64;
/// The side of a tile, in columns.
const COLUMNS: i32 = SIDE / 16;
/// A map looks through this many blocks with room to stand under them, or it would show no doors.
const THICKEST_ROOF: usize = 3;

/// A square of 64 × 64 blocks. Its first block is at 64 times these coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[expect(missing_docs, reason = "coordinates")]
pub struct TilePos {
    pub x: i32,
    pub z: i32,
}

/// The data that a tile is drawn from. Equal surveys give equal tiles.
#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    at: TilePos,
    edited: BTreeMap<SectionPos, Edits>,
    config: Arc<WorldConfig>,
}

/// The top of a tile, without gravestones and limbo floors. It is for drawing: serialise it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tile {
    #[serde(flatten)]
    at: TilePos,
    /// How many cells in a row, going by x and then z, have each top.
    runs: Vec<(usize, Top)>,
}

/// The block that is seen, its y, its depth if it is a liquid, and the roof over it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
struct Top(Block, i32, usize, Option<Block>);

const NOTHING: Top = Top(Block::Air, 0, 0, None);

impl TilePos {
    pub(crate) fn of(cell: BlockPos) -> Self {
        Self { x: cell.x.div_euclid(SIDE), z: cell.z.div_euclid(SIDE) }
    }

    fn columns(self) -> impl Iterator<Item = ColumnPos> {
        let (x, z) = (self.x * COLUMNS, self.z * COLUMNS);
        (0..COLUMNS * COLUMNS).map(move |n| ColumnPos { x: x + n % COLUMNS, z: z + n / COLUMNS })
    }
}

impl Terrain {
    /// The data needed to draw a tile, or `None` beyond the border. No column is loaded.
    pub fn survey(&self, at: TilePos) -> Option<Survey> {
        let border = self.border();
        let inside = (-border).div_euclid(SIDE)..=(border - 1).div_euclid(SIDE);
        if !(inside.contains(&at.x) && inside.contains(&at.z)) {
            return None;
        }
        let sections = at.columns().flat_map(|column| self.edited_in(column));
        let edited = sections.map(|(&place, edits)| (place, edits.clone())).collect();
        Some(Survey { at, edited, config: self.config().clone() })
    }
}

impl Survey {
    /// Looks down on every cell.
    pub fn tile(&self) -> Tile {
        let mut tops = vec![NOTHING; (SIDE * SIDE) as usize];
        let air = Section::filled(Block::Air);
        for at in self.at.columns() {
            let mut column = landscape::generate(&self.config, at);
            for (&(_, index), edits) in self.edited.range((at, 0)..(at, Column::SECTIONS)) {
                edits.apply(&mut column.sections[index]);
            }
            let highest = column.sections.iter().rposition(|section| *section != air).unwrap_or(0);
            let corner = at.zone().min.offset(0, highest as i32 * 16 + 15, 0);
            let sky = (0..256).map(|n| corner.offset(n % 16, 0, n / 16));
            for cell in sky.filter(|cell| cell.within_border(self.config.border.signed())) {
                let index = cell.z.rem_euclid(SIDE) * SIDE + cell.x.rem_euclid(SIDE);
                tops[index as usize] = top(&column, cell);
            }
        }
        let runs = tops.chunk_by(Top::eq).map(|run| (run.len(), run[0]));
        Tile { at: self.at, runs: runs.collect() }
    }
}

fn top(column: &Column, sky: BlockPos) -> Top {
    let block = |y| column.get(BlockPos { y, ..sky });
    let down_from = |y: i32| (0..=y).rev();
    let ground = |from| down_from(from).find(|&y| block(y) != Block::Air);
    let Some(highest) = ground(sky.y) else { return NOTHING };
    let ceiling = down_from(highest).take(THICKEST_ROOF + 1).find(|&y| block(y) == Block::Air);
    let floor = ceiling.and_then(|ceiling| ground(ceiling).filter(|floor| ceiling - floor >= 2));
    let y = floor.unwrap_or(highest);
    let depth = down_from(y).take_while(|&y| block(y).is_liquid()).count();
    Top(block(y), y, depth, floor.map(|_| block(highest)))
}
