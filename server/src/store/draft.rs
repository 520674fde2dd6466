//! Files that appear whole or not at all. Each is written as a draft, and then renamed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::{Builder, NamedTempFile};

const PREFIX: &str = ".draft-";
/// Marks a file that holds the folder of the draft whose name it shares.
const NOTE_SUFFIX: &str = ".note";
/// Enough random characters that a name which is free in one folder is free in another.
const RANDOM_CHARS: usize = 16;

/// A file that only its owner can read. Dropping it deletes it.
pub(super) struct Draft {
    file: NamedTempFile,
    target: PathBuf,
    _note: Option<NamedTempFile>,
}

impl Draft {
    /// A draft of `target`, in the same folder.
    pub fn of(target: &Path) -> io::Result<Self> {
        let file = Builder::new().prefix(PREFIX).make_in(folder_of(target)?, create)?;
        Ok(Self { file, target: target.to_owned(), _note: None })
    }

    /// A draft of `target`, with a note beside `save` by which [`sweep`] finds it after a kill.
    pub fn noted(target: &Path, save: &Path) -> io::Result<Self> {
        let folder = folder_of(target)?;
        let mut names = Builder::new();
        names.prefix(PREFIX).rand_bytes(RANDOM_CHARS).suffix(NOTE_SUFFIX);
        let mut note = names.make_in(folder_of(save)?, create)?;
        note.as_file_mut().write_all(folder.as_os_str().as_encoded_bytes())?;
        let name = note.path().file_stem().unwrap_or_default();
        let file = Builder::new().prefix(name).rand_bytes(0).make_in(folder, create)?;
        Ok(Self { file, target: target.to_owned(), _note: Some(note) })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Puts it in place of any file that has its name.
    pub fn replace(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist(&self.target)?;
        Ok(())
    }

    /// Gives it its name for good, unless a file has that already.
    pub fn publish(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist_noclobber(&self.target)?;
        // The name survives a loss of power once its folder is synced, which not all systems allow.
        let _ = File::open(folder_of(&self.target)?).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

/// Deletes the drafts that a kill has left in `folder`, and those elsewhere that it has notes of.
/// A draft that cannot be deleted does no harm.
pub(super) fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let Some(name) = name.to_str().filter(|name| name.starts_with(PREFIX)) else { continue };
        if let Some(draft) = name.strip_suffix(NOTE_SUFFIX)
            && let Ok(elsewhere) = fs::read_to_string(entry.path())
        {
            let _ = fs::remove_file(Path::new(&elsewhere).join(draft));
            let _ = fs::remove_file(Path::new(&elsewhere).join(format!("{draft}-journal")));
        }
        let _ = fs::remove_file(entry.path());
    }
}

fn folder_of(file: &Path) -> io::Result<PathBuf> {
    let mut folder = std::path::absolute(file)?;
    folder.pop();
    Ok(folder)
}

/// Unlike those of `tempfile`, its errors do not name the draft, which means nothing to a user.
fn create(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}
