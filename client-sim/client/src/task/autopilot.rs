//! The seam between a client and the tactics that play its behaviours.

use super::intent::Intent;
use crate::action::{Behaviour, Skill};
use crate::view::View;
use secondwind_protocol::Request;

/// A running [`Behaviour`]. A client makes one for each `behave` action, and asks it on every tick.
pub trait Autopilot {
    /// Starts `behaviour`. `seed` decides whatever it leaves to chance.
    fn new(behaviour: Behaviour, skill: Skill, seed: u64) -> Self;

    /// This tick's movement and request. `held` is the timed request that is under way.
    fn decide(&mut self, view: &View, held: Option<&Request>) -> Intent;

    /// A chat request to send. It is apart from the intent, so that talking interrupts nothing.
    fn take_remark(&mut self) -> Option<Request>;
}
