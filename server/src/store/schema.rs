//! The tables of a save, and the SQL that reads and writes them.

use super::error::StoreFault;
use crate::router::{MatchChanges, SavedMatch};
use crate::save::{Batch, ServerSave};
use rusqlite::{Connection, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Display;

/// "SWND", which tells a save from any other SQLite file.
pub(super) const APPLICATION_ID: i32 = i32::from_be_bytes(*b"SWND");

/// Entry N turns the tables of version N into those of version N + 1. Add to the end; never change
/// what has shipped.
const MIGRATIONS: &[&str] = &[
    "CREATE TABLE rows (
    shelf TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (shelf, key)
) STRICT",
    "CREATE TABLE server (
    saved_at_ms INTEGER NOT NULL, follows_ms INTEGER NOT NULL, open INTEGER NOT NULL,
    fingerprint TEXT, certificate TEXT, key TEXT
) STRICT;
INSERT INTO server (saved_at_ms, follows_ms, open) VALUES (0, 0, FALSE)",
    // The transaction that runs this also writes what `legacy` has read from `rows`.
    "DROP TABLE rows;
CREATE TABLE accounts (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE access (value TEXT NOT NULL) STRICT;
CREATE TABLE matches (number INTEGER PRIMARY KEY, value TEXT NOT NULL) STRICT;
CREATE TABLE games (
    number INTEGER NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL,
    PRIMARY KEY (number, kind, key)
) STRICT;
CREATE TABLE imported (file TEXT NOT NULL) STRICT",
];

/// The version that this program writes.
pub(super) const VERSION: u32 = MIGRATIONS.len() as u32;

/// The first version that has the `server` table.
const WITH_SERVER_TABLE: u32 = 2;

/// Who the server was to its players when it last ran this save.
#[derive(Clone, Default)]
pub(crate) struct Identity {
    /// The fingerprint of the certificate in use, which may have been the operator's own.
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
    /// The time of the last commit that the main file was known to hold by then.
    pub follows_ms: i64,
    /// Whether the file has not been closed since, and so should have a log beside it.
    pub open: bool,
}

pub(super) fn version(db: &Connection) -> rusqlite::Result<u32> {
    db.pragma_query_value(None, "user_version", |row| row.get(0)).map(i32::cast_unsigned)
}

/// Checks that a save is ours, is not too new, and is whole.
pub(super) fn check(db: &Connection) -> Result<(), StoreFault> {
    let id = db.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0));
    if id? != APPLICATION_ID {
        return Err(StoreFault::Damaged("it is empty, or not a Secondwind save".into()));
    }
    let version = version(db)?;
    if version > VERSION {
        return Err(StoreFault::Newer(version));
    }
    let verdict: String = db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict == "ok" { Ok(()) } else { Err(StoreFault::Damaged(verdict)) }
}

/// Brings a save's tables up to date. The caller holds a transaction.
pub(super) fn migrate(db: &Connection) -> rusqlite::Result<()> {
    for (migration, to) in MIGRATIONS.iter().zip(1..).skip(version(db)? as usize) {
        db.execute_batch(migration)?;
        db.pragma_update(None, "user_version", to)?;
    }
    Ok(())
}

/// Every row of a query, as a tuple.
pub(super) fn select<T>(db: &Connection, sql: &str) -> Result<Vec<T>, StoreFault>
where
    T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
{
    let mut query = db.prepare(sql)?;
    query.query_map([], |row| row.try_into()).and_then(Iterator::collect).map_err(Into::into)
}

/// Reads a row's JSON. An error says `what` the row is.
pub(super) fn parse<T: DeserializeOwned>(what: impl Display, json: &str) -> Result<T, StoreFault> {
    serde_json::from_str(json).map_err(|why| StoreFault::Damaged(format!("{what}: {why}")))
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a saved type has only keys that JSON can hold")
}

/// Reads a save of the current version.
pub(super) fn read(db: &Connection) -> Result<ServerSave, StoreFault> {
    let mut save = ServerSave::default();
    for (name, value) in select::<(String, String)>(db, "SELECT name, value FROM accounts")? {
        let account = parse(format_args!("account {name:?}"), &value)?;
        save.accounts.by_name.insert(name, account);
    }
    for (value,) in select::<(String,)>(db, "SELECT value FROM access")? {
        save.accounts.access = parse("access", &value)?;
    }
    for (number, value) in select::<(u32, String)>(db, "SELECT number, value FROM matches")? {
        let record = parse(format_args!("match {number}"), &value)?;
        save.matches.insert(number.into(), SavedMatch { record, game: Default::default() });
    }
    let games = "SELECT number, kind, key, value FROM games";
    for (number, kind, key, value) in select::<(u32, String, String, String)>(db, games)? {
        let damaged = || StoreFault::Damaged(format!("match {number} has no place for {kind:?}"));
        let saved = save.matches.get_mut(&number.into()).ok_or_else(damaged)?;
        saved.game.set(kind.parse().map_err(|_| damaged())?, key, Some(value));
    }
    Ok(save)
}

/// Deletes all accounts and matches.
pub(super) fn clear(db: &Connection) -> rusqlite::Result<()> {
    db.execute_batch("DELETE FROM accounts; DELETE FROM matches; DELETE FROM games")
}

pub(super) fn write(db: &Connection, batch: &Batch) -> rusqlite::Result<()> {
    let run = |sql, values: &[&dyn rusqlite::ToSql]| db.prepare_cached(sql)?.execute(values);
    for (name, account) in &batch.accounts.by_name {
        match account {
            Some(account) => run("REPLACE INTO accounts VALUES (?, ?)", &[name, &json(account)])?,
            None => run("DELETE FROM accounts WHERE name = ?", &[name])?,
        };
    }
    if let Some(access) = &batch.accounts.access {
        run("REPLACE INTO access (rowid, value) VALUES (1, ?)", &[&json(access)])?;
    }
    let mut put = db.prepare_cached(
        "INSERT INTO games VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value",
    )?;
    let mut delete =
        db.prepare_cached("DELETE FROM games WHERE number = ? AND kind = ? AND key = ?")?;
    for (number, MatchChanges { record, clears_game, game }) in &batch.matches {
        let number = number.cast_signed();
        match record {
            Some(Some(it)) => run("REPLACE INTO matches VALUES (?, ?)", &[&number, &json(it)])?,
            Some(None) => run("DELETE FROM matches WHERE number = ?", &[&number])?,
            None => 0,
        };
        if *clears_game {
            run("DELETE FROM games WHERE number = ?", &[&number])?;
        }
        for (kind, key, value) in game.rows() {
            let kind: &str = kind.into();
            match value {
                Some(value) => put.execute((number, kind, key, value))?,
                None => delete.execute((number, kind, key))?,
            };
        }
    }
    Ok(())
}

/// The files whose contents this save has taken in, and which have yet to be moved out of the way.
pub(super) fn read_imported(db: &Connection) -> Result<Vec<String>, StoreFault> {
    if version(db)? < VERSION {
        return Ok(Vec::new());
    }
    Ok(select(db, "SELECT file FROM imported")?.into_iter().map(|(file,)| file).collect())
}

pub(super) fn write_imported(db: &Connection, files: &[String]) -> rusqlite::Result<()> {
    db.execute("DELETE FROM imported", [])?;
    files
        .iter()
        .try_for_each(|file| db.execute("INSERT INTO imported VALUES (?)", [file]).map(drop))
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
