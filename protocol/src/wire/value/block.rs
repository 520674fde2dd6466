//! The kinds of block, and read access to a world of them.

use super::{BlockPos, words::words};

words! {
    /// What fills a cell.
    Block {
        /// Nothing.
        Air,
        /// Solid.
        Stone,
        /// Solid.
        Dirt,
        /// A liquid that drowns.
        Water,
        /// A liquid that burns.
        Lava,
        /// Solid and unbreakable.
        Bedrock,
        /// Marks where a player went down. It is not solid.
        Gravestone,
        /// Solid.
        Grass,
        /// Solid.
        Sand,
        /// Solid.
        Wood,
    }
}

impl Block {
    /// Whether it stops bodies, sight and projectiles.
    #[inline]
    pub fn is_solid(self) -> bool {
        !matches!(self, Block::Air | Block::Water | Block::Lava | Block::Gravestone)
    }

    /// Whether a body swims in it.
    #[inline]
    pub fn is_liquid(self) -> bool {
        matches!(self, Block::Water | Block::Lava)
    }

    /// Whether another block may be put in its place.
    pub fn is_free(self) -> bool {
        self == Block::Air || self.is_liquid()
    }
}

/// Terrain, as movement, sight and path finding read it.
pub trait Blocks {
    /// The block at `pos`. Beyond the border it is bedrock at every height; otherwise it is air
    /// above and below the world.
    fn block(&self, pos: BlockPos) -> Block;

    /// The blocks under, at and over `feet`. Terrain that has to find a column finds it once.
    #[doc(hidden)]
    fn pillar(&self, feet: BlockPos) -> [Block; 3] {
        [-1, 0, 1].map(|rise| self.block(feet.offset(0, rise, 0)))
    }
}

impl<F: Fn(BlockPos) -> Block> Blocks for F {
    fn block(&self, pos: BlockPos) -> Block {
        self(pos)
    }
}
