//! The data folder: a server's saves, certificate and admin token.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub(crate) const ADMIN_ADDR: &str = "admin.addr";
pub(crate) const ADMIN_TOKEN: &str = "admin.token";
pub(crate) const DOWNED: &str = "downed-state.json";
const DRAFT_PREFIX: &str = ".draft-";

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
    _lock: File,
}

impl Folder {
    pub fn lock(path: &Path) -> Result<Self, TryLockError> {
        let lock = fs::create_dir_all(path)
            .and_then(|()| File::options().create(true).append(true).open(path.join("lock")))
            .map_err(TryLockError::Error)?;
        lock.try_lock()?;
        // A kill may have left a draft behind. One that cannot be removed does no harm.
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }
}

/// A temporary file beside `path`, to be renamed to it. Only its owner can read it.
pub(super) fn draft(path: &Path) -> io::Result<NamedTempFile> {
    let path = std::path::absolute(path)?;
    NamedTempFile::with_prefix_in(DRAFT_PREFIX, path.parent().unwrap_or(&path))
}

/// Writes a file so that a reader, or a crash, finds either all the old text or all the new.
pub(crate) fn replace(path: &Path, text: &str, readers: Readers) -> io::Result<()> {
    let mut draft = draft(path)?;
    draft.write_all(text.as_bytes())?;
    restrict(draft.path(), readers)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

#[cfg(unix)]
fn restrict(path: &Path, readers: Readers) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(readers as u32))
}

/// Elsewhere a file has its folder's permissions.
#[cfg(not(unix))]
fn restrict(_: &Path, _: Readers) -> io::Result<()> {
    Ok(())
}
