//! Commits a live server's batches on a thread of their own, so that the tick never waits.

use super::StoreError;
use super::folder::{self, DOWNED, Readers};
use super::guard::GuardedStore;
use crate::metrics::Metrics;
use crate::save::Batch;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use uuid::Uuid;

const RETRY: Duration = Duration::from_secs(1);

/// Work that waits for a commit. It is given the store, and the commit's outcome.
type AfterCommit = Box<dyn FnOnce(&mut GuardedStore, &Result<(), StoreError>) + Send>;

/// Work that the thread has yet to take. Batches merge, so the inbox never outgrows the world.
#[derive(Default)]
struct Inbox {
    batch: Batch,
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
        let (unsaved, downed) = Default::default();
        let worker = Worker { store, metrics, inbox: inbox.clone(), unsaved, downed };
        Self { inbox, wake_up, thread: thread::spawn(move || worker.run(&woken)) }
    }

    pub fn save(&self, batch: Batch) {
        if !batch.is_empty() {
            self.inbox.lock().batch.merge(batch);
            self.wake();
        }
    }

    /// Runs `callback` once all batches so far have been committed, or have failed to be.
    pub fn then(
        &self,
        callback: impl FnOnce(&mut GuardedStore, &Result<(), StoreError>) + Send + 'static,
    ) {
        self.inbox.lock().callbacks.push(Box::new(callback));
        self.wake();
    }

    fn wake(&self) {
        // It fails only when a wake-up is already waiting.
        let _ = self.wake_up.try_send(());
    }

    /// Ends the thread. All that is unsaved is committed or else dropped, as a crash would drop it.
    pub fn finish(self, commits: bool) -> Result<(), StoreError> {
        drop(self.wake_up);
        let mut worker =
            self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        if commits { worker.flush() } else { Ok(()) }
    }
}

/// The saving thread's state.
struct Worker {
    store: GuardedStore,
    metrics: Arc<Metrics>,
    inbox: Arc<Mutex<Inbox>>,
    /// The batch of a failed commit, with all later batches merged in.
    unsaved: Batch,
    /// Who was down in the last commit, until the file says so.
    downed: Option<Vec<Uuid>>,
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
        let Inbox { batch, callbacks } = std::mem::take(&mut *self.inbox.lock());
        self.unsaved.merge(batch);
        let outcome = self.commit();
        self.metrics.set_saves_failing(outcome.is_err());
        self.list_the_downed();
        for callback in callbacks {
            callback(&mut self.store, &outcome);
        }
        outcome
    }

    fn commit(&mut self) -> Result<(), StoreError> {
        if self.unsaved.is_empty() {
            return self.store.ensure_in_place();
        }
        let began = Instant::now();
        self.store.commit(&self.unsaved)?;
        self.downed = std::mem::take(&mut self.unsaved).downed.or(self.downed.take());
        self.metrics.saves.observe(began.elapsed().as_secs_f64());
        Ok(())
    }

    /// The database is the truth, so a list that cannot be written fails no save.
    fn list_the_downed(&mut self) {
        let Some(downed) = &self.downed else { return };
        let text = format!("{:#}\n", serde_json::json!(downed));
        let file = self.store.folder().file(DOWNED);
        match folder::replace(&file, &text, Readers::Anyone) {
            Ok(()) => self.downed = None,
            Err(error) => tracing::warn!(%error, ?file, "cannot list the downed"),
        }
    }
}
