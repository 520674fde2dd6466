//! Keeps a live server's save on the disk, whatever is done to its files meanwhile.
//!
//! SQLite goes on writing to a file that has been deleted or replaced, and reports success. So the
//! files are looked at around every commit, and written again from a copy in memory if need be.

use super::draft::Draft;
use super::error::with_path;
use super::folder::{self, Folder};
use super::import::{self, Opened};
use super::{Store, StoreError, file, schema};
use crate::save::Batch;
use file_id::{FileId, get_file_id};
use std::fs;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

/// A save that is known to be at its path.
pub(crate) struct GuardedStore {
    store: Store,
    /// Every batch so far, even one that the file has refused. A file that is copied over the save
    /// leaves nothing to read.
    copy: Store,
    folder: Arc<Folder>,
    files: Files,
}

impl GuardedStore {
    /// Makes the first write to a save, which records its identity and completes any migration.
    pub fn new(opened: Opened, folder: Arc<Folder>) -> Result<Self, StoreError> {
        let Opened { mut store, save, identity, is_migrated, imported, .. } = opened;
        let whole = Batch::from(save);
        let mut copy = Store::in_memory()?;
        copy.commit(&whole)?;
        copy.write(|db| schema::write_identity(db, &identity))?;
        store.write(|db| {
            if is_migrated {
                schema::clear(db)?;
                schema::write(db, &whole)?;
            }
            schema::write_imported(db, &imported)?;
            schema::write_identity(db, &identity)
        })?;
        if !imported.is_empty() {
            import::retire(&folder, &imported)?;
            store.write(|db| schema::write_imported(db, &[]))?;
        }
        let files = with_path(&store.path, || Ok(Files::at(&store.path)?))?;
        Ok(Self { store, copy, folder, files })
    }

    /// Copies every batch so far to a new file. It needs nothing of the data folder's disk.
    pub fn backup(&mut self, to: &Path) -> Result<(), StoreError> {
        self.copy.write(|db| schema::mark_commit(db, true).map(drop))?;
        // Without room for the note, a kill would at worst leave the draft behind.
        let draft = Draft::noted(to, &self.store.path).or_else(|_| Draft::of(to));
        let draft = self.copy.copy_into(with_path(to, || Ok(draft?))?, to)?;
        with_path(to, || Ok(draft.publish()?))
    }

    pub(super) fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Returns once `changes` are in the file that the next start will open.
    pub(super) fn commit(&mut self, changes: &Batch) -> Result<(), StoreError> {
        self.copy.commit(changes)?;
        self.ensure_in_place()?;
        self.commit_to_file(changes)?;
        self.ensure_in_place()
    }

    /// Writes the save again if its files are not as the last commit left them.
    pub(super) fn ensure_in_place(&mut self) -> Result<(), StoreError> {
        let path = self.store.path.clone();
        with_path(&path, || Ok(self.folder.keep()?))?;
        if self.is_in_place() {
            return Ok(());
        }
        // Nothing is moved until the new file has been written, which a full disk may prevent.
        let draft = self.copy.draft_copy(&path)?;
        let aside = with_path(&path, || {
            // Our log would corrupt any other file that it was left beside.
            if self.files.has_log_of(&path) {
                folder::remove(&file::log_of(&path))?;
            }
            self.store.abandon();
            let aside = file::set_aside(&path, "aside")?;
            draft.publish()?;
            Ok(aside)
        })?;
        tracing::error!(
            save = ?path,
            found_there_and_kept_as = aside.as_ref().map(tracing::field::debug),
            "the save was deleted or changed under the server, and has been written again"
        );
        self.files = with_path(&path, || Ok(Files::at(&path)?))?;
        self.commit_to_file(&Batch::default())
    }

    fn commit_to_file(&mut self, changes: &Batch) -> Result<(), StoreError> {
        let committed = self.store.commit(changes);
        // Even a commit that fails may have written to the files.
        if let Ok(now) = Files::at(&self.store.path)
            && now.main == self.files.main
        {
            self.files = Files { log: self.files.log.or(now.log), ..now };
        }
        committed
    }

    fn is_in_place(&self) -> bool {
        self.files.has_main(&self.store.path) && self.files.has_log_of(&self.store.path)
    }
}

impl Drop for GuardedStore {
    fn drop(&mut self) {
        if !self.is_in_place() {
            self.store.abandon();
        }
    }
}

/// A save's files as the last commit left them.
struct Files {
    main: FileId,
    /// The main file's length, and when it was last written.
    contents: (u64, Option<SystemTime>),
    /// A file has none until its first commit.
    log: Option<FileId>,
}

impl Files {
    fn at(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        Ok(Self {
            main: get_file_id(path)?,
            contents: (metadata.len(), metadata.modified().ok()),
            log: get_file_id(file::log_of(path)).ok(),
        })
    }

    fn has_main(&self, path: &Path) -> bool {
        Self::at(path).is_ok_and(|now| (now.main, now.contents) == (self.main, self.contents))
    }

    fn has_log_of(&self, path: &Path) -> bool {
        get_file_id(file::log_of(path)).ok() == self.log
    }
}
