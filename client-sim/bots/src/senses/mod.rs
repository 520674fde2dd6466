//! Questions about a view. A sense has no memory, draws no random number and decides nothing.

pub mod danger;
pub mod enemies;
pub mod patients;
pub mod ring;
pub mod teammates;
pub mod weapons;

mod distance;

pub use distance::nearest;
