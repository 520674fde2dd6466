//! A cube of 16³ blocks, stored as a palette and packed indices.

use crate::wire::value::{Block, BlockPos};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

/// The palette is stored inline, so reading a block follows at most one pointer.
type Palette = SmallVec<[Block; 16]>;

/// 16 × 16 × 16 blocks.
///
/// Most sections are all air or all stone, and hold one palette entry and no indices. The others
/// hold an index per cell of 1, 2, 4 or 8 bits, the fewest that cover the palette, so an index
/// never straddles a byte. Cells go by x, then z, then y, lowest bits first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Section {
    palette: Palette,
    indices: Vec<u8>,
}

impl Section {
    /// How many blocks a section holds.
    pub const VOLUME: usize = 16 * 16 * 16;

    /// A section of one block throughout.
    pub fn filled(block: Block) -> Self {
        Self { palette: smallvec![block], indices: Vec::new() }
    }

    /// Packs blocks that are given in cell order.
    pub fn pack(blocks: &[Block; Self::VOLUME]) -> Self {
        let mut palette = Palette::new();
        let mut runs = Vec::new();
        for run in blocks.chunk_by(Block::eq) {
            let index = palette.iter().position(|&known| known == run[0]).unwrap_or_else(|| {
                palette.push(run[0]);
                palette.len() - 1
            });
            runs.push((index, run.len()));
        }
        let mut section = Self { indices: vec![0; index_bytes(palette.len())], palette };
        let (bits, mut cell) = (section.bits(), 0);
        for (index, length) in runs {
            for at in (cell..cell + length).filter(|_| index != 0).map(|cell| cell * bits) {
                section.indices[at / 8] |= (index << (at % 8)) as u8;
            }
            cell += length;
        }
        section
    }

    /// The cell that `pos` has in whichever section holds it.
    #[inline]
    pub fn cell(pos: BlockPos) -> usize {
        ((pos.y & 15) << 8 | (pos.z & 15) << 4 | pos.x & 15) as usize
    }

    /// The block in `cell`, which is less than [`Self::VOLUME`].
    #[inline(always)]
    pub fn get(&self, cell: usize) -> Block {
        self.palette[self.index(cell)]
    }

    /// Every block that the section holds, and perhaps some that it held once.
    #[inline]
    pub(super) fn palette(&self) -> &[Block] {
        &self.palette
    }

    /// Puts `block` in `cell`, which is less than [`Self::VOLUME`].
    pub fn set(&mut self, cell: usize, block: Block) {
        let index = self.palette.iter().position(|&known| known == block);
        let index = index.unwrap_or_else(|| self.add(block));
        self.set_index(cell, index);
    }

    /// Adds a palette entry, widening the indices if they are too narrow for it.
    fn add(&mut self, block: Block) -> usize {
        let before = self.clone();
        self.palette.push(block);
        let bytes = index_bytes(self.palette.len());
        if bytes != self.indices.len() {
            self.indices = vec![0; bytes];
            if before.bits() > 0 {
                for cell in 0..Self::VOLUME {
                    self.set_index(cell, before.index(cell));
                }
            }
        }
        self.palette.len() - 1
    }

    fn bits(&self) -> usize {
        self.indices.len() / (Self::VOLUME / 8)
    }

    #[inline(always)]
    fn index(&self, cell: usize) -> usize {
        if self.indices.is_empty() {
            return 0;
        }
        let bits = self.bits();
        let at = cell * self.bits();
        self.indices
            .get(at / 8)
            .map_or(0, |&byte| usize::from(byte) >> (at % 8) & ((1 << bits) - 1))
    }

    fn set_index(&mut self, cell: usize, index: usize) {
        let change = self.index(cell) ^ index;
        let at = cell * self.bits();
        if let Some(byte) = self.indices.get_mut(at / 8) {
            *byte ^= (change << (at % 8)) as u8;
        }
    }
}

fn index_bytes(palette_len: usize) -> usize {
    let bits = match palette_len {
        0..=1 => 0,
        2 => 1,
        3..=4 => 2,
        5..=16 => 4,
        _ => 8,
    };
    bits * Section::VOLUME / 8
}

/// A section as it is decoded, before its indices are checked against its palette.
#[derive(Deserialize)]
struct Unchecked {
    palette: Palette,
    indices: Vec<u8>,
}

impl TryFrom<Unchecked> for Section {
    type Error = &'static str;

    fn try_from(Unchecked { palette, indices }: Unchecked) -> Result<Self, Self::Error> {
        if !(1..=128).contains(&palette.len()) || indices.len() != index_bytes(palette.len()) {
            return Err("a section's indices are the wrong size for its palette");
        }
        let section = Self { palette, indices };
        let (bits, known) = (section.bits(), section.palette.len());
        let is_beyond = |byte: u8| {
            (0..8).step_by(bits).any(|at| usize::from(byte) >> at & ((1 << bits) - 1) >= known)
        };
        let mut runs = section.indices.chunk_by(u8::eq);
        if known != 1 << bits && runs.any(|run| is_beyond(run[0])) {
            return Err("a section has an index beyond its palette");
        }
        Ok(section)
    }
}
