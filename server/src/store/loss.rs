//! Notices that a save has lost commits, which SQLite does not: it ignores a log that is missing,
//! and reads a damaged one only as far as it is good.
//!
//! So the time of each commit is written both in the save and in a small file beside it.

use super::{file, schema};
use rusqlite::Connection;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

pub(super) fn record_of(path: &Path) -> PathBuf {
    path.with_added_extension("last")
}

/// Records a commit that is on the disk. A record that is stale or missing raises no false alarm,
/// so it is not synced, and a failure to write it fails no commit.
pub(super) fn record_commit(path: &Path, saved_at_ms: i64) {
    // It is written in place and at one width, so that a kill cannot leave it empty.
    let record = File::options().write(true).create(true).truncate(false).open(record_of(path));
    let _ = record.and_then(|mut file| file.write_all(format!("{saved_at_ms:20}\n").as_bytes()));
}

fn recorded_commit(path: &Path) -> Option<i64> {
    fs::read_to_string(record_of(path)).ok()?.trim().parse().ok()
}

/// Makes way for a new save at `path`, and warns if there has been one before.
pub(super) fn warn_of_missing_save(path: &Path) -> std::io::Result<()> {
    if let Some(aside) = file::set_aside(path, "aside")? {
        tracing::warn!(
            save = ?path,
            log = ?file::log_of(&aside),
            "the save is missing, so its state is lost and a new world begins; its log is kept"
        );
    } else if recorded_commit(path).is_some() {
        tracing::warn!(save = ?path, "the save is missing, so its state is lost and a new world begins");
    }
    super::folder::remove(&record_of(path))
}

/// Warns if the save at `path` is not all that was committed, or may not be.
pub(super) fn warn_of_lost_commits(
    path: &Path,
    db: &Connection,
    has_log: bool,
) -> rusqlite::Result<()> {
    let last = schema::last_commit(db)?;
    let recorded = recorded_commit(path);
    if let Some(recorded) = recorded.filter(|&recorded| recorded > last.saved_at_ms) {
        let lost_ms = (last.saved_at_ms > 0).then(|| recorded - last.saved_at_ms);
        tracing::warn!(
            save = ?path,
            lost_seconds = lost_ms.map(|ms| ms as f64 / 1000.0),
            "state has been lost: the save is older than the last one made here; \
             its -wal file is missing or damaged, or a backup has been restored"
        );
    } else if schema::has_lost_every_commit(db)? {
        tracing::warn!(
            save = ?path,
            "state has been lost: the save is empty, since its -wal file is missing or damaged"
        );
    } else if last.open && !has_log && recorded.is_none() {
        tracing::warn!(
            save = ?path,
            "the save was not closed and its -wal file is missing, so its latest state may be lost"
        );
    }
    Ok(())
}
