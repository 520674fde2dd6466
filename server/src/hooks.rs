//! Rules of your own, in Rust. They are called inside the tick, just as a world's scripts are.
//!
//! Give them to [`ServerOptions::hooks`](crate::ServerOptions::hooks), to
//! [`Settings::hooks`](crate::Settings::hooks) or to
//! [`Host::add_hooks`](crate::Host::add_hooks).
//!
//! ```
//! use secondwind::hooks::{Command, Decision, Hooks, Scope};
//! use secondwind::protocol::{Cause, Event};
//!
//! struct Gentle;
//!
//! impl Hooks for Gentle {
//!     fn decide(&self, _: &mut Scope, decision: &mut Decision) -> Result<(), String> {
//!         if let Decision::Damage { cause: Cause::Fall, amount, .. } = decision {
//!             *amount /= 2.0;
//!         }
//!         Ok(())
//!     }
//!
//!     fn hear(&self, scope: &mut Scope, event: &Event) {
//!         if let Event::Revived { player, .. } = event {
//!             let (player, item) = (player.to_string(), "bandage".into());
//!             scope.command(Command::Give { player, item, count: 1 });
//!         }
//!     }
//! }
//! ```

pub use secondwind_game::{
    ChatCommand, Command, Decision, Hooks, Lethal, PlayerState, Position, Scope, Topic,
};
