//! The data folder: a server's save, certificate and admin token.

use super::draft::{self, Draft};
use file_id::{FileId, get_file_id};
use parking_lot::Mutex;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

pub(crate) const ACME: &str = "acme";
pub(crate) const ADMIN_ADDR: &str = "admin.addr";
pub(crate) const ADMIN_TOKEN: &str = "admin.token";
/// No world can have a dot in its name, so no world's old `WORLD.sqlite` is called this.
pub(crate) const SAVE: &str = "server.save.sqlite";
pub(crate) const TRACES: &str = "traces";
pub(super) const DOWNED: &str = "downed-state.json";
const LOCK: &str = "lock";

/// Who may read a file.
#[derive(Clone, Copy)]
pub(crate) enum Readers {
    Owner = 0o600,
    Anyone = 0o644,
}

/// A data folder that no other server can open while this value lives. The system lets go of the
/// lock however the process ends, so a crash never leaves a stale one.
#[derive(Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    lock: Mutex<Lock>,
}

#[derive(Debug)]
struct Lock {
    _file: File,
    id: FileId,
}

impl Folder {
    pub fn lock(path: &Path) -> Result<Self, TryLockError> {
        let lock = take_lock(path)?;
        draft::sweep(path);
        Ok(Self { path: path.to_owned(), lock: Mutex::new(lock) })
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Whether the lock still holds, which it does not once its file has been deleted.
    pub fn is_ours(&self) -> bool {
        get_file_id(self.file(LOCK)).is_ok_and(|id| id == self.lock.lock().id)
    }

    /// Makes the folder and its lock again if they have gone, unless another server has done so.
    pub(super) fn keep(&self) -> io::Result<()> {
        if !self.is_ours() {
            let lock = take_lock(&self.path).map_err(|error| match error {
                TryLockError::WouldBlock => io::Error::other("another server has the data folder"),
                TryLockError::Error(error) => error,
            })?;
            *self.lock.lock() = lock;
        }
        Ok(())
    }
}

fn take_lock(folder: &Path) -> Result<Lock, TryLockError> {
    fs::create_dir_all(folder).map_err(TryLockError::Error)?;
    // Windows locks only a file that is open for reading or writing, and appending is neither.
    let path = folder.join(LOCK);
    let file = File::options().write(true).create(true).truncate(false).open(&path);
    let file = file.map_err(TryLockError::Error)?;
    file.try_lock()?;
    Ok(Lock { _file: file, id: get_file_id(path).map_err(TryLockError::Error)? })
}

/// Writes a file so that a reader, or a crash, finds either all the old text or all the new.
pub(crate) fn replace(path: &Path, text: &str, readers: Readers) -> io::Result<()> {
    draft_with(path, text, readers)?.replace()
}

/// Writes a new file, which appears whole or not at all. It never overwrites one.
pub(crate) fn create(path: &Path, text: &str, readers: Readers) -> io::Result<()> {
    draft_with(path, text, readers)?.publish()
}

fn draft_with(path: &Path, text: &str, readers: Readers) -> io::Result<Draft> {
    let draft = Draft::of(path)?;
    fs::write(draft.path(), text)?;
    restrict(draft.path(), readers)?;
    Ok(draft)
}

/// Deletes a file, if there is one.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

#[cfg(unix)]
pub(super) fn restrict(path: &Path, readers: Readers) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(readers as u32))
}

/// Elsewhere a file has its folder's permissions.
#[cfg(not(unix))]
pub(super) fn restrict(_: &Path, _: Readers) -> io::Result<()> {
    Ok(())
}
