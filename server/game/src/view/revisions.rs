//! Which players are just as they were, so that what is shown of them need not be derived again.

use crate::entity::{PlayerId, Revision};
use crate::life::{Players, Playfield};
use secondwind_protocol::EntityId;

/// The players' revisions after one tick.
pub struct Revisions<'a> {
    players: &'a Players,
    /// The players who do a timed action or have one done to them, sorted.
    busy: Vec<PlayerId>,
}

impl<'a> Revisions<'a> {
    pub(crate) fn new(field: &'a Playfield) -> Self {
        let mut busy = Vec::new();
        for (actor, underway) in field.actions.iter() {
            busy.extend([actor.player(), underway.action.patient()].into_iter().flatten());
        }
        busy.sort_unstable();
        Self { players: &field.players, busy }
    }

    /// While this stays the same, so do the player's card and status. It is `None` for a player who
    /// is down or in a timed action, since theirs also depend on the time and on others.
    pub fn of(&self, player: EntityId) -> Option<Revision> {
        let (player, revision) = self.players.revision(player)?;
        let is_busy = self.busy.binary_search(&player.id()).is_ok();
        (!is_busy && player.state().open_down().is_none()).then_some(revision)
    }
}
