//! The world without anyone in it: terrain, overlays, items on the ground, and safe places.

mod edits;
mod grid;
mod ground;
mod landscape;
mod reach;
mod safety;
mod stack;
mod terrain;
mod tile;
mod walk;

pub use grid::Grid;
pub(crate) use ground::{Claim, Ground, GroundItem, take_match};
pub(crate) use safety::around;
pub(crate) use stack::Stack;
pub(crate) use terrain::Terrain;
pub use tile::{Survey, Tile, TilePos};
