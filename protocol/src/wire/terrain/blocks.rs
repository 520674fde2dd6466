//! Read access to a world of blocks.

use super::Column;
use crate::wire::value::{Block, BlockPos, Zone};

/// Terrain, as movement, sight and path finding read it.
pub trait Blocks {
    /// The block at `pos`. Beyond the border it is bedrock at every height; otherwise it is air
    /// above and below the world.
    fn block(&self, pos: BlockPos) -> Block;

    /// Calls `read` with the column that holds `zone`, if one does and the zone is inside the border.
    /// Finding a column costs more than reading a block, so this finds it once for many. `read`
    /// must not read the terrain itself.
    #[doc(hidden)]
    fn read_column<T>(&self, _zone: Zone, _read: impl FnOnce(&Column) -> T) -> Option<T>
    where
        Self: Sized,
    {
        None
    }

    /// Whether any block of a small zone passes `test`.
    #[doc(hidden)]
    #[inline]
    fn any_in(&self, zone: Zone, test: impl Fn(Block) -> bool) -> bool
    where
        Self: Sized,
    {
        let found = self.read_column(zone, |column| column.has_any(zone, &test));
        found.unwrap_or_else(|| zone.cells().any(|cell| test(self.block(cell))))
    }
}

impl<F: Fn(BlockPos) -> Block> Blocks for F {
    fn block(&self, pos: BlockPos) -> Block {
        self(pos)
    }
}
