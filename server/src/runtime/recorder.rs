//! Writes recordings on a thread of their own, so that the tick never waits for the disk.

use crate::handle::MatchKey;
use crate::recording;
use slotmap::SecondaryMap;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

/// How many steps of one match may wait for the disk: a minute's worth.
const BACKLOG: usize = 1200;
/// How often lines are compressed and written. More often would lose less to a kill, and compress worse.
const FLUSH_EVERY: Duration = Duration::from_secs(1);

/// A recording with a gap is of no use after it, so the first failure ends it. The game goes on.
pub(super) struct Recorder {
    target: Target,
    /// Each step that waits for the disk holds one more reference to its match's value.
    open: SecondaryMap<MatchKey, Arc<()>>,
    sender: Sender<(MatchKey, Job)>,
    thread: JoinHandle<()>,
}

enum Target {
    /// The file of a server's only match, until that match starts.
    File(Option<File>),
    /// Each match gets a file in it.
    Folder(PathBuf),
}

enum Job {
    Open(File),
    Write { lines: Vec<u8>, _waiting: Arc<()> },
    Close,
}

impl Recorder {
    /// Records to a new file, or to new files in a folder. It never overwrites one.
    pub fn create(path: &Path, is_folder: bool) -> io::Result<Self> {
        let target = match is_folder {
            true => std::fs::create_dir_all(path).map(|()| Target::Folder(path.to_owned()))?,
            false => Target::File(Some(File::create_new(path)?)),
        };
        let (sender, jobs) = mpsc::channel();
        let thread = thread::spawn(move || write_files(&jobs));
        Ok(Self { target, open: SecondaryMap::new(), sender, thread })
    }

    /// Begins a recording for a match that has started.
    pub fn start(&mut self, key: MatchKey, code: &str) {
        self.close(key);
        let file = match &mut self.target {
            Target::File(file) => file.take(),
            Target::Folder(folder) => {
                let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
                let path = folder.join(format!("{code}-{}.jsonl.zst", started.as_millis()));
                let report = |error: &_| tracing::error!(%error, ?path, "cannot record a match");
                File::create_new(&path).inspect_err(report).ok()
            }
        };
        if let Some(file) = file {
            self.open.insert(key, Arc::default());
            self.send(key, Job::Open(file));
        }
    }

    pub fn write(&mut self, key: MatchKey, lines: Vec<u8>) {
        let Some(waiting) = self.open.get(key).filter(|_| !lines.is_empty()) else { return };
        if Arc::strong_count(waiting) > BACKLOG {
            tracing::error!("the recording has stopped: the disk cannot keep up");
            self.close(key);
        } else {
            self.send(key, Job::Write { lines, _waiting: waiting.clone() });
        }
    }

    /// Closes the files of the matches that are not `in_play`.
    pub fn retain(&mut self, in_play: impl Fn(MatchKey) -> bool) {
        let ended: Vec<_> = self.open.keys().filter(|&key| !in_play(key)).collect();
        ended.into_iter().for_each(|key| self.close(key));
    }

    fn close(&mut self, key: MatchKey) {
        if self.open.remove(key).is_some() {
            self.send(key, Job::Close);
        }
    }

    fn send(&self, key: MatchKey, job: Job) {
        // The thread ends only by a panic, which has been reported.
        let _ = self.sender.send((key, job));
    }

    /// Returns once every recording is whole.
    pub fn finish(self) {
        drop(self.sender);
        let _ = self.thread.join();
    }
}

/// The life of the thread.
fn write_files(jobs: &Receiver<(MatchKey, Job)>) {
    let mut files = BTreeMap::new();
    let mut flush_at = Instant::now();
    loop {
        match jobs.recv_timeout(flush_at.saturating_duration_since(Instant::now())) {
            Ok((key, Job::Open(file))) => {
                files.extend(reported(recording::encoder(file)).map(|file| (key, file)));
            }
            Ok((key, Job::Write { lines, .. })) => {
                if files.get_mut(&key).and_then(|file| reported(file.write_all(&lines))).is_none() {
                    files.remove(&key);
                }
            }
            Ok((key, Job::Close)) => _ = files.remove(&key).map(|file| reported(file.finish())),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return files.into_values().for_each(|file| _ = reported(file.finish()));
            }
        }
        if flush_at <= Instant::now() {
            files.retain(|_, file| reported(file.flush()).is_some());
            flush_at = Instant::now() + FLUSH_EVERY;
        }
    }
}

fn reported<T>(result: io::Result<T>) -> Option<T> {
    result.inspect_err(|error| tracing::error!(%error, "the recording has stopped")).ok()
}
