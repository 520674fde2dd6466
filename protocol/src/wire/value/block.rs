//! The kinds of block.

use super::words::words;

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
