//! What a save holds of each match.

use secondwind_game::Save;
use secondwind_protocol::Name;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The code of the match that a server without `--matches` plays. Each world has its own.
pub(crate) const MAIN: &str = "main";

/// Who may join a match.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Public,
    ByCode,
    /// Only those whose ticket names the match.
    ByTicket,
}

/// What is saved of a match beside its game. Its fields are in users' saves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MatchRecord {
    pub code: Name,
    /// The name that its world gives itself.
    pub world: String,
    /// Where to load that world from, if an operator chose one that the server did not offer.
    pub source: Option<String>,
    pub entry: Entry,
    /// The player who opened it, if it is a player's private match.
    pub opener: Option<Name>,
    /// Whether the match was asleep, and so does not start again with the server.
    pub asleep: bool,
    /// Who has a place in the round, while a match with rounds is asleep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub places: Option<Vec<Name>>,
    /// Players whose accounts have been deleted, and whom the saved game still has.
    pub to_forget: BTreeSet<Name>,
}

impl MatchRecord {
    /// The record of a match that is about to run, in a world that the server offers.
    pub fn new(code: &str, world: &str, entry: Entry) -> Self {
        Self {
            code: code.into(),
            world: world.to_owned(),
            source: None,
            entry,
            opener: None,
            asleep: false,
            places: None,
            to_forget: BTreeSet::new(),
        }
    }

    pub fn is_main(&self) -> bool {
        self.code.eq_ignore_ascii_case(MAIN)
    }
}

/// One match in a save.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SavedMatch {
    pub record: MatchRecord,
    pub game: Save,
}

/// One match's changes since the last save.
#[derive(Clone, Debug, Default)]
pub(crate) struct MatchChanges {
    /// `Some(None)` deletes the match.
    pub record: Option<Option<MatchRecord>>,
    /// Whether all earlier rows of its game are deleted first.
    pub clears_game: bool,
    pub game: Save,
}

impl MatchChanges {
    /// Lays later changes over these.
    pub fn merge(&mut self, newer: Self) {
        self.record = newer.record.or(self.record.take());
        if newer.clears_game {
            (self.clears_game, self.game) = (true, newer.game);
        } else {
            self.game.merge(newer.game);
        }
    }
}
