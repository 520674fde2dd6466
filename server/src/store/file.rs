//! The files of one save, and the ways to connect to them.

use super::error::StoreFault;
use super::folder::{self, Readers};
use super::schema;
use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The length of SQLite's file header.
const HEADER_BYTES: usize = 100;
/// The header's byte that is 1 until a file is put in WAL mode, and 2 from then on.
const WRITE_VERSION_AT: usize = 18;

/// The write-ahead log of the save at `path`.
pub(super) fn log_of(path: &Path) -> PathBuf {
    beside(path, "-wal")
}

/// The index of that log, which SQLite can always make again.
pub(super) fn index_of(path: &Path) -> PathBuf {
    beside(path, "-shm")
}

/// SQLite keeps its files beside the one that a link leads to.
fn beside(path: &Path, suffix: &str) -> PathBuf {
    with_suffix(fs::canonicalize(path).as_deref().unwrap_or(path), suffix)
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Connects so that reading changes no byte of the save, its log or the log's index.
pub(super) fn reader(path: &Path) -> Result<Connection, StoreFault> {
    let found = fs::metadata(path)?;
    // SQLite would take an empty file for a new database, and delete its log.
    if !found.is_file() || found.len() < HEADER_BYTES as u64 {
        return Err(StoreFault::Damaged("it is empty, or not a Secondwind save".into()));
    }
    let is_busy =
        |error: rusqlite::Error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy);
    if connect_alone(path).is_err_and(is_busy) {
        // Whoever has the save open keeps its index, and a reader has to share that.
        return connect(path).map_err(Into::into);
    }
    if !fs::metadata(log_of(path)).is_ok_and(|log| log.len() > 0) {
        return connect_alone(path).map_err(Into::into);
    }
    // SQLite plays any log into any file, which would mix two states. These look at the main file
    // now, because closing it drops all the locks that this process has on it.
    if !is_in_wal_mode(path)? {
        return Err(StoreFault::ForeignLog);
    }
    let in_main = connect_without_log(path).and_then(|db| schema::last_commit(&db));
    let db = connect_alone(path)?;
    // A kill during a checkpoint may leave a main file that cannot be read without its log.
    if let (Ok(in_main), Ok(in_log)) = (in_main, schema::last_commit(&db))
        && !(in_log.follows_ms..=in_log.saved_at_ms).contains(&in_main.saved_at_ms)
    {
        return Err(StoreFault::ForeignLog);
    }
    Ok(db)
}

/// Connects for writing, in WAL mode.
pub(super) fn writer(path: &Path) -> rusqlite::Result<Connection> {
    // A save holds a private key, and one that was copied here may be open to all.
    for file in [path, &log_of(path), &index_of(path)] {
        match folder::restrict(file, Readers::Owner) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                tracing::warn!(%error, ?file, "cannot keep others from reading the save");
            }
            _ => {}
        }
    }
    let db = connect(path)?;
    db.execute_batch("PRAGMA synchronous = FULL; PRAGMA journal_mode = WAL")?;
    // A game only writes, and the system caches the file anyway. A negative size is in KiB.
    db.pragma_update(None, "cache_size", -512)?;
    keep_log_on_close(&db, false)?;
    Ok(db)
}

/// Copies the log into the main file, as far as other programs' reads allow. Returns whether
/// that was all of it.
pub(super) fn checkpoint(db: &Connection) -> rusqlite::Result<bool> {
    db.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |row| {
        let (busy, in_log, copied): (bool, i64, i64) = row.try_into()?;
        Ok(!busy && copied == in_log)
    })
}

/// Closing otherwise copies the log into the main file, and deletes it.
pub(super) fn keep_log_on_close(db: &Connection, keep: bool) -> rusqlite::Result<()> {
    db.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep)?;
    Ok(())
}

/// Connects to a file that exists. Closing leaves a log only if there was one.
pub(super) fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(path, flags)?;
    keep_log_on_close(&db, log_of(path).exists())?;
    Ok(db)
}

/// A connection that shuts out all others keeps the log's index in memory, not in the `-shm` file.
fn connect_alone(path: &Path) -> rusqlite::Result<Connection> {
    let db = connect(path)?;
    db.busy_timeout(Duration::ZERO)?;
    db.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA schema_version")?;
    Ok(db)
}

fn connect_without_log(path: &Path) -> rusqlite::Result<Connection> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)
}

/// A backup is not in WAL mode, so a log beside one is never its own.
pub(super) fn is_in_wal_mode(path: &Path) -> io::Result<bool> {
    let mut header = [0; HEADER_BYTES];
    File::open(path)?.read_exact(&mut header)?;
    Ok(header[WRITE_VERSION_AT] != 1)
}

/// Clears the way for a new save at `path`. What is there of a save and its log is kept under a
/// new name with this `label`, which is returned.
pub(super) fn set_aside(path: &Path, label: &str) -> io::Result<Option<PathBuf>> {
    // The log of a link stays beside the file that the link leads to.
    let (log, index) = (with_suffix(path, "-wal"), with_suffix(path, "-shm"));
    folder::remove(&index)?;
    if !path.try_exists()? && !log.try_exists()? {
        return Ok(None);
    }
    let mut names = (1_u64..).map(|number| path.with_added_extension(format!("{label}-{number}")));
    let aside = names
        .find(|name| !name.exists() && !log_of(name).exists())
        .expect("a folder cannot hold every number");
    for (from, to) in [(path, &aside), (&log, &log_of(&aside))] {
        if from.try_exists()? {
            fs::rename(from, to)?;
        }
    }
    Ok(Some(aside))
}
