//! Writes recordings on a thread of their own, so that the tick never waits for the disk.

use crate::handle::MatchKey;
use slotmap::SecondaryMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::{SystemTime, UNIX_EPOCH};

/// How many steps of one match may wait for the disk: a minute's worth.
const BACKLOG: usize = 1200;

/// A recording with a gap is of no use after it, so the first failure ends it. The game goes on.
pub(super) struct Recorder {
    target: Target,
    open: SecondaryMap<MatchKey, Arc<Recording>>,
    sender: Sender<(Arc<Recording>, Vec<u8>)>,
    thread: JoinHandle<()>,
}

enum Target {
    /// The file of a server's only match, until that match starts.
    File(Option<File>),
    /// Each match gets a file in it.
    Folder(PathBuf),
}

struct Recording {
    file: File,
    has_failed: AtomicBool,
}

impl Recorder {
    /// Records to a new file, or to new files in a folder. It never overwrites one.
    pub fn create(path: &Path, is_folder: bool) -> io::Result<Self> {
        let target = match is_folder {
            true => std::fs::create_dir_all(path).map(|()| Target::Folder(path.to_owned()))?,
            false => Target::File(Some(File::create_new(path)?)),
        };
        let (sender, waiting) = mpsc::channel::<(Arc<Recording>, Vec<u8>)>();
        let thread = thread::spawn(move || {
            for (recording, lines) in waiting {
                if !recording.has_failed.load(Relaxed)
                    && let Err(error) = (&recording.file).write_all(&lines)
                {
                    tracing::error!(%error, "the recording has stopped");
                    recording.has_failed.store(true, Relaxed);
                }
            }
        });
        Ok(Self { target, open: SecondaryMap::new(), sender, thread })
    }

    /// Begins a recording for a match that has started.
    pub fn start(&mut self, key: MatchKey, code: &str) {
        self.open.remove(key);
        let file = match &mut self.target {
            Target::File(file) => file.take(),
            Target::Folder(folder) => {
                let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
                let path = folder.join(format!("{code}-{}.jsonl", started.as_millis()));
                let report = |error: &_| tracing::error!(%error, ?path, "cannot record a match");
                File::create_new(&path).inspect_err(report).ok()
            }
        };
        if let Some(file) = file {
            self.open.insert(key, Arc::new(Recording { file, has_failed: false.into() }));
        }
    }

    pub fn write(&mut self, key: MatchKey, lines: Vec<u8>) {
        let Some(recording) = self.open.get(key).filter(|_| !lines.is_empty()) else { return };
        // Each step that waits holds one reference.
        if Arc::strong_count(recording) > BACKLOG {
            tracing::error!("the recording has stopped: the disk cannot keep up");
            self.open.remove(key);
        } else {
            // The thread ends only by a panic, which has been reported.
            let _ = self.sender.send((recording.clone(), lines));
        }
    }

    /// Closes the files of the matches that are not `in_play`.
    pub fn retain(&mut self, in_play: impl Fn(MatchKey) -> bool) {
        self.open.retain(|key, _| in_play(key));
    }

    /// Returns once every recording is whole.
    pub fn finish(self) {
        drop(self.sender);
        let _ = self.thread.join();
    }
}
