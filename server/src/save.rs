//! All that a server keeps across restarts, and the changes to it. Each owner has a type of its own.

use crate::accounts::{AccountChanges, SavedAccounts};
use crate::router::{Entry, MAIN, MatchChanges, MatchRecord, SavedMatch};
use secondwind_game::Save;
use std::collections::BTreeMap;
use uuid::Uuid;

/// A server's accounts and all its matches.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServerSave {
    pub(crate) accounts: SavedAccounts,
    /// By each match's number.
    pub(crate) matches: BTreeMap<u64, SavedMatch>,
}

/// Changes to a [`ServerSave`], to be committed as one transaction after any earlier batch. Each
/// game's rows in it are the state of one tick.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub(crate) accounts: AccountChanges,
    pub(crate) matches: BTreeMap<u64, MatchChanges>,
    /// Everyone who is down once it is committed, if that may have changed.
    pub downed: Option<Vec<Uuid>>,
}

impl ServerSave {
    /// A save with no accounts, whose only match is `game`, as the `main` of the world named `world`.
    pub fn of_game(world: &str, game: Save) -> Self {
        let main = SavedMatch { record: MatchRecord::new(MAIN, world, Entry::Public), game };
        Self { matches: [(1, main)].into(), ..Self::default() }
    }
}

impl Batch {
    /// Whether the batch changes nothing.
    pub fn is_empty(&self) -> bool {
        let AccountChanges { by_name, access } = &self.accounts;
        by_name.is_empty() && access.is_none() && self.matches.is_empty() && self.downed.is_none()
    }

    /// Lays a later batch over this one.
    pub fn merge(&mut self, newer: Batch) {
        self.accounts.by_name.extend(newer.accounts.by_name);
        self.accounts.access = newer.accounts.access.or(self.accounts.access.take());
        for (number, changes) in newer.matches {
            self.matches.entry(number).or_default().merge(changes);
        }
        self.downed = newer.downed.or(self.downed.take());
    }
}

/// The batch that writes the whole of a save.
impl From<ServerSave> for Batch {
    fn from(ServerSave { accounts, matches }: ServerSave) -> Self {
        let by_name = accounts.by_name.into_iter().map(|(name, it)| (name, Some(it))).collect();
        let whole = |(number, SavedMatch { record, game })| {
            (number, MatchChanges { record: Some(Some(record)), clears_game: true, game })
        };
        Self {
            accounts: AccountChanges { by_name, access: Some(accounts.access) },
            matches: matches.into_iter().map(whole).collect(),
            downed: None,
        }
    }
}
