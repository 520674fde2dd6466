//! Every match's rows, inside the server's one save.
//!
//! So hundreds of matches share each commit, and one backup has them all. On the shelf `match`, the
//! key `7` describes match number 7, and `7/player/3` is one of its rows. Numbers are used rather than
//! codes, since a code can be used again while the rows of its last match are still being deleted.

use crate::{Save, Shelf};
use secondwind_protocol::Name;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The number of the game that a save has from before `--matches`. Its rows stay where they are.
pub(super) const MAIN: u64 = 0;

/// Who may join a match.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry {
    Public,
    ByCode,
    /// Only those whose ticket names it.
    ByTicket,
}

/// What is saved of a match beside its game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Description {
    pub id: Name,
    /// The name of a world that the server offers, or else where to load it from.
    pub world: String,
    pub entry: Entry,
}

/// The matches that a save holds.
#[derive(Default)]
pub(in crate::live) struct SavedMatches {
    /// The game from before `--matches`, if there is one.
    pub(super) main: Option<Save>,
    pub(super) others: BTreeMap<u64, (Description, Save)>,
    /// Deletes the rows that belong to no match.
    pub(super) clean_up: Save,
    pub(super) last_serial: u64,
}

impl SavedMatches {
    pub fn read(save: &Save) -> Self {
        let main = Some(save.game_only()).filter(|game| game.rows().next().is_some());
        let mut saved = Self { main, ..Self::default() };
        let mut described = BTreeSet::new();
        // A match's own key sorts before those of its rows.
        for (_, key, row) in save.rows().filter(|(shelf, ..)| *shelf == Shelf::Match) {
            let mut parts = key.splitn(3, '/');
            let Some(serial) =
                parts.next().and_then(|serial| serial.parse::<u32>().ok()).map(u64::from)
            else {
                continue;
            };
            saved.last_serial = saved.last_serial.max(serial);
            match (parts.next().and_then(|shelf| shelf.parse().ok()), parts.next()) {
                (Some(shelf), Some(own_key)) => match saved.others.get_mut(&serial) {
                    Some((_, game)) => game.set(shelf, own_key.into(), row.map(String::from)),
                    None if described.contains(&serial) => {}
                    None => saved.clean_up.set(Shelf::Match, key.into(), None),
                },
                _ => {
                    described.insert(serial);
                    match serde_json::from_str(row.unwrap_or_default()) {
                        Ok(description) => {
                            _ = saved.others.insert(serial, (description, Save::default()))
                        }
                        Err(error) => {
                            tracing::error!(key, %error, "a match's save is damaged, and is left as it is")
                        }
                    }
                }
            }
        }
        saved
    }
}

/// Writes a match's description, or with `None` deletes it. Its rows count for nothing without one.
pub(super) fn describe(serial: u64, description: Option<&Description>) -> Save {
    let mut save = Save::default();
    save.put(Shelf::Match, serial, description);
    save
}

/// Moves one match's rows to their keys in the server's save, and remembers which there are.
pub(super) struct MatchRows {
    serial: u64,
    keys: BTreeSet<String>,
}

impl MatchRows {
    pub fn new(serial: u64, saved: &Save) -> Self {
        let mut rows = Self { serial, keys: BTreeSet::new() };
        rows.file(saved.clone());
        rows
    }

    /// The game's own rows among `changes`, as the server's save has them.
    pub fn file(&mut self, changes: Save) -> Save {
        if self.serial == MAIN {
            return changes.game_only();
        }
        let mut filed = Save::default();
        for (shelf, key, row) in changes.rows().filter(|(shelf, ..)| *shelf < Shelf::Account) {
            let key = format!("{}/{shelf}/{key}", self.serial);
            if row.is_none() {
                self.keys.remove(&key);
            } else if !self.keys.contains(&key) {
                self.keys.insert(key.clone());
            }
            filed.set(Shelf::Match, key, row.map(String::from));
        }
        filed
    }

    /// Deletes every row, unless they are those of [`MAIN`].
    pub fn delete_all(&mut self) -> Save {
        let mut deleted = Save::default();
        for key in std::mem::take(&mut self.keys) {
            deleted.set(Shelf::Match, key, None);
        }
        deleted
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn game(tick: &str) -> Save {
        let mut game = Save::default();
        game.set(Shelf::World, "world".into(), Some(tick.into()));
        game.set(Shelf::Section, "0,4,-1".into(), Some("blocks".into()));
        game
    }

    #[test]
    fn each_match_gets_its_own_rows_back_and_those_of_a_closed_one_are_deleted() {
        let mut save = game("main");
        for serial in [1, 2, 10] {
            let description =
                Description { id: "a".into(), world: "flat".into(), entry: Entry::Public };
            save.merge(MatchRows::new(serial, &Save::default()).file(game(&serial.to_string())));
            if serial != 2 {
                save.merge(describe(serial, Some(&description)));
            }
        }
        let saved = SavedMatches::read(&save);
        assert_eq!(saved.main, Some(game("main")));
        let games: Vec<_> =
            saved.others.into_iter().map(|(serial, (_, game))| (serial, game)).collect();
        assert_eq!(games, [(1, game("1")), (10, game("10"))]);
        assert_eq!(saved.clean_up, MatchRows::new(2, &game("2")).delete_all());
        assert_eq!(saved.last_serial, 10);
    }
}
