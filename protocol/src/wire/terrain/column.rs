//! Columns of sections, and the terrain lane that carries them.

use super::Section;
use crate::wire::codec::{self, DecodeError};
use crate::wire::limits;
use crate::wire::value::{Block, BlockPos, ColumnPos, WORLD_HEIGHT};
use serde::{Deserialize, Serialize};

/// 16 × 16 blocks from the bottom of the world to the top.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    /// The sections, lowest first.
    pub sections: [Section; Column::SECTIONS],
}

/// A frame of the terrain lane. Columns and edits share it so that they stay in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TerrainUpdate {
    /// A whole column, from [`Column::compress`]. It replaces any earlier copy.
    Column(ColumnPos, Vec<u8>),
    /// New blocks in columns that the client has.
    Edits(Vec<(BlockPos, Block)>),
    /// The client will hear no more of this column, and should forget it.
    Unload(ColumnPos),
}

impl Column {
    /// How many sections a column has.
    pub const SECTIONS: usize = WORLD_HEIGHT as usize / 16;

    /// The block at `pos`, taking x and z within the column. Air above and below the world.
    #[inline]
    pub fn get(&self, pos: BlockPos) -> Block {
        let section = self.sections.get((pos.y >> 4) as usize);
        section.map_or(Block::Air, |section| section.get(Section::cell(pos)))
    }

    /// What [`Blocks::pillar`](crate::Blocks::pillar) gives for a cell of this column.
    #[doc(hidden)]
    #[inline]
    pub fn pillar(&self, feet: BlockPos) -> [Block; 3] {
        [self.get(feet.offset(0, -1, 0)), self.get(feet), self.get(feet.offset(0, 1, 0))]
    }

    /// Changes the block at `pos`, taking x and z within the column, if y is in the world.
    pub fn set(&mut self, pos: BlockPos, block: Block) {
        if let Some(section) = self.sections.get_mut((pos.y >> 4) as usize) {
            section.set(Section::cell(pos), block);
        }
    }

    /// The column's bytes as one LZ4 block.
    pub fn compress(&self) -> Vec<u8> {
        lz4_flex::compress(&codec::encode(self))
    }

    /// The reverse of [`Self::compress`].
    pub fn decompress(bytes: &[u8]) -> Result<Self, DecodeError> {
        // No byte of LZ4 stands for more than 255. Clearing a whole frame's room for each column
        // would take as long as decoding it.
        let mut plain = vec![0; bytes.len().saturating_mul(255).min(limits::SERVER_FRAME_BYTES)];
        let len = lz4_flex::decompress_into(bytes, &mut plain).map_err(DecodeError::malformed)?;
        let column = codec::decode(&plain[..len])?;
        column.ok_or_else(|| DecodeError::malformed("a new block has no stand-in"))
    }
}
