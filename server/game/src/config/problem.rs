//! Why a world cannot be played.

use secondwind_protocol::{BlockPos, WORLD_HEIGHT};

/// Why a world cannot be played.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {why}", keys.join(" with "))]
#[non_exhaustive]
pub struct Problem {
    /// The keys at fault, such as `stages[1].phases[0].spawns[2].at`.
    pub keys: Vec<String>,
    /// Why the keys are refused.
    pub why: String,
}

pub(crate) fn refuse_if(wrong: bool, keys: &[&str], why: impl ToString) -> Result<(), Problem> {
    if !wrong {
        return Ok(());
    }
    Err(Problem { keys: keys.iter().map(|&key| key.to_owned()).collect(), why: why.to_string() })
}

/// A place that the world does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "out_of_bounds: {cell} is outside the world, where x and z run from -{border} to {} and y from 0 to {}",
    border - 1, WORLD_HEIGHT - 1
)]
pub(crate) struct OutOfBounds {
    pub cell: BlockPos,
    pub border: i32,
}
