//! The cells of one section that have been changed in play. The rest follow the world file.

use secondwind_protocol::{Block, Section};
use serde::Serialize;

/// The changed cells of one section.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Edits {
    /// One bit for each cell, set if it has been changed.
    changed: Vec<u64>,
    /// The block of each changed cell.
    blocks: Section,
}

impl Default for Edits {
    fn default() -> Self {
        Self { changed: vec![0; Section::VOLUME / 64], blocks: Section::filled(Block::Air) }
    }
}

impl Edits {
    /// Changes a cell, or with `None` gives it back to the map.
    pub fn set(&mut self, cell: usize, block: Option<Block>) {
        let bit = 1 << (cell % 64);
        match block {
            Some(block) => {
                self.changed[cell / 64] |= bit;
                self.blocks.set(cell, block);
            }
            None => self.changed[cell / 64] &= !bit,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.changed.iter().all(|&bits| bits == 0)
    }

    /// Every cell in order, with `None` for one that follows the map.
    pub fn cells(&self) -> impl Iterator<Item = Option<Block>> {
        let is_changed = |cell: usize| self.changed[cell / 64] >> (cell % 64) & 1 == 1;
        (0..Section::VOLUME).map(move |cell| is_changed(cell).then(|| self.blocks.get(cell)))
    }

    /// Makes these changes to a section of the map.
    pub fn apply(&self, section: &mut Section) {
        for (cell, block) in self.cells().enumerate() {
            if let Some(block) = block {
                section.set(cell, block);
            }
        }
    }
}
