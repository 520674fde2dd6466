//! A player of whom only the body can be changed.

use super::Player;
use crate::body::{Body, LateInputs};
use std::ops::Deref;

/// What an input may change: the body, its wait for late inputs, and whether a key is strained on.
/// These change with no new revision, so no card or status may read them.
pub(crate) struct Moving<'a>(&'a mut Player);

impl<'a> Moving<'a> {
    pub fn new(player: &'a mut Player) -> Self {
        Self(player)
    }

    pub fn body_mut(&mut self) -> &mut Body {
        self.0.body_mut()
    }

    pub fn late_inputs_mut(&mut self) -> &mut LateInputs {
        self.0.late_inputs_mut()
    }

    /// See [`Player::set_straining`].
    pub fn set_straining(&mut self, straining: bool) -> bool {
        self.0.set_straining(straining)
    }
}

impl Deref for Moving<'_> {
    type Target = Player;

    fn deref(&self) -> &Player {
        self.0
    }
}
