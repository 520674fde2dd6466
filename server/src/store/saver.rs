//! Commits a live server's batches on a thread of their own, so that the tick never waits.

use super::folder::{self, DOWNED, Readers};
use super::guard::GuardedStore;
use super::{Store, StoreError};
use crate::Batch;
use crate::lock::lock;
use crate::metrics::Metrics;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use uuid::Uuid;

const RETRY: Duration = Duration::from_secs(1);

/// Work that waits for a commit. It is given the store, or why the commit failed.
type AfterCommit = Box<dyn FnOnce(Result<&Store, &StoreError>) + Send>;

/// What the thread has not yet taken. Batches merge, so it never outgrows the world.
#[derive(Default)]
struct Inbox {
    batch: Option<Batch>,
    callbacks: Vec<AfterCommit>,
}

/// The game's handle on the saving thread.
pub(crate) struct Saver {
    inbox: Arc<Mutex<Inbox>>,
    wake_up: SyncSender<()>,
    thread: JoinHandle<Worker>,
}

impl Saver {
    pub fn start(store: GuardedStore, metrics: Arc<Metrics>) -> Self {
        let inbox = Arc::<Mutex<Inbox>>::default();
        let (wake_up, woken) = mpsc::sync_channel(1);
        let worker = Worker {
            store,
            metrics,
            inbox: inbox.clone(),
            unsaved: None,
            downed: None,
            listed: None,
        };
        Self { inbox, wake_up, thread: thread::spawn(move || worker.run(&woken)) }
    }

    pub fn save(&self, batch: Batch) {
        merge(&mut lock(&self.inbox).batch, batch);
        self.wake();
    }

    /// Runs `callback` once all batches so far have been committed, or have failed to be.
    pub fn then(&self, callback: impl FnOnce(Result<&Store, &StoreError>) + Send + 'static) {
        lock(&self.inbox).callbacks.push(Box::new(callback));
        self.wake();
    }

    fn wake(&self) {
        // It fails only when a wake-up is already waiting.
        let _ = self.wake_up.try_send(());
    }

    /// Ends the thread. The last batch, and all that is unsaved, is committed; with no last batch
    /// it is dropped, as a crash would.
    pub fn finish(self, last: Option<Batch>) -> Result<(), StoreError> {
        drop(self.wake_up);
        let mut worker =
            self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let Some(last) = last else { return Ok(()) };
        merge(&mut lock(&self.inbox).batch, last);
        worker.flush()
    }
}

/// The saving thread's state.
struct Worker {
    store: GuardedStore,
    metrics: Arc<Metrics>,
    inbox: Arc<Mutex<Inbox>>,
    /// What a failed commit left, with all that has come since.
    unsaved: Option<Batch>,
    /// Who was down in the last commit.
    downed: Option<Vec<Uuid>>,
    /// Who the file says was down.
    listed: Option<Vec<Uuid>>,
}

impl Worker {
    fn run(mut self, woken: &Receiver<()>) -> Self {
        let mut failing = false;
        while woken.recv_timeout(RETRY) != Err(RecvTimeoutError::Disconnected) {
            let outcome = self.flush();
            match &outcome {
                Err(error) if !failing => {
                    tracing::error!(%error, "cannot save; all is kept in memory and tried again");
                }
                Ok(()) if failing => tracing::info!("saving works again"),
                _ => {}
            }
            failing = outcome.is_err();
        }
        self
    }

    fn flush(&mut self) -> Result<(), StoreError> {
        let Inbox { batch, callbacks } = std::mem::take(&mut *lock(&self.inbox));
        if let Some(batch) = batch {
            merge(&mut self.unsaved, batch);
        }
        let outcome = self.commit().inspect_err(|_| self.metrics.save_failed());
        self.list_the_downed();
        for callback in callbacks {
            callback(outcome.as_ref().map(|()| self.store.store()));
        }
        outcome
    }

    fn commit(&mut self) -> Result<(), StoreError> {
        let Some(batch) = &self.unsaved else { return self.store.ensure_in_place() };
        let began = Instant::now();
        self.store.commit(&batch.save)?;
        self.downed = self.unsaved.take().map(|batch| batch.downed);
        self.metrics.saved(began.elapsed());
        Ok(())
    }

    /// The database is the truth, so a list that cannot be written fails no save.
    fn list_the_downed(&mut self) {
        if self.listed != self.downed {
            let text = format!("{:#}\n", serde_json::json!(self.downed));
            let file = self.store.folder().file(DOWNED);
            match folder::replace(&file, &text, Readers::Anyone) {
                Ok(()) => self.listed.clone_from(&self.downed),
                Err(error) => {
                    tracing::warn!(%error, ?file, "cannot list the downed");
                }
            }
        }
    }
}

fn merge(older: &mut Option<Batch>, newer: Batch) {
    match older {
        Some(older) => {
            older.save.merge(newer.save);
            older.downed = newer.downed;
        }
        None => *older = Some(newer),
    }
}
