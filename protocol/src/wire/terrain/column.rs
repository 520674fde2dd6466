//! Columns of sections, and the terrain lane that carries them.

use super::Section;
use crate::wire::codec::{self, DecodeError};
use crate::wire::limits;
use crate::wire::value::{Block, BlockPos, ColumnPos, WORLD_HEIGHT, Zone};
use serde::{Deserialize, Serialize};

/// Few columns take more bytes than this before they are compressed.
const USUAL_BYTES: usize = 8192;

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
    #[inline(always)]
    pub fn get(&self, pos: BlockPos) -> Block {
        let section = self.sections.get((pos.y >> 4) as usize);
        section.map_or(Block::Air, |section| section.get(Section::cell(pos)))
    }

    /// Whether any block of a zone in this column passes `test`. The palettes often settle it.
    #[inline]
    pub(super) fn has_any(&self, zone: Zone, test: impl Fn(Block) -> bool) -> bool {
        let may_hold_one = |index: i32| {
            let section = self.sections.get(index as usize);
            section.map_or(&[Block::Air][..], Section::palette).iter().any(|&block| test(block))
        };
        (zone.min.y >> 4..(zone.max.y >> 4) + 1).any(may_hold_one)
            && zone.cells().any(|cell| test(self.get(cell)))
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
        let unpack = |room| lz4_flex::decompress(bytes, room);
        // Clearing a whole frame's room for each column would take longer than decoding it.
        let plain = unpack(USUAL_BYTES).or_else(|_| unpack(limits::SERVER_FRAME_BYTES));
        let plain = plain.map_err(|why| DecodeError::in_field("Column.lz4", 0, why))?;
        let no_stand_in = || DecodeError::in_field("Column.sections", 0, "a block has no stand-in");
        codec::decode(&plain)?.ok_or_else(no_stand_in)
    }
}
