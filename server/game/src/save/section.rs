//! Edited sections of terrain as rows.

use super::rows::{RestoreError, RowKind, Save};
use super::v1;
use crate::config::SectionPos;
use secondwind_protocol::{Block, Column, ColumnPos, Section};

/// No world has a section as far out as this.
const FARTHEST: u32 = 100_000;

/// What a section's row says of each cell.
pub(crate) struct SavedSection {
    /// `None` leaves a cell as the map has it.
    pub cells: Vec<Option<Block>>,
    /// Whether it also has the cells that nobody changed.
    pub is_whole: bool,
}

impl Save {
    /// Writes a section's edits in cell order, or deletes its row if it has none.
    pub(crate) fn put_section(&mut self, place: SectionPos, cells: Option<Vec<Option<Block>>>) {
        let (ColumnPos { x, z }, y) = place;
        let row = cells.map(|cells| {
            let runs = cells.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u16));
            v1::Section::Edits { edits: runs.collect() }
        });
        self.put(RowKind::Section, format!("{x},{y},{z}"), row.as_ref());
    }

    pub(crate) fn sections(
        &self,
    ) -> impl Iterator<Item = Result<(SectionPos, SavedSection), RestoreError>> {
        self.read::<v1::Section>(RowKind::Section).map(|row| {
            let (key, row) = row?;
            let damaged = |why| RestoreError::damaged(RowKind::Section, key, why);
            Ok((parse_key(key).map_err(damaged)?, from_row(row).map_err(damaged)?))
        })
    }
}

fn parse_key(key: &str) -> Result<SectionPos, &'static str> {
    let numbers: Result<Vec<i32>, _> = key.split(',').map(str::parse).collect();
    let Ok(&[x, y, z]) = numbers.as_deref() else { return Err("the key is not x,y,z") };
    if x.unsigned_abs().max(z.unsigned_abs()) > FARTHEST {
        return Err("x or z is out of range");
    }
    let index = usize::try_from(y).ok().filter(|&index| index < Column::SECTIONS);
    Ok((ColumnPos { x, z }, index.ok_or("y is out of range")?))
}

fn from_row(row: v1::Section) -> Result<SavedSection, &'static str> {
    let (runs, is_whole) = match row {
        v1::Section::Edits { edits } => (edits, false),
        v1::Section::Whole(runs) => {
            (runs.into_iter().map(|(block, length)| (Some(block), length)).collect(), true)
        }
    };
    let cells = runs.into_iter().flat_map(|(block, length)| {
        // A gravestone in the ground itself belongs to no down, so it is a leftover.
        let block = if block == Some(Block::Gravestone) { Some(Block::Air) } else { block };
        std::iter::repeat_n(block, length.into())
    });
    let cells: Vec<_> = cells.take(Section::VOLUME + 1).collect();
    if cells.len() != Section::VOLUME {
        return Err("it is not 4096 blocks");
    }
    Ok(SavedSection { cells, is_whole })
}
