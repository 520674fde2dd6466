//! Why a save could not be read or written.

use std::io;
use std::path::{Path, PathBuf};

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
    #[error("the save has version {0}, newer than this program reads; upgrade Secondwind")]
    Newer(u32),
    /// A backup would have replaced the file.
    #[error("it already exists, and a backup never overwrites")]
    Exists,
    /// The disk failed or is full, or another program has locked the file.
    #[error("{0}")]
    Disk(io::Error),
    /// The write-ahead log beside the file does not go on from the state that the file holds.
    #[error(
        "the -wal file beside it belongs to another save, or another state of this one; move that away"
    )]
    ForeignLog,
    /// The file is named as a world's save, but the data folder's own save has that world already.
    #[error(
        "the folder's save is server.save.sqlite, and this is a second one; move this one away, or to \
         restore it, move the other away with its -wal and -shm files"
    )]
    SecondSave,
}

impl From<io::Error> for StoreFault {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::AlreadyExists { Self::Exists } else { Self::Disk(error) }
    }
}

/// Sorts SQLite's errors into those of the file and those of the disk.
impl From<rusqlite::Error> for StoreFault {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
        match error.sqlite_error_code() {
            None | Some(DatabaseCorrupt | NotADatabase | Unknown) => {
                Self::Damaged(error.to_string())
            }
            Some(_) => Self::Disk(io::Error::other(error)),
        }
    }
}

/// Runs `work`, and names `path` in any error.
pub(super) fn with_path<T>(
    path: &Path,
    work: impl FnOnce() -> Result<T, StoreFault>,
) -> Result<T, StoreError> {
    work().map_err(|fault| StoreError { path: path.to_owned(), fault })
}
