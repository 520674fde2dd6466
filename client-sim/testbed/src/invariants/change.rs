//! What one tick changed.

use secondwind::hooks::Topic;
use secondwind::{Census, CensusPlayer, Game, GameCommand as Command};
use secondwind_protocol::{
    Block, BlockPos, Blocks, EntityId, Event, Name, RoundStatus, Stamped, WorkKind,
};

/// A hit of this much is lethal in any world that the soak draws.
pub(crate) const TRADE_DAMAGE: f64 = 5000.0;

/// One tick, as the checks see it. A script's commands count as an operator's.
pub(super) struct Change<'a> {
    pub before: &'a Census,
    pub events: &'a [Stamped],
    pub after: &'a Census,
    /// The game as the tick left it.
    pub game: &'a Game,
    pub border: i32,
}

impl Change<'_> {
    /// Everyone, as they were and as they are. A newcomer has no past.
    pub fn players(&self) -> impl Iterator<Item = (Option<&CensusPlayer>, &CensusPlayer)> {
        let before = |id| self.before.players.binary_search_by_key(&id, |player| player.id).ok();
        self.after
            .players
            .iter()
            .map(move |now| (before(now.id).map(|at| &self.before.players[at]), now))
    }

    /// The bots that the tick removed, and those whose accounts it deleted, with all that they had.
    pub fn deleted(&self) -> impl Iterator<Item = &CensusPlayer> {
        let is_gone = |id| self.after.players.binary_search_by_key(&id, |it| it.id).is_err();
        self.before.players.iter().filter(move |player| is_gone(player.id))
    }

    /// Whether the tick carried out a command that is `wanted`.
    pub fn has_command(&self, wanted: impl Fn(&Command) -> bool) -> bool {
        self.game.commands().iter().any(wanted)
    }

    /// Whether a script changed or refused a decision of this kind.
    pub fn overrules(&self, topic: Topic) -> bool {
        self.game.overruled().contains(&topic)
    }

    /// To whom an operator gave how many of what.
    pub fn gifts(&self) -> impl Iterator<Item = (&str, &str, u32)> {
        self.game.commands().iter().filter_map(|command| match command {
            Command::Give { player, item, count } => Some((plain(player), &**item, *count)),
            _ => None,
        })
    }

    /// Whether an operator or a script may have put a player anywhere at all.
    pub fn teleports(&self, name: &Name) -> bool {
        self.overrules(Topic::StandUp)
            || self.has_command(|it| matches!(it, Command::Tp { who, .. } if name == plain(who)))
    }

    /// Whether an operator or a script set a player's bleed-out.
    pub fn sets_timer(&self, name: &Name) -> bool {
        self.has_command(
            |it| matches!(it, Command::BleedOut { player, .. } if name == plain(player)),
        )
    }

    /// Whether an operator or a script put some of an item on the ground, which may be anywhere.
    pub fn places(&self, item: &str) -> bool {
        self.has_command(|it| matches!(it, Command::Place { item: placed, .. } if placed == item))
    }

    /// Whether an operator set any blocks.
    pub fn has_building(&self) -> bool {
        self.has_command(|it| matches!(it, Command::Fill { .. } | Command::Setblock { .. }))
    }

    /// Whether an operator changed anyone's team or class.
    pub fn has_reassignment(&self) -> bool {
        self.has_command(|it| matches!(it, Command::Team { .. } | Command::Class { .. }))
    }

    /// Whether an operator or a script had a say in how far the round has come.
    pub fn has_staging(&self) -> bool {
        self.overrules(Topic::RoundEnd)
            || self.has_command(|it| matches!(it, Command::Stage { .. } | Command::Win { .. }))
    }

    /// Whether an operator dealt `target` a lethal hit in the name of `attacker`.
    pub fn has_lethal_hit(&self, attacker: &Name, target: &Name) -> bool {
        self.has_command(|command| match command {
            Command::Damage { who, amount, by: Some(by), .. } => {
                *amount >= TRADE_DAMAGE && target == plain(who) && attacker == plain(by)
            }
            _ => false,
        })
    }

    /// One of [`Self::players`].
    pub fn player(&self, name: &Name) -> Option<(Option<&CensusPlayer>, &CensusPlayer)> {
        self.players().find(|(_, player)| player.name == *name)
    }

    /// A player as they are after the tick, or as they were if it removed them.
    pub fn last_seen(&self, name: &Name) -> Option<&CensusPlayer> {
        self.after.players.iter().chain(&self.before.players).find(|player| player.name == *name)
    }

    /// The id of a player. An NPC has none here.
    pub fn id_of(&self, name: &Name) -> Option<EntityId> {
        self.last_seen(name).map(|player| player.id)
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

    /// Whether `name` logged in on this tick, or a bot came in their stead.
    pub fn joins(&self, name: &Name) -> bool {
        self.has(|it| matches!(it, Event::Joined { player } | Event::StoodIn { player } if player == name))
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

/// A name in a command, without the `@` that marks it as a player's.
fn plain(name: &str) -> &str {
    name.trim_start_matches('@')
}

/// Whether the round has been won or lost.
pub(super) fn is_over(census: &Census) -> bool {
    matches!(census.round.status, RoundStatus::Won | RoundStatus::Failed)
}
