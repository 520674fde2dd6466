//! What one tick changed.

use secondwind::{Census, CensusPlayer, Game};
use secondwind_protocol::{
    Block, BlockPos, Blocks, EntityId, Event, Name, RoundStatus, Stamped, WorkKind,
};

/// One tick, as the checks see it.
pub(super) struct Change<'a> {
    pub before: &'a Census,
    pub events: &'a [Stamped],
    pub after: &'a Census,
    /// To whom an operator gave how many of what.
    pub gift: Option<(&'a str, &'a str, u32)>,
    /// Whom an operator teleported.
    pub teleported: Option<&'a str>,
    /// Whether an operator set any blocks.
    pub operator_built: bool,
    /// Whether an operator changed anyone's team or class.
    pub reassigned: bool,
    /// Whether an operator finished a stage.
    pub operator_staged: bool,
    /// Two players who were each dealt a lethal hit by the other.
    pub trade: Option<&'a [Name; 2]>,
    /// The game as the tick left it.
    pub game: &'a Game,
    pub border: i32,
}

impl Change<'_> {
    /// Everyone, as they were and as they are. A newcomer has no past.
    pub fn players(&self) -> impl Iterator<Item = (Option<&CensusPlayer>, &CensusPlayer)> {
        self.after.players.iter().enumerate().map(|(at, now)| (self.before.players.get(at), now))
    }

    /// One of [`Self::players`].
    pub fn player(&self, name: &Name) -> Option<(Option<&CensusPlayer>, &CensusPlayer)> {
        self.players().find(|(_, player)| player.name == *name)
    }

    /// The id of a player. An NPC has none here.
    pub fn id_of(&self, name: &Name) -> Option<EntityId> {
        self.player(name).map(|(_, player)| player.id)
    }

    /// The players who were dragging `body` when the tick began.
    pub fn carriers(
        &self,
        body: &CensusPlayer,
    ) -> impl Iterator<Item = (Option<&CensusPlayer>, &CensusPlayer)> {
        let drag = (WorkKind::Drag, Some(body.id));
        let drags = self.before.actions.iter().filter(move |work| (work.kind, work.target) == drag);
        drags.filter_map(|work| self.players().find(|(_, player)| player.id == work.by))
    }

    /// The block in a cell after the tick. `None` if an overlay hides it, or it is out of the world.
    pub fn block(&self, cell: BlockPos) -> Option<Block> {
        let is_hidden = self.after.overlays.iter().any(|&(other, _)| other == cell);
        let is_outside = !cell.in_bounds(self.border);
        (!is_hidden && !is_outside).then(|| self.game.blocks().block(cell))
    }

    /// Whether any block may have changed.
    pub fn is_edited(&self) -> bool {
        self.before.terrain_revision != self.after.terrain_revision
    }

    /// Whether any of the tick's events is `wanted`.
    pub fn has(&self, wanted: impl Fn(&Event) -> bool) -> bool {
        self.events.iter().any(|stamped| wanted(&stamped.event))
    }

    /// Whether the last round's world was swept away for a fresh one.
    pub fn is_new_round(&self) -> bool {
        is_over(self.before) && self.before.round.ends <= Some(self.after.tick)
    }

    /// Whether the lobby closed, and a round started from it.
    pub fn leaves_lobby(&self) -> bool {
        self.before.lobby.is_some() && self.after.lobby.is_none()
    }

    /// Whether a player was given a new body.
    pub fn admits(&self, before: Option<&CensusPlayer>, after: &CensusPlayer) -> bool {
        after.admitted && (self.is_new_round() || !before.is_some_and(|before| before.admitted))
    }

    /// Whether `name` logged in on this tick.
    pub fn joins(&self, name: &Name) -> bool {
        self.has(|event| matches!(event, Event::Joined { player } if player == name))
    }

    /// Whether `name` began a duel on this tick.
    pub fn starts_duel(&self, name: &Name) -> bool {
        self.has(|event| match event {
            Event::DuelStarted { player, opponent } => player == name || opponent == name,
            _ => false,
        })
    }

    /// Whether `name` respawned on this tick.
    pub fn respawns(&self, name: &Name) -> bool {
        self.has(|event| matches!(event, Event::Respawned { player } if player == name))
    }
}

/// Whether the round has been won or lost.
pub(super) fn is_over(census: &Census) -> bool {
    matches!(census.round.status, RoundStatus::Won | RoundStatus::Failed)
}
