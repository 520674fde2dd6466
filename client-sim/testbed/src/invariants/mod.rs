//! What must hold of every game, whatever its world, its players and its faults.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod checker;

mod history;

mod tick;

mod ledger;
mod pins;
mod places;
mod progress;
mod rounds;
mod scores;
mod walls;

pub(crate) mod agreement;
mod change;
pub(crate) mod room;

pub(crate) use change::TRADE_DAMAGE;
pub(crate) use checker::Checker;
pub(crate) use history::PROBE;
pub(crate) use ledger::{COIN, RELIC};
pub(crate) use progress::LONGEST_DENIAL;

/// Something that must hold of every game, and did not.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{text}")]
pub struct BrokenInvariant {
    /// The check's place in the source, by which two failures are known to be of one kind.
    pub(crate) check: &'static str,
    pub(crate) text: String,
}

pub(crate) type Checked<T = ()> = Result<T, BrokenInvariant>;

/// Returns from a check, with a message, unless a condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            let (check, text) = (concat!(file!(), ":", line!()), format!($($message)+));
            return Err($crate::invariants::BrokenInvariant { check, text });
        }
    };
}
pub(crate) use ensure;
