//! Checks of a world before it is played: what cannot work, and what is likely to play badly.

mod effects;
mod rounds;
mod tuning;
mod validate;

pub use tuning::Warning;
