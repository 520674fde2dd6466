//! Reads a save of version 1 or 2, which belonged to one world and had one table for everything.

use super::error::StoreFault;
use super::schema::{parse, select};
use crate::router::{Entry, MAIN, MatchRecord, SavedMatch};
use crate::save::ServerSave;
use rusqlite::Connection;
use secondwind_game::Save;
use secondwind_protocol::Name;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};

/// The parts of the `access` row that today's lists do not have.
#[derive(Default, Deserialize)]
#[serde(default)]
struct OldAccess {
    /// Version 1 saved bans as bare names.
    banned: BTreeSet<String>,
    /// Deleted accounts whose players no tick had removed yet.
    to_forget: BTreeSet<Name>,
}

/// The row `N` on the shelf `match`. The rows of that match's game are `N/KIND/KEY`.
#[derive(Deserialize)]
struct OldMatch {
    id: Name,
    /// The name of a world that the server offered, or else where to load it from.
    world: String,
    entry: Entry,
}

/// Reads the save of the world with this name. Its own game becomes that world's `main`.
pub(super) fn read(db: &Connection, world: &str) -> Result<ServerSave, StoreFault> {
    let mut save = ServerSave::default();
    let mut old_access = OldAccess::default();
    let mut records = BTreeMap::new();
    let mut games = BTreeMap::<u64, Save>::new();
    let rows = select::<(String, String, String)>(db, "SELECT shelf, key, value FROM rows")?;
    for (shelf, key, value) in rows {
        let what = || format!("{shelf} {key:?}");
        let damaged = || StoreFault::Damaged(format!("there is no such row as {}", what()));
        let (number, kind, own_key) = match (&*shelf, &Vec::from_iter(key.splitn(3, '/'))[..]) {
            ("account", _) => {
                save.accounts.by_name.insert(key.clone(), parse(what(), &value)?);
                continue;
            }
            ("access", _) => {
                (save.accounts.access, old_access) =
                    (parse(what(), &value)?, parse(what(), &value)?);
                continue;
            }
            ("match", &[number]) => {
                let number: u32 = number.parse().map_err(|_| damaged())?;
                records.insert(number.into(), record_of(parse(what(), &value)?, world));
                continue;
            }
            ("match", &[number, kind, key]) => (number.parse().map_err(|_| damaged())?, kind, key),
            (kind, _) => (0, kind, &*key),
        };
        let kind = kind.parse().map_err(|_| damaged())?;
        games.entry(number).or_default().set(kind, own_key.to_owned(), Some(value));
    }
    for name in old_access.banned {
        save.accounts.access.bans.entry(name).or_default();
    }
    if games.contains_key(&0) {
        records.insert(0, MatchRecord::new(MAIN, world, Entry::Public));
    }
    // Rows that have no record are what a kill left of a closed match.
    for (number, mut record) in records {
        let game = games.remove(&number).unwrap_or_default();
        // `account delete` used to miss the matches that were not running.
        let is_deleted = |name: &Name| {
            old_access.to_forget.contains(name) || !save.accounts.by_name.contains_key(&**name)
        };
        record.to_forget = game.players().map(|player| player.name).filter(is_deleted).collect();
        save.matches.insert(number, SavedMatch { record, game });
    }
    Ok(save)
}

fn record_of(OldMatch { id, world, entry }: OldMatch, own_world: &str) -> MatchRecord {
    let source = (world != own_world).then(|| world.clone());
    MatchRecord { source, ..MatchRecord::new(&id, &world, entry) }
}
