//! Writes a recording on a thread of its own, so that the tick never waits for the disk.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::thread::{self, JoinHandle};

/// How many steps may wait for the disk: a minute's worth.
const BACKLOG: usize = 1200;

/// A recording with a gap is of no use after it, so the first failure ends it. The game goes on.
#[derive(Default)]
pub(super) struct Recorder {
    sender: Option<SyncSender<Vec<u8>>>,
    thread: Option<JoinHandle<()>>,
}

impl Recorder {
    /// Starts a recording in a new file. It never overwrites one.
    pub fn create(path: &Path) -> io::Result<Self> {
        let mut file = File::create_new(path)?;
        let (sender, waiting) = mpsc::sync_channel::<Vec<u8>>(BACKLOG);
        let thread = thread::spawn(move || {
            if let Err(error) = waiting.iter().try_for_each(|lines| file.write_all(&lines)) {
                tracing::error!(%error, "the recording has stopped");
            }
        });
        Ok(Self { sender: Some(sender), thread: Some(thread) })
    }

    pub fn write(&mut self, lines: Vec<u8>) {
        if let Some(sender) = &self.sender
            && !lines.is_empty()
            && let Err(TrySendError::Full(_)) = sender.try_send(lines)
        {
            tracing::error!("the recording has stopped: the disk cannot keep up");
            self.sender = None;
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.sender = None;
        if let Some(thread) = self.thread.take() {
            // A panic on that thread has been reported already.
            let _ = thread.join();
        }
    }
}
