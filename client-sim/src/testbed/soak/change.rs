//! What one tick changed.

use secondwind::{Census, CensusPlayer};
use secondwind_protocol::{Event, Name, RoundStatus, Stamped};

/// One tick, as the checks see it.
pub(super) struct Change<'a> {
    pub before: &'a Census,
    pub events: &'a [Stamped],
    pub after: &'a Census,
    /// To whom an operator gave how many of what.
    pub gift: Option<(&'a str, &'a str, u32)>,
}

impl Change<'_> {
    /// Everyone, as they were and as they are. A newcomer has no past.
    pub fn players(&self) -> impl Iterator<Item = (Option<&CensusPlayer>, &CensusPlayer)> {
        self.after.players.iter().enumerate().map(|(at, now)| (self.before.players.get(at), now))
    }

    /// Whether any of the tick's events is `wanted`.
    pub fn has(&self, wanted: impl Fn(&Event) -> bool) -> bool {
        self.events.iter().any(|stamped| wanted(&stamped.event))
    }

    /// Whether the last round's world was swept away for a fresh one.
    pub fn is_new_round(&self) -> bool {
        is_over(self.before) && self.before.round.ends <= Some(self.after.tick)
    }

    /// Whether a player was given a new body.
    pub fn admits(&self, before: Option<&CensusPlayer>, after: &CensusPlayer) -> bool {
        after.admitted && (self.is_new_round() || !before.is_some_and(|before| before.admitted))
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
