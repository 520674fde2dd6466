//! The seam for rules of people's own: one trait, which the game calls inside the tick.

mod decision;
mod failures;
mod ledger;
mod memory;
mod namesakes;
mod reads;
mod scope;
mod set;

pub use decision::{Decision, Lethal, Topic};
pub(crate) use ledger::Queued;
pub(crate) use memory::Memory;
pub(crate) use namesakes::Namesakes;
pub(crate) use scope::{Moment, State};
pub use scope::{PlayerState, Scope};
pub(crate) use set::{HookSet, PathValues, Trial};

use secondwind_protocol::{Event, Name};
use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// Rules that are added to a game's own. Every method is optional.
///
/// They take `&self`, because all that a rule remembers belongs in the [`Scope`], where it is
/// saved, restored and replayed with the game. For the same reason a rule must not go by a clock,
/// a file or dice of its own.
pub trait Hooks: Send + Sync + RefUnwindSafe {
    /// The name that messages use for these rules.
    fn name(&self) -> &str {
        std::any::type_name::<Self>()
    }

    /// Called early in every tick, after joins and operators' commands.
    fn tick(&self, _scope: &mut Scope) {}

    /// Hears each event, when the phase of the tick in which it happened is over.
    fn hear(&self, _scope: &mut Scope, _event: &Event) {}

    /// Whether to [`decide`](Self::decide) on a topic. It is asked once, and `false` saves time.
    fn wants(&self, _topic: Topic) -> bool {
        true
    }

    /// Changes a decision before it takes effect, or refuses it with a reason for the player.
    ///
    /// Timed actions are also put to it when nobody has asked for them, to work out what players
    /// are offered. Whatever it remembers or commands then is thrown away, and it is asked again
    /// only once something that it read from the scope has changed.
    fn decide(&self, _scope: &mut Scope, _decision: &mut Decision) -> Result<(), String> {
        Ok(())
    }

    /// The commands that these rules let any player type in chat. It is asked once.
    fn chat_commands(&self) -> Vec<ChatCommand> {
        Vec::new()
    }

    /// The tags that these rules give to NPCs. It is asked once. To hooks, a player who has one of
    /// them as a name is `@name`, and so is never taken for the NPC.
    fn tags(&self) -> Vec<String> {
        Vec::new()
    }

    /// Carries out one of the chat commands. `text` is what the player typed after its name. If it
    /// fails, the call is undone and the player is told.
    fn obey(&self, _scope: &mut Scope, _player: &Name, _command: &str, _text: &str) {}

    /// Called at the end of every tick, to [fail](Scope::fail) if something that must hold does not.
    /// Whatever it remembers or commands is thrown away.
    fn check(&self, _scope: &mut Scope) {}

    /// The same rules for a clone of the game, if two games cannot share these.
    #[doc(hidden)]
    fn for_a_clone(&self) -> Option<Arc<dyn Hooks>> {
        None
    }
}

impl fmt::Debug for dyn Hooks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A command that players type in chat, as `/name text`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChatCommand {
    /// Without the slash.
    pub name: String,
    /// The command's description in `/help`.
    pub help: String,
}

impl ChatCommand {
    /// A command of this name, with its line of help.
    pub fn new(name: &str, help: &str) -> Self {
        Self { name: name.to_owned(), help: help.to_owned() }
    }
}
