//! The terrain lane: columns of blocks, and edits to them.

mod column;
mod section;

pub use column::{Column, TerrainUpdate};
pub use section::Section;
