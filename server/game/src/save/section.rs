//! Edited sections of terrain as rows.

use super::rows::{RestoreError, RowKind, Save};
use super::v1;
use crate::config::SectionPos;
use secondwind_protocol::{Block, Column, ColumnPos, Section};

impl Save {
    /// Writes a section's row, or deletes it if the section is no longer edited.
    pub(crate) fn put_section(&mut self, place: SectionPos, section: Option<&Section>) {
        let (ColumnPos { x, z }, y) = place;
        self.put(RowKind::Section, format!("{x},{y},{z}"), section.map(to_runs).as_ref());
    }

    pub(crate) fn sections(
        &self,
    ) -> impl Iterator<Item = Result<(SectionPos, Section), RestoreError>> {
        self.read::<v1::Section>(RowKind::Section).map(|row| {
            let (key, runs) = row?;
            let damaged = |why| RestoreError::damaged(RowKind::Section, key, why);
            Ok((parse_key(key).map_err(damaged)?, from_runs(&runs).map_err(damaged)?))
        })
    }
}

fn parse_key(key: &str) -> Result<SectionPos, &'static str> {
    let numbers: Result<Vec<i32>, _> = key.split(',').map(str::parse).collect();
    let Ok(&[x, y, z]) = numbers.as_deref() else { return Err("the key is not x,y,z") };
    let index = usize::try_from(y).ok().filter(|&index| index < Column::SECTIONS);
    Ok((ColumnPos { x, z }, index.ok_or("y is out of range")?))
}

fn to_runs(section: &Section) -> v1::Section {
    let blocks: Vec<Block> = (0..Section::VOLUME).map(|cell| section.get(cell)).collect();
    blocks.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u16)).collect()
}

fn from_runs(runs: &v1::Section) -> Result<Section, &'static str> {
    let blocks = runs.iter().flat_map(|&(block, length)| {
        // A gravestone in the ground itself belongs to no down, so it is a leftover.
        let block = if block == Block::Gravestone { Block::Air } else { block };
        std::iter::repeat_n(block, length.into())
    });
    let blocks: Vec<Block> = blocks.take(Section::VOLUME + 1).collect();
    Ok(Section::pack(blocks[..].try_into().map_err(|_| "it is not 4096 blocks")?))
}
