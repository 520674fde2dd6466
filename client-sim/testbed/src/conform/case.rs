//! One rule of the protocol, and how to test a client for it.

use super::exam::{Exam, Outcome};
use super::grade::Feature;

#[derive(Debug)]
pub(super) struct Case {
    pub name: &'static str,
    /// A page of `docs/program`, and its section.
    pub rule: &'static str,
    pub needs: &'static [Feature],
    /// Keys that are laid over the world `flat`, as by `--set`.
    pub settings: &'static [&'static str],
    pub has_matches: bool,
    pub run: fn(&mut Exam) -> Outcome,
}

impl Case {
    pub const fn new(
        name: &'static str,
        rule: &'static str,
        run: fn(&mut Exam) -> Outcome,
    ) -> Self {
        Self { name, rule, needs: &[], settings: &[], has_matches: false, run }
    }

    pub const fn needs(self, needs: &'static [Feature]) -> Self {
        Self { needs, ..self }
    }

    pub const fn under(self, settings: &'static [&'static str]) -> Self {
        Self { settings, ..self }
    }

    pub const fn with_matches(self) -> Self {
        Self { has_matches: true, ..self }
    }
}
