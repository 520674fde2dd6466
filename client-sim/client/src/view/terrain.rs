//! The columns that a client has been sent.

use secondwind_protocol::codec::DecodeError;
use secondwind_protocol::{
    Block, BlockPos, Blocks, Column, ColumnMap, ColumnPos, DVec3, TerrainUpdate, Zone,
};
use std::sync::Arc;

/// The terrain near the player. As [`Blocks`], a column that has not been sent is bedrock, so that
/// neither prediction nor a path goes where nothing is known.
#[derive(Clone, Debug, Default)]
pub struct Terrain {
    /// A copy of the client shares each column until either changes it.
    columns: ColumnMap<Arc<Column>>,
    border: i32,
    /// A column known to be loaded with all its neighbours. [`Self::surrounds`] is asked on every tick.
    surrounded: Option<ColumnPos>,
    revision: u64,
}

impl Terrain {
    /// The block at `pos`, if it is in the world and its column has been sent.
    pub fn get(&self, pos: BlockPos) -> Option<Block> {
        let column = self.columns.get(pos.column()).filter(|_| pos.in_bounds(self.border))?;
        Some(column.get(pos))
    }

    /// The column that holds `pos`, if that is inside the border and has been sent. It saves
    /// looking for the column again when reading many blocks above one another.
    #[inline]
    pub fn column(&self, pos: BlockPos) -> Option<&Column> {
        let column = self.columns.get(pos.column()).filter(|_| pos.within_border(self.border));
        column.map(|column| &**column)
    }

    /// Every column that has been sent.
    pub fn columns(&self) -> impl Iterator<Item = (ColumnPos, &Column)> {
        self.columns.iter().map(|(at, column)| (at, &**column))
    }

    /// A number that rises whenever a block may have changed, for callers that cache blocks.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether the column of `pos` is loaded, with all of its neighbours that are in the world.
    pub fn surrounds(&self, pos: DVec3) -> bool {
        if self.surrounded == Some(BlockPos::of(pos).column()) {
            return true;
        }
        let steps = [-16, 0, 16];
        let mut cells =
            steps.iter().flat_map(|&x| steps.map(|z| BlockPos::of(pos).offset(x, 0, z)));
        cells.all(|cell| {
            !cell.within_border(self.border) || self.columns.get(cell.column()).is_some()
        })
    }

    /// Makes [`Self::surrounds`] quick for places in the same column as `pos`.
    pub(crate) fn note_place(&mut self, pos: DVec3) {
        let centre = BlockPos::of(pos).column();
        let has = |x, z| self.columns.get(ColumnPos { x: centre.x + x, z: centre.z + z }).is_some();
        if self.surrounded != Some(centre) && (-1..=1).all(|x| (-1..=1).all(|z| has(x, z))) {
            self.surrounded = Some(centre);
        }
    }

    pub(crate) fn set_border(&mut self, border: i32) {
        self.border = border.max(0);
        self.revision += 1;
    }

    pub(crate) fn apply(&mut self, update: TerrainUpdate) -> Result<(), DecodeError> {
        self.revision += 1;
        match update {
            TerrainUpdate::Column(at, bytes) => {
                self.columns.insert(at, Arc::new(Column::decompress(&bytes)?));
            }
            TerrainUpdate::Edits(edits) => {
                for (pos, block) in edits {
                    if let Some(column) = self.columns.get_mut(pos.column()) {
                        Arc::make_mut(column).set(pos, block);
                    }
                }
            }
            TerrainUpdate::Unload(at) => {
                self.columns.remove(at);
                self.surrounded = None;
            }
            _ => {}
        }
        Ok(())
    }
}

impl Blocks for Terrain {
    #[inline]
    fn block(&self, pos: BlockPos) -> Block {
        self.column(pos).map_or(Block::Bedrock, |column| column.get(pos))
    }

    #[inline]
    fn read_column<T>(&self, zone: Zone, read: impl FnOnce(&Column) -> T) -> Option<T> {
        Some(read(self.columns.get(zone.column_within(self.border)?)?))
    }
}
