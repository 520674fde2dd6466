//! The seam for a bot behaviour of one's own.

use crate::action::Action;
use crate::view::View;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};

/// Chooses what a client does, in real time or in the test bed alike.
///
/// ```
/// # mod secondwind_sim { pub use {secondwind_client::*, secondwind_protocol as protocol}; }
/// use secondwind_sim::protocol::LifeState;
/// use secondwind_sim::{Action, Behaviour, Brain, View};
///
/// /// Fights until anyone of the team falls, and then drops everything.
/// struct Bodyguard;
///
/// impl Brain for Bodyguard {
///     fn think(&mut self, view: &View) -> Action {
///         match view.teammates().find(|card| card.state == LifeState::Downed) {
///             Some(fallen) => Action::Rescue(fallen.name.clone()),
///             None => Behaviour::Fighter.into(),
///         }
///     }
/// }
/// ```
pub trait Brain: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// The action that the bot should be doing now. The client asks on every tick. An action under
    /// way goes on for as long as it is returned, and one that has ended is begun again.
    fn think(&mut self, view: &View) -> Action;

    /// A brain in the same state as this one, for a clone of its client. Without one, the client
    /// cannot be cloned. For a brain that is `Clone`, it is `Some(Box::new(self.clone()))`.
    fn try_clone(&self) -> Option<Box<dyn Brain>> {
        None
    }
}

impl fmt::Debug for dyn Brain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Brain")
    }
}
