//! The adapter's process, and the lines of JSON that pass to and from it.

use super::grade::Feature;
use serde::Deserialize;
use serde_json::Value;
use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// The version of the lines, which an adapter's first line gives.
const VERSION: u32 = 1;
/// An interpreter or a virtual machine may be slow to start.
const START_WITHIN: Duration = Duration::from_secs(30);
/// How long an adapter gets to exit by itself, once its input has ended.
const EXIT_WITHIN: Duration = Duration::from_millis(500);
const LONGEST_LINE: u64 = 1 << 20;
/// How much of its standard error is shown with a failure.
const ERROR_LINES: usize = 12;
const SHOWN_CHARS: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Introduction {
    adapter: u32,
    #[serde(default)]
    lacks: Vec<Feature>,
}

pub(super) struct Adapter {
    pub lacks: Vec<Feature>,
    process: Child,
    output: Receiver<String>,
    errors: Receiver<String>,
    latest_errors: VecDeque<String>,
}

impl Adapter {
    /// Starts the process, and reads its first line.
    pub fn start(command: &[OsString]) -> Result<Self, String> {
        let (program, arguments) = command.split_first().ok_or("there is no command")?;
        let mut command = Command::new(program);
        // In a group of its own, it can be ended with whatever a wrapper script has started.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|why| format!("cannot run {}: {why}", program.display()))?;
        let (output, errors) = (lines_of(process.stdout.take()), lines_of(process.stderr.take()));
        let mut adapter =
            Self { lacks: Vec::new(), process, output, errors, latest_errors: VecDeque::new() };
        adapter.lacks = adapter.read_introduction().map_err(|why| {
            format!(
                "the adapter's first line must be like {{\"adapter\": {VERSION}, \"lacks\": []}}, but {why}{}",
                adapter.errors()
            )
        })?;
        Ok(adapter)
    }

    fn read_introduction(&mut self) -> Result<Vec<Feature>, String> {
        let deadline = Instant::now() + START_WITHIN;
        while Instant::now() < deadline {
            let Some(line) = self.read(Duration::from_millis(50))? else { continue };
            return match serde_json::from_value(line).map_err(|why| format!("it has {why}"))? {
                Introduction { adapter: VERSION, lacks } => Ok(lacks),
                Introduction { adapter, .. } => Err(format!("it has version {adapter}")),
            };
        }
        Err(format!("none came in {} s; is its output flushed?", START_WITHIN.as_secs()))
    }

    /// An adapter that has ended is found out by the next read.
    pub fn write(&mut self, action: &Value) {
        if let Some(input) = &mut self.process.stdin {
            let _ = input.write_all(format!("{action}\n").as_bytes());
        }
    }

    /// Its next line, if one comes within `time`.
    pub fn read(&mut self, time: Duration) -> Result<Option<Value>, String> {
        self.keep_errors();
        match self.output.recv_timeout(time) {
            Ok(line) => serde_json::from_str(&line).map(Some).map_err(|why| {
                format!("it wrote a line that is not JSON ({why}): {}", shortened(&line))
            }),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(match self.wait_for_exit() {
                Some(status) => format!("it ended, with {status}"),
                None => "it closed its output".into(),
            }),
        }
    }

    /// The end of its standard error, each line after a line break.
    pub fn errors(&mut self) -> String {
        self.keep_errors();
        self.latest_errors.iter().map(|line| format!("\nstderr: {}", shortened(line))).collect()
    }

    fn keep_errors(&mut self) {
        self.latest_errors.extend(self.errors.try_iter().take(1000));
        self.latest_errors.drain(..self.latest_errors.len().saturating_sub(ERROR_LINES));
    }

    fn wait_for_exit(&mut self) -> Option<std::process::ExitStatus> {
        let deadline = Instant::now() + EXIT_WITHIN;
        while Instant::now() < deadline {
            // This also gives its last words time to be read.
            thread::sleep(Duration::from_millis(10));
            if let Ok(Some(status)) = self.process.try_wait() {
                return Some(status);
            }
        }
        None
    }
}

impl Drop for Adapter {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        if self.wait_for_exit().is_none() {
            #[cfg(unix)]
            let _ = rustix::process::kill_process_group(
                rustix::process::Pid::from_child(&self.process),
                rustix::process::Signal::KILL,
            );
            let _ = self.process.kill();
            let _ = self.process.wait();
        }
    }
}

/// The start of a text that may be very long.
pub(super) fn shortened(text: &str) -> String {
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Reads a pipe on a thread of its own, which ends with the pipe. Blank lines are passed over.
fn lines_of(pipe: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, lines) = mpsc::sync_channel(64);
    thread::spawn(move || {
        let mut reader = BufReader::new(pipe?);
        loop {
            let mut line = Vec::new();
            let read = (&mut reader).take(LONGEST_LINE).read_until(b'\n', &mut line);
            read.ok().filter(|&bytes| bytes > 0)?;
            let line = String::from_utf8_lossy(&line);
            let line = line.trim_start_matches('\u{feff}').trim_end();
            if !line.is_empty() && sender.send(line.to_owned()).is_err() {
                return Some(());
            }
        }
    });
    lines
}
