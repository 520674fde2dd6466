//! A data folder's save: one SQLite file, changed one whole batch at a time.

// The parts, in layers from the top down. Each imports only from the layers below its own.

pub(crate) mod saver;

pub(crate) mod guard;

pub(crate) mod import;

mod legacy;
mod loss;

mod file;

pub(crate) mod folder;
mod schema;

mod draft;
mod error;

pub use error::{StoreError, StoreFault};
pub(crate) use schema::{Identity, PemPair};

use crate::save::{Batch, ServerSave};
use draft::Draft;
use error::with_path;
use rusqlite::{Connection, TransactionBehavior};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// An open save.
#[derive(Debug)]
pub struct Store {
    path: PathBuf,
    db: Database,
}

#[derive(Debug)]
enum Database {
    Memory(Connection),
    /// A file that has had no commit. Each read connects anew and leaves no trace, so a save that
    /// the game goes on to refuse stays as it was.
    Untouched,
    Writing(Connection),
}

impl Store {
    /// Opens the save at `path`, or makes an empty one. A save is not changed until the first
    /// commit. If it has lost commits, a warning is logged.
    fn open(path: &Path) -> Result<Self, StoreError> {
        let mut path = path.to_owned();
        // SQLite keeps its log beside the file that a link leads to, so that is the one to watch.
        if path.is_symlink() {
            path = with_path(&path, || Ok(path.canonicalize()?))?;
        }
        let path = path.as_path();
        if !with_path(path, || Ok(path.try_exists()?))? {
            with_path(path, || Ok(loss::warn_of_missing_save(path)?))?;
            // It appears whole or not at all, so an empty file is always a damaged one.
            Self::in_memory()?.backup(path)?;
        }
        let has_log = file::log_of(path).exists();
        let store = Self { path: path.to_owned(), db: Database::Untouched };
        store.read(|db| {
            schema::check(db)?;
            loss::warn_of_lost_commits(path, db, has_log).map_err(Into::into)
        })?;
        Ok(store)
    }

    /// An empty save that lasts as long as this value.
    pub fn in_memory() -> Result<Self, StoreError> {
        let path = Path::new(":memory:");
        with_path(path, || {
            let db = Connection::open_in_memory()?;
            db.pragma_update(None, "application_id", schema::APPLICATION_ID)?;
            schema::migrate(&db)?;
            Ok(Self { path: path.to_owned(), db: Database::Memory(db) })
        })
    }

    /// All that has been committed.
    pub fn load(&self) -> Result<ServerSave, StoreError> {
        self.read(schema::read)
    }

    /// Writes all of `batch` or none, and returns once it is on the disk.
    pub fn commit(&mut self, batch: &Batch) -> Result<(), StoreError> {
        self.write(|db| schema::write(db, batch))
    }

    /// Copies all that has been committed to a new file, which appears whole or not at all. Only
    /// its owner can read it, since a server's save holds the key of its self-signed certificate.
    pub fn backup(&self, to: &Path) -> Result<(), StoreError> {
        let draft = self.draft_copy(to)?;
        with_path(to, || Ok(draft.publish()?))
    }

    fn draft_copy(&self, to: &Path) -> Result<Draft, StoreError> {
        self.copy_into(with_path(to, || Ok(Draft::of(to)?))?, to)
    }

    /// Fills an empty draft of the file `to`.
    fn copy_into(&self, draft: Draft, to: &Path) -> Result<Draft, StoreError> {
        let name = draft.path().as_os_str().as_encoded_bytes();
        let copied = self.read(|db| Ok(db.execute("VACUUM INTO CAST(? AS TEXT)", [name])))?;
        with_path(to, || {
            let marked = copied.and_then(|_| schema::mark_closed(&file::connect(draft.path())?));
            marked.map_err(|error| match error {
                // SQLite's own message may name the draft, but that of its code does not.
                rusqlite::Error::SqliteFailure(code, _) => {
                    StoreFault::from(rusqlite::Error::SqliteFailure(code, None))
                }
                error => StoreFault::from(error),
            })
        })?;
        Ok(draft)
    }

    fn read<T>(
        &self,
        query: impl FnOnce(&Connection) -> Result<T, StoreFault>,
    ) -> Result<T, StoreError> {
        with_path(&self.path, || match &self.db {
            Database::Memory(db) | Database::Writing(db) => query(db),
            Database::Untouched => query(&file::reader(&self.path)?),
        })
    }

    /// Makes `change` in one transaction.
    fn write(
        &mut self,
        change: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<(), StoreError> {
        let written = self.db.write(&self.path, change);
        with_path(&self.path, || written.map_err(Into::into))
    }

    /// Lets go of the files without writing to them or deleting any, since they may not be ours.
    fn abandon(&mut self) {
        if let Database::Writing(db) = std::mem::replace(&mut self.db, Database::Untouched) {
            // This only sets a flag.
            let _ = file::keep_log_on_close(&db, true);
        }
    }
}

impl Database {
    fn write(
        &mut self,
        path: &Path,
        change: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> rusqlite::Result<()> {
        match self {
            Self::Memory(db) => {
                let transaction = db.transaction()?;
                change(&transaction)?;
                transaction.commit()
            }
            Self::Untouched => {
                *self = Self::Writing(file::writer(path)?);
                self.write(path, change)
            }
            Self::Writing(db) => {
                // This has work to do only after a kill, or if the last one was held up.
                let main_is_current = file::checkpoint(db).unwrap_or(false);
                let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
                schema::migrate(&transaction)?;
                change(&transaction)?;
                let saved_at_ms = schema::mark_commit(&transaction, main_is_current)?;
                transaction.commit()?;
                loss::record_commit(path, saved_at_ms);
                // The commit is safe in the log. This makes the main file enough by itself.
                if let Err(error) = file::checkpoint(db) {
                    tracing::warn!(%error, save = ?path, "the latest state is only in the -wal file");
                }
                Ok(())
            }
        }
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Database::Writing(db) = &self.db {
            // A save that stays marked as open loses nothing, so this is not worth waiting for.
            let _ = db.busy_timeout(Duration::ZERO).and_then(|()| schema::mark_closed(db));
        }
    }
}
