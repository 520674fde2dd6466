//! Writes players' traces on a thread of their own, so that the tick never waits for the disk.

use secondwind_protocol::Name;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::{SystemTime, UNIX_EPOCH};

/// A trace that someone forgets must not fill the disk that the save is on.
const FILE_BYTES: u64 = 100_000_000;

/// Is told a trace's file once it has been opened or closed, or why that failed.
type Done = Box<dyn FnOnce(Result<PathBuf, String>) + Send>;

pub(super) struct Tracer {
    sender: Sender<(Name, Job)>,
    thread: JoinHandle<()>,
}

enum Job {
    Open(Done),
    Write(Value),
    Close(Done),
}

impl Tracer {
    /// Each player's trace is added to a file in `folder`, which is made when the first one is.
    pub fn start(folder: PathBuf) -> Self {
        let (sender, jobs) = mpsc::channel();
        let thread = thread::spawn(move || {
            let mut files = BTreeMap::new();
            jobs.into_iter().for_each(|(player, job)| carry_out(job, player, &folder, &mut files));
        });
        Self { sender, thread }
    }

    /// Opens or closes a player's file.
    pub fn switch(&self, player: Name, is_on: bool, done: Done) {
        self.send(player, if is_on { Job::Open(done) } else { Job::Close(done) });
    }

    pub fn write(&self, player: Name, mut line: Value) {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        line["unix_ms"] = (now.as_millis() as u64).into();
        self.send(player, Job::Write(line));
    }

    fn send(&self, player: Name, job: Job) {
        // The thread ends only by a panic, which has been reported.
        let _ = self.sender.send((player, job));
    }

    /// Returns once every line has been written.
    pub fn finish(self) {
        drop(self.sender);
        let _ = self.thread.join();
    }
}

/// A file that has failed stays among the `files` as its error, for `trace off` to report.
fn carry_out(job: Job, player: Name, folder: &Path, files: &mut BTreeMap<Name, io::Result<File>>) {
    let path = folder.join(format!("{player}.jsonl"));
    let path = std::path::absolute(&path).unwrap_or(path);
    let failed = |error| format!("{}: {error}", path.display());
    match job {
        Job::Open(done) => {
            let opened = open(folder, &path).map(|file| _ = files.insert(player, Ok(file)));
            done(opened.map_err(failed).map(|()| path.clone()));
        }
        Job::Write(line) => {
            if let Some(Ok(file)) = files.get_mut(&player)
                && let Err(error) = append(file, &line)
            {
                tracing::error!(%error, ?path, "a trace has stopped");
                files.insert(player, Err(error));
            }
        }
        Job::Close(done) => done(match files.remove(&player) {
            Some(file) => file.map_err(failed).map(|_| path.clone()),
            None => Err(format!("{player} is not being traced")),
        }),
    }
}

fn open(folder: &Path, path: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let mut options = File::options();
    // A trace has what a team says in private.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.create(true).append(true).open(path)?;
    if file.metadata()?.len() >= FILE_BYTES { Err(full()) } else { Ok(file) }
}

fn append(file: &mut File, line: &Value) -> io::Result<()> {
    file.write_all(format!("{line}\n").as_bytes())?;
    if file.stream_position()? < FILE_BYTES {
        return Ok(());
    }
    writeln!(file, "{}", json!({ "stopped": full().to_string() }))?;
    Err(full())
}

fn full() -> io::Error {
    io::Error::other(format!("a trace holds at most {} MB: move it away", FILE_BYTES / 1_000_000))
}
