//! The terrain lane: columns of blocks, and edits to them.

mod blocks;
mod column;
mod section;

pub use blocks::Blocks;
pub use column::{Column, TerrainUpdate};
pub use section::Section;
