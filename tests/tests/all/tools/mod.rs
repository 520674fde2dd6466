//! The test bed, the soak and the other tools of `secondwind-sim`.

mod conform;
mod soak;
mod study;
mod testbed;
