//! The columns that a client has been sent.

use secondwind_protocol::codec::DecodeError;
use secondwind_protocol::{
    Block, BlockPos, Blocks, Column, ColumnPos, DVec3, StableMap, TerrainUpdate, Version,
};

/// The terrain near the player. As [`Blocks`], what has not been sent is bedrock, so that neither
/// prediction nor a path goes where nothing is known.
#[derive(Debug, Default)]
pub struct Terrain {
    pub(crate) columns: StableMap<ColumnPos, Box<Column>>,
    pub(crate) border: i32,
}

impl Terrain {
    /// The block at `pos`, if it is in the world and its column has been sent.
    pub fn get(&self, pos: BlockPos) -> Option<Block> {
        let column = self.columns.get(&pos.column()).filter(|_| pos.in_bounds(self.border))?;
        Some(column.get(pos))
    }

    /// Whether the column of `pos` is here, and those of its neighbours that are in the world.
    pub fn surrounds(&self, pos: DVec3) -> bool {
        let steps = [-16, 0, 16];
        let mut cells =
            steps.iter().flat_map(|&x| steps.map(|z| BlockPos::of(pos).offset(x, 0, z)));
        cells.all(|cell| {
            !cell.within_border(self.border) || self.columns.contains_key(&cell.column())
        })
    }

    pub(crate) fn apply(&mut self, update: TerrainUpdate) -> Result<(), DecodeError> {
        match update {
            TerrainUpdate::Column(at, bytes) => {
                self.columns.insert(at, Box::new(Column::decompress_for(Version::LATEST, &bytes)?));
            }
            TerrainUpdate::Edits(edits) => {
                for (pos, block) in edits {
                    if let Some(column) = self.columns.get_mut(&pos.column()) {
                        column.set(pos, block);
                    }
                }
            }
            TerrainUpdate::Unload(at) => {
                self.columns.swap_remove(&at);
            }
            _ => {}
        }
        Ok(())
    }
}

impl Blocks for Terrain {
    fn block(&self, pos: BlockPos) -> Block {
        let column = self.columns.get(&pos.column()).filter(|_| pos.within_border(self.border));
        column.map_or(Block::Bedrock, |column| column.get(pos))
    }
}
