//! The pause after a restart, in which a match waits for its players to log in again. They then
//! all come back on one tick, so nobody bleeds, is hit or is stood in for while away.

use secondwind_protocol::{Name, Ticks};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub(super) struct Hold {
    absent: BTreeSet<Name>,
    steps_left: u32,
}

impl Hold {
    pub fn new(absent: Vec<Name>, longest: Ticks) -> Self {
        Self { absent: absent.into_iter().collect(), steps_left: longest.0 }
    }

    pub fn note_login(&mut self, name: &Name) {
        self.absent.remove(name);
    }

    pub fn count_step(&mut self) {
        self.steps_left = self.steps_left.saturating_sub(1);
    }

    /// Whether game time stands still.
    pub fn is_on(&self) -> bool {
        self.steps_left > 0 && !self.absent.is_empty()
    }
}
