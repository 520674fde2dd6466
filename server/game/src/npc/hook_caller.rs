//! How a rule puts a decision to the game's hooks.
//!
//! Hooks read all of the state, so this is in the lowest part that knows of both players and NPCs.

use super::npcs::Npcs;
use crate::hook::{Decision, Topic};
use crate::life::Playfield;
use crate::life::interrupt::Start;
use crate::tick::Context;
use secondwind_protocol::{Name, Ticks};

pub(crate) trait HookCaller {
    /// Whether any hook decides on this topic. If none does, a rule need not describe its decision.
    fn wants(&self, topic: Topic) -> bool;

    /// The decision as the hooks leave it, or why one refuses it.
    fn ask(
        &mut self,
        field: &Playfield,
        npcs: &Npcs,
        ctx: &Context,
        decision: Decision,
    ) -> Result<Decision, String>;

    /// Passes on a player's line of chat, if it is a hook's command. Returns whether it was.
    fn pass_command(
        &mut self,
        field: &Playfield,
        npcs: &Npcs,
        ctx: &Context,
        player: &Name,
        line: &str,
    ) -> bool;

    /// Asks whether a timed action may start, and gives it the length that the hooks decide.
    fn approve(
        &mut self,
        field: &Playfield,
        npcs: &Npcs,
        ctx: &Context,
        start: &mut Start,
    ) -> Result<(), String> {
        if !self.wants(start.action.topic()) || field.actions.is_doing(start.actor, &start.action) {
            return Ok(());
        }
        let decision = start.to_decision(&field.players);
        if let Decision::Revive { seconds, .. } | Decision::Action { seconds, .. } =
            self.ask(field, npcs, ctx, decision)?
        {
            start.total = Ticks::from_seconds(seconds);
        }
        Ok(())
    }
}
