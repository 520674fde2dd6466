//! The protocol's tests.

mod arbitrary;
mod codec;
mod future;
mod golden;
mod growth;
mod movement;
mod page;
mod ring;
mod samples;
mod section;
mod shapes;
mod snapshot;
mod walk;
mod web_schema;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

/// Holds `property` against the same few hundred values of `strategy` on every run.
fn for_all<S: Strategy>(strategy: S, property: impl Fn(S::Value)) {
    let checked = TestRunner::deterministic().run(&strategy, |value| {
        property(value);
        Ok(())
    });
    checked.unwrap();
}
