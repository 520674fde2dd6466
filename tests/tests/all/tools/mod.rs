//! The test bed, the soak and the other tools of `secondwind-sim`.

mod soak;
mod study;
mod testbed;
