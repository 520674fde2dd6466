//! Opens a data folder's save, and takes into it each `WORLD.sqlite` that it finds beside it: the
//! saves that each world had up to version 2, or a backup that has been put there to be restored.

use super::error::{StoreError, StoreFault, with_path};
use super::folder::{self, Folder, SAVE};
use super::schema::{self, Identity};
use super::{Store, file, legacy, loss};
use crate::accounts;
use crate::names::free_variant;
use crate::router::{MAIN, SavedMatch};
use crate::save::ServerSave;
use secondwind_protocol::limits::check_name;
use secondwind_worlds::WORLDS;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A folder's save, read and not yet changed.
pub(crate) struct Opened {
    pub store: Store,
    pub save: ServerSave,
    pub identity: Identity,
    /// Whether `save` is more than the file holds in the current version.
    pub is_migrated: bool,
    /// The names of the other files that `save` includes.
    pub imported: Vec<String>,
    /// The file that the server's own world has come from.
    pub source: PathBuf,
}

/// One file's contents.
struct Found {
    name: String,
    save: ServerSave,
    identity: Identity,
    is_old: bool,
}

/// `worlds` has the names of those that the server offers, with its own first.
pub(crate) fn open(
    data: &Folder,
    worlds: &[&str],
    uses_tickets: bool,
) -> Result<Opened, StoreError> {
    let store = Store::open(&data.file(SAVE))?;
    // A kill may have come between an import's commit and this.
    retire(data, &store.read(schema::read_imported)?)?;
    let own = read(&store, SAVE.into(), worlds[0])?;
    let is_first_start = own.save == ServerSave::default();
    let (mut source, mut others) = (data.file(SAVE), Vec::new());
    for world in old_worlds(data, worlds, is_first_start)? {
        let name = format!("{world}.sqlite");
        let path = data.file(&name);
        let found = read(&Store::open(&path)?, name, &world)?;
        let is_played = own.save.matches.values().any(|it| it.record.world == world);
        if is_played || !(is_first_start || found.is_old) {
            return Err(StoreError { path, fault: StoreFault::SecondSave });
        }
        source = if world == worlds[0] { path } else { source };
        others.push(found);
    }
    let imported: Vec<_> = others.iter().map(|found| found.name.clone()).collect();
    let is_migrated = own.is_old || !imported.is_empty();
    let all: Vec<_> = std::iter::once(own).chain(others).collect();
    let identity = all.iter().map(|found| &found.identity).find(|it| it.fingerprint.is_some());
    let identity = identity.cloned().unwrap_or_default();
    let save = match is_migrated {
        true => merge(all, uses_tickets),
        false => all.into_iter().next().map(|own| own.save).unwrap_or_default(),
    };
    Ok(Opened { store, save, identity, is_migrated, imported, source })
}

/// Reads a file of any version. Up to version 2, a file did not name its `world`.
fn read(store: &Store, name: String, world: &str) -> Result<Found, StoreError> {
    store.read(|db| {
        let identity = schema::read_identity(db)?;
        let is_old = schema::version(db)? < schema::VERSION;
        let save = if is_old { legacy::read(db, world)? } else { schema::read(db)? };
        Ok(Found { name, save, identity, is_old })
    })
}

/// The worlds that have a file in the folder, with the server's own first.
///
/// People also keep backups in the folder, whose stale operators and secrets must not come back. So
/// a file counts only if a server has played it, or it is named after a world that is known.
fn old_worlds(
    data: &Folder,
    offered: &[&str],
    is_first_start: bool,
) -> Result<Vec<String>, StoreError> {
    let folder = data.file("");
    let entries: Vec<_> =
        with_path(&folder, || Ok(fs::read_dir(&folder)?.collect::<io::Result<_>>()?))?;
    let mut worlds = Vec::new();
    for entry in entries {
        let name = fs::DirEntry::file_name(&entry).to_string_lossy().into_owned();
        let world = name.strip_suffix(".sqlite").filter(|world| check_name(world).is_ok());
        let Some(world) = world else { continue };
        let is_known = offered.contains(&world) || WORLDS.iter().any(|(known, _)| *known == world);
        let may_be_played = || is_known || is_played_version_1(&entry.path());
        if world == offered[0]
            || loss::record_of(&entry.path()).exists()
            || (is_first_start && may_be_played())
        {
            worlds.push(world.to_owned());
        } else if is_first_start {
            tracing::warn!(
                file = name,
                "taken for a backup and left as it is; if it is a world's save, serve that world once"
            );
        }
    }
    worlds.sort_by_key(|world| (world != offered[0], world.clone()));
    Ok(worlds)
}

/// Version 1 left no record of its commits, but its first put the file in WAL mode.
fn is_played_version_1(path: &Path) -> bool {
    let version = || file::reader(path).ok().and_then(|db| schema::version(&db).ok());
    file::is_in_wal_mode(path).unwrap_or(false) && version() == Some(1)
}

/// Makes one save of several. An earlier one has the better claim to a name or a code.
fn merge(all: Vec<Found>, uses_tickets: bool) -> ServerSave {
    let each: Vec<_> = all.iter().map(|found| (&*found.name, &found.save.accounts)).collect();
    let (accounts, renames) = accounts::merge(&each, uses_tickets);
    let mut merged = ServerSave { accounts, ..ServerSave::default() };
    let mut codes = BTreeSet::from([MAIN.to_owned()]);
    let mut worlds_with_main = BTreeSet::new();
    for (Found { name: file, save, is_old, .. }, renames) in all.into_iter().zip(renames) {
        let first_number = merged.matches.keys().max().map_or(1, |last| last + 1);
        // Within one save, the newest match has the best claim to a code.
        for (number, SavedMatch { mut record, mut game }) in save.matches.into_iter().rev() {
            let is_main = record.is_main() && (number == 0 || !is_old);
            let has_own_code = match is_main {
                true => worlds_with_main.insert(record.world.clone()),
                false => codes.insert(record.code.to_ascii_lowercase()),
            };
            if !has_own_code {
                let code = free_variant(&record.code, |it| codes.insert(it.to_ascii_lowercase()));
                tracing::warn!(
                    "the code {} is taken, so that match of {file} is now {code}",
                    record.code
                );
                record.code = code.into();
            }
            let rename = |name| renames.get(name).map(|new: &String| new.as_str().into());
            game.rename_players(|name| renames.get(name).map(|new| new.as_str().into()));
            let to_forget = record.to_forget.iter();
            record.to_forget = to_forget.map(|it| rename(&**it).unwrap_or(it.clone())).collect();
            merged.matches.insert(first_number + number, SavedMatch { record, game });
        }
    }
    merged
}

/// Renames the files that the folder's save has taken in, so that they are taken in only once.
pub(super) fn retire(data: &Folder, names: &[String]) -> Result<(), StoreError> {
    for path in names.iter().map(|name| data.file(name)) {
        let kept_as = with_path(&path, || {
            let kept_as = file::set_aside(&path, "migrated")?;
            folder::remove(&loss::record_of(&path))?;
            Ok(kept_as)
        })?;
        if let Some(kept_as) = kept_as {
            tracing::info!(file = ?path, ?kept_as, "its accounts and games are now in {SAVE}");
        }
    }
    Ok(())
}
