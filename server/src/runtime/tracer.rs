//! Writes players' traces on a thread of their own, so that the tick never waits for the disk.

use parking_lot::Mutex;
use secondwind_protocol::Name;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::{SystemTime, UNIX_EPOCH};

/// A trace that someone forgets must not fill the disk that the save is on.
const FILE_BYTES: u64 = 100_000_000;
/// A disk that stalls must not fill the memory.
const LINES_WAITING: usize = 20_000;

/// Is told a trace's file once it has been opened or closed, or why that failed.
type Done = Box<dyn FnOnce(Result<PathBuf, String>) + Send>;

pub(super) struct Tracer {
    sender: Sender<(Name, Job)>,
    backlog: Arc<Backlog>,
    thread: JoinHandle<()>,
}

/// What the tick and the thread both keep.
#[derive(Default)]
struct Backlog {
    lines: AtomicUsize,
    /// The players whose traces have stopped by themselves, until the server has been told.
    stopped: Mutex<BTreeSet<Name>>,
}

enum Job {
    Open(Done),
    Write(Value),
    /// Ends a trace, with this as the reason.
    Stop(io::Error),
    Close(Done),
}

impl Tracer {
    /// Each player's trace is added to a file in `folder`, which is made when the first one is.
    pub fn start(folder: PathBuf) -> Self {
        let (sender, jobs) = mpsc::channel();
        let backlog = Arc::<Backlog>::default();
        let mut writer = Writer { folder, files: BTreeMap::new(), backlog: backlog.clone() };
        let thread = thread::spawn(move || {
            jobs.into_iter().for_each(|(player, job)| writer.carry_out(job, player));
        });
        Self { sender, backlog, thread }
    }

    /// Opens or closes a player's file.
    pub fn switch(&self, player: Name, is_on: bool, done: Done) {
        self.send(player, if is_on { Job::Open(done) } else { Job::Close(done) });
    }

    pub fn write(&self, player: Name, mut line: Value) {
        if self.backlog.lines.load(Relaxed) >= LINES_WAITING {
            if self.backlog.stopped.lock().insert(player.clone()) {
                self.send(player, Job::Stop(io::Error::other("the disk did not keep up")));
            }
            return;
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        line["unix_ms"] = (now.as_millis() as u64).into();
        self.backlog.lines.fetch_add(1, Relaxed);
        self.send(player, Job::Write(line));
    }

    /// The players whose traces have stopped since the last call, and who need no more lines.
    pub fn take_stopped(&self) -> BTreeSet<Name> {
        std::mem::take(&mut self.backlog.stopped.lock())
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

struct Writer {
    folder: PathBuf,
    /// A file that has failed stays here as its error, for `trace off` to report.
    files: BTreeMap<Name, io::Result<File>>,
    backlog: Arc<Backlog>,
}

impl Writer {
    fn carry_out(&mut self, job: Job, player: Name) {
        let path = self.folder.join(format!("{player}.jsonl"));
        let path = std::path::absolute(&path).unwrap_or(path);
        let failed = |error| format!("{}: {error}", path.display());
        match job {
            Job::Open(done) => {
                let opened = open(&self.folder, &path);
                let opened = opened.map(|file| _ = self.files.insert(player, Ok(file)));
                done(opened.map_err(failed).map(|()| path.clone()));
            }
            Job::Write(line) => {
                self.backlog.lines.fetch_sub(1, Relaxed);
                if let Some(Ok(file)) = self.files.get_mut(&player)
                    && let Err(error) = append(file, &line)
                {
                    self.stop(player, error);
                }
            }
            Job::Stop(error) => self.stop(player, error),
            Job::Close(done) => done(match self.files.remove(&player) {
                Some(file) => file.map_err(failed).map(|_| path.clone()),
                None => Err(format!("{player} is not being traced")),
            }),
        }
    }

    fn stop(&mut self, player: Name, error: io::Error) {
        let Some(Ok(file)) = self.files.get_mut(&player) else { return };
        tracing::error!(%error, %player, "a trace has stopped");
        // The file may be what has failed, and `trace off` gives the reason too.
        let _ = writeln!(file, "{}", json!({ "stopped": error.to_string() }));
        self.files.insert(player.clone(), Err(error));
        self.backlog.stopped.lock().insert(player);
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
    if file.stream_position()? < FILE_BYTES { Ok(()) } else { Err(full()) }
}

fn full() -> io::Error {
    io::Error::other(format!("a trace holds at most {} MB: move it away", FILE_BYTES / 1_000_000))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trace_stops_when_its_disk_stalls_and_says_so() {
        let folder = tempfile::tempdir().unwrap();
        let tracer = Tracer::start(folder.path().into());
        let (resume, stalled) = mpsc::channel::<()>();
        tracer.switch("ana".into(), true, Box::new(move |_| _ = stalled.recv()));
        for _ in 0..LINES_WAITING + 10 {
            tracer.write("ana".into(), json!({}));
        }
        assert_eq!(tracer.take_stopped(), ["ana".into()].into());

        drop(resume);
        tracer.finish();
        let text = fs::read_to_string(folder.path().join("ana.jsonl")).unwrap();
        assert_eq!(text.lines().count(), LINES_WAITING + 1);
        assert!(text.ends_with("{\"stopped\":\"the disk did not keep up\"}\n"));
    }
}
