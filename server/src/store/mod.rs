//! A world's save: one SQLite file, changed one whole tick at a time.

pub(crate) mod folder;
pub(crate) mod saver;

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use secondwind_game::Save;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// "SWND", which tells a save from any other SQLite file.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"SWND");

/// Entry N turns version N into version N + 1. Add to the end; never change what has shipped.
const MIGRATIONS: &[&str] = &["CREATE TABLE rows (
    shelf TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (shelf, key)
) STRICT"];

/// Why a save could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
#[non_exhaustive]
pub struct StoreError {
    /// The file.
    pub path: PathBuf,
    /// What is the matter with it.
    pub fault: StoreFault,
}

/// The kinds of [`StoreError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreFault {
    /// The file is corrupt, or is not a save.
    #[error("the save is damaged ({0}); restore a backup, or move it away to start a new world")]
    Damaged(String),
    /// A later Secondwind wrote the file, with this schema version.
    #[error("the save has version {0}, newer than this program's {max}; upgrade Secondwind",
        max = MIGRATIONS.len())]
    Newer(u32),
    /// A backup would have replaced the file.
    #[error("it already exists, and a backup never overwrites")]
    Exists,
    /// The disk failed, or is full.
    #[error("{0}")]
    Disk(io::Error),
}

impl From<io::Error> for StoreFault {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::AlreadyExists { Self::Exists } else { Self::Disk(error) }
    }
}

/// Sorts SQLite's errors into those of the file and those of the disk.
fn sql_fault(error: rusqlite::Error) -> StoreFault {
    match error.sqlite_error_code() {
        None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
            StoreFault::Damaged(error.to_string())
        }
        Some(_) => StoreFault::Disk(io::Error::other(error)),
    }
}

/// Runs `work`, and names `path` in any error.
fn with_path<T>(
    path: &Path,
    work: impl FnOnce() -> Result<T, StoreFault>,
) -> Result<T, StoreError> {
    work().map_err(|fault| StoreError { path: path.to_owned(), fault })
}

/// An open save.
#[derive(Debug)]
pub struct Store {
    db: Connection,
    path: PathBuf,
}

impl Store {
    /// Opens the save at `path`, or makes an empty one. A file that is refused is not changed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        let path = path.as_ref();
        let mut log = path.as_os_str().to_owned();
        log.push("-wal");
        let log = Path::new(&log);
        if !with_path(path, || Ok(path.try_exists()?))? {
            // The log of a save that was moved away must not be played into the new one.
            if log.exists() {
                with_path(log, || Ok(fs::remove_file(log)?))?;
            }
            // It appears whole or not at all, so an empty file is always a damaged one.
            Self::in_memory()?.backup(path)?;
        }
        with_path(path, || {
            let crashed = log.exists();
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let mut db = Connection::open_with_flags(path, flags).map_err(sql_fault)?;
            // Closing would fold a crash's log into the file. That waits for the first commit.
            db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, crashed).map_err(sql_fault)?;
            let version = inspect(&db)?;
            db.execute_batch("PRAGMA synchronous = FULL").map_err(sql_fault)?;
            migrate(&mut db, version).map_err(sql_fault)?;
            Ok(Self { db, path: path.to_owned() })
        })
    }

    /// An empty save that lasts as long as this value.
    pub fn in_memory() -> Result<Self, StoreError> {
        let path = Path::new(":memory:");
        with_path(path, || {
            let mut db = Connection::open_in_memory().map_err(sql_fault)?;
            db.pragma_update(None, "application_id", APPLICATION_ID).map_err(sql_fault)?;
            migrate(&mut db, 0).map_err(sql_fault)?;
            Ok(Self { db, path: path.to_owned() })
        })
    }

    /// All that has been committed.
    pub fn load(&self) -> Result<Save, StoreError> {
        with_path(&self.path, || {
            let mut save = Save::default();
            let mut query =
                self.db.prepare("SELECT shelf, key, value FROM rows").map_err(sql_fault)?;
            for row in query.query_map([], |row| row.try_into()).map_err(sql_fault)? {
                let (shelf, key, value): (String, String, String) = row.map_err(sql_fault)?;
                let unknown = |_| StoreFault::Damaged(format!("there is no shelf {shelf:?}"));
                save.set(shelf.parse().map_err(unknown)?, key, Some(value));
            }
            Ok(save)
        })
    }

    /// Writes all of `changes` or none, and returns once they are on the disk.
    pub fn commit(&mut self, changes: &Save) -> Result<(), StoreError> {
        with_path(&self.path, || write(&mut self.db, changes).map_err(sql_fault))
    }

    /// Copies all that has been committed to a new file, which appears whole or not at all.
    pub fn backup(&self, to: &Path) -> Result<(), StoreError> {
        with_path(to, || {
            let draft = folder::draft(to)?;
            let name = draft.path().as_os_str().as_encoded_bytes();
            self.db.execute("VACUUM INTO CAST(? AS TEXT)", [name]).map_err(sql_fault)?;
            draft.as_file().sync_all()?;
            draft.persist_noclobber(to).map_err(io::Error::from)?;
            Ok(())
        })
    }
}

/// The schema version of a save that is whole and ours.
fn inspect(db: &Connection) -> Result<usize, StoreFault> {
    let number =
        |name| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0)).map_err(sql_fault);
    if number("application_id")? != APPLICATION_ID {
        return Err(StoreFault::Damaged("it is empty, or not a Secondwind save".into()));
    }
    let version = number("user_version")?.cast_unsigned();
    if version as usize > MIGRATIONS.len() {
        return Err(StoreFault::Newer(version));
    }
    let verdict: String =
        db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0)).map_err(sql_fault)?;
    if verdict == "ok" { Ok(version as usize) } else { Err(StoreFault::Damaged(verdict)) }
}

fn migrate(db: &mut Connection, from: usize) -> rusqlite::Result<()> {
    let change = db.transaction()?;
    for (migration, version) in MIGRATIONS.iter().zip(1..).skip(from) {
        change.execute_batch(migration)?;
        change.pragma_update(None, "user_version", version)?;
    }
    change.commit()
}

fn write(db: &mut Connection, changes: &Save) -> rusqlite::Result<()> {
    // Set here rather than on opening, so that a save which the game refuses stays as it was.
    db.pragma_update(None, "journal_mode", "WAL")?;
    db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    let change = db.transaction()?;
    let mut put = change.prepare_cached(
        "INSERT INTO rows VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value",
    )?;
    let mut delete = change.prepare_cached("DELETE FROM rows WHERE shelf = ? AND key = ?")?;
    for (shelf, key, value) in changes.rows() {
        let shelf: &str = shelf.into();
        match value {
            Some(value) => put.execute((shelf, key, value))?,
            None => delete.execute((shelf, key))?,
        };
    }
    drop(put);
    drop(delete);
    change.commit()
}
