//! The tables of a save, and the SQL that reads and writes them.

use super::error::{StoreFault, sql_fault};
use rusqlite::Connection;
use secondwind_game::Save;

/// "SWND", which tells a save from any other SQLite file.
pub(super) const APPLICATION_ID: i32 = i32::from_be_bytes(*b"SWND");

/// Entry N turns version N into version N + 1. Add to the end; never change what has shipped.
const MIGRATIONS: &[&str] = &[
    "CREATE TABLE rows (
    shelf TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (shelf, key)
) STRICT",
    "CREATE TABLE server (
    saved_at_ms INTEGER NOT NULL, follows_ms INTEGER NOT NULL, open INTEGER NOT NULL,
    fingerprint TEXT, certificate TEXT, key TEXT
) STRICT;
INSERT INTO server (saved_at_ms, follows_ms, open) VALUES (0, 0, FALSE)",
];

/// The version that this program writes.
pub(super) const VERSION: u32 = MIGRATIONS.len() as u32;

/// The first version that has the `server` table.
const WITH_SERVER_TABLE: u32 = 2;

/// Who the server was to its players when it last ran this save.
#[derive(Clone, Default)]
pub(crate) struct Identity {
    /// That of the certificate in use, which may have been the operator's own.
    pub fingerprint: Option<String>,
    /// The data folder's certificate. An operator's own is never stored.
    pub self_signed: Option<PemPair>,
}

/// A certificate and its private key, as PEM.
#[derive(Clone)]
pub(crate) struct PemPair {
    pub certificate: String,
    pub key: String,
}

/// What a save says about its last commit.
#[derive(Default)]
pub(super) struct LastCommit {
    /// When it was made, in milliseconds since 1970.
    pub saved_at_ms: i64,
    /// The same for the last commit that the main file was known to hold by then.
    pub follows_ms: i64,
    /// Whether the file has not been closed since, and so should have a log beside it.
    pub open: bool,
}

fn version(db: &Connection) -> rusqlite::Result<u32> {
    db.pragma_query_value(None, "user_version", |row| row.get(0)).map(i32::cast_unsigned)
}

/// Checks that a save is ours, is not too new, and is whole.
pub(super) fn check(db: &Connection) -> Result<(), StoreFault> {
    let id = db.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0));
    if id.map_err(sql_fault)? != APPLICATION_ID {
        return Err(StoreFault::Damaged("it is empty, or not a Secondwind save".into()));
    }
    let version = version(db).map_err(sql_fault)?;
    if version > VERSION {
        return Err(StoreFault::Newer(version));
    }
    let verdict: String =
        db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0)).map_err(sql_fault)?;
    if verdict == "ok" { Ok(()) } else { Err(StoreFault::Damaged(verdict)) }
}

/// Brings a save up to date. The caller holds a transaction.
pub(super) fn migrate(db: &Connection) -> rusqlite::Result<()> {
    for (migration, to) in MIGRATIONS.iter().zip(1..).skip(version(db)? as usize) {
        db.execute_batch(migration)?;
        db.pragma_update(None, "user_version", to)?;
    }
    Ok(())
}

pub(super) fn read_rows(db: &Connection) -> Result<Save, StoreFault> {
    let mut save = Save::default();
    let mut query = db.prepare("SELECT shelf, key, value FROM rows").map_err(sql_fault)?;
    for row in query.query_map([], |row| row.try_into()).map_err(sql_fault)? {
        let (shelf, key, value): (String, String, String) = row.map_err(sql_fault)?;
        let unknown = |_| StoreFault::Damaged(format!("there is no shelf {shelf:?}"));
        save.set(shelf.parse().map_err(unknown)?, key, Some(value));
    }
    Ok(save)
}

pub(super) fn write_rows(db: &Connection, changes: &Save) -> rusqlite::Result<()> {
    let mut put = db.prepare_cached(
        "INSERT INTO rows VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value",
    )?;
    let mut delete = db.prepare_cached("DELETE FROM rows WHERE shelf = ? AND key = ?")?;
    for (shelf, key, value) in changes.rows() {
        let shelf: &str = shelf.into();
        match value {
            Some(value) => put.execute((shelf, key, value))?,
            None => delete.execute((shelf, key))?,
        };
    }
    Ok(())
}

pub(super) fn read_identity(db: &Connection) -> rusqlite::Result<Identity> {
    if version(db)? < WITH_SERVER_TABLE {
        return Ok(Identity::default());
    }
    db.query_row("SELECT fingerprint, certificate, key FROM server", [], |row| {
        let (fingerprint, certificate, key): (_, Option<String>, Option<String>) =
            row.try_into()?;
        let self_signed =
            certificate.zip(key).map(|(certificate, key)| PemPair { certificate, key });
        Ok(Identity { fingerprint, self_signed })
    })
}

pub(super) fn write_identity(db: &Connection, identity: &Identity) -> rusqlite::Result<()> {
    let pair = identity.self_signed.as_ref();
    db.execute(
        "UPDATE server SET fingerprint = ?, certificate = ?, key = ?",
        (&identity.fingerprint, pair.map(|pair| &pair.certificate), pair.map(|pair| &pair.key)),
    )?;
    Ok(())
}

pub(super) fn last_commit(db: &Connection) -> rusqlite::Result<LastCommit> {
    if version(db)? < WITH_SERVER_TABLE {
        return Ok(LastCommit::default());
    }
    db.query_row("SELECT saved_at_ms, follows_ms, open FROM server", [], |row| {
        Ok(LastCommit { saved_at_ms: row.get(0)?, follows_ms: row.get(1)?, open: row.get(2)? })
    })
}

/// Notes the time of a commit, and returns it. It rises even if the clock is set back.
pub(super) fn mark_commit(db: &Connection, main_is_current: bool) -> rusqlite::Result<i64> {
    let mut mark = db.prepare_cached(
        "UPDATE server SET open = TRUE, follows_ms = iif(?, saved_at_ms, follows_ms),
            saved_at_ms = max(saved_at_ms + 1, CAST(unixepoch('subsec') * 1000 AS INTEGER))
        RETURNING saved_at_ms",
    )?;
    mark.query_row([main_is_current], |row| row.get(0))
}

/// Notes that the file needs no log beside it.
pub(super) fn mark_closed(db: &Connection) -> rusqlite::Result<()> {
    if version(db)? >= WITH_SERVER_TABLE {
        db.execute("UPDATE server SET open = FALSE", [])?;
    }
    Ok(())
}

/// Whether this is a version 1 save whose every commit has gone. Those went into WAL mode with
/// their first commit, and a small world then stayed in the log until a clean stop.
pub(super) fn has_lost_every_commit(db: &Connection) -> rusqlite::Result<bool> {
    let emptied =
        "SELECT journal_mode = 'wal' AND NOT EXISTS (SELECT 1 FROM rows) FROM pragma_journal_mode";
    Ok(version(db)? == 1 && db.query_row(emptied, [], |row| row.get(0))?)
}
