//! Commits a live server's batches on a thread of their own, so that the tick never waits.

use super::folder::{self, Readers};
use super::{Store, StoreError};
use crate::Batch;
use crate::metrics::Metrics;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use uuid::Uuid;

const RETRY: Duration = Duration::from_secs(1);

type Errand = Box<dyn FnOnce(Result<&Store, &StoreError>) + Send>;

/// What the thread has not yet taken. Batches merge, so it never outgrows the world.
#[derive(Default)]
struct Inbox {
    batch: Option<Batch>,
    errands: Vec<Errand>,
}

/// The tick's end of the saving thread.
pub(crate) struct Saver {
    inbox: Arc<Mutex<Inbox>>,
    bell: SyncSender<()>,
    thread: JoinHandle<Clerk>,
}

impl Saver {
    /// `downed_file` lists the downed of the last commit.
    pub fn start(store: Store, downed_file: PathBuf, metrics: Arc<Metrics>) -> Self {
        let inbox = Arc::<Mutex<Inbox>>::default();
        let (bell, rung) = mpsc::sync_channel(1);
        let clerk = Clerk {
            store,
            downed_file,
            metrics,
            inbox: inbox.clone(),
            unsaved: None,
            downed: None,
            listed: None,
        };
        Self { inbox, bell, thread: thread::spawn(move || clerk.work(&rung)) }
    }

    pub fn save(&self, batch: Batch) {
        merge(&mut lock(&self.inbox).batch, batch);
        self.ring();
    }

    /// Runs `errand` once all batches so far have been committed, or have failed to be.
    pub fn then(&self, errand: impl FnOnce(Result<&Store, &StoreError>) + Send + 'static) {
        lock(&self.inbox).errands.push(Box::new(errand));
        self.ring();
    }

    fn ring(&self) {
        // It fails only when the bell has been rung already.
        let _ = self.bell.try_send(());
    }

    /// Ends the thread. The last batch, and all that is unsaved, is committed; with no last batch
    /// it is dropped, as a crash would.
    pub fn finish(self, last: Option<Batch>) -> Result<(), StoreError> {
        drop(self.bell);
        let mut clerk = self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let Some(last) = last else { return Ok(()) };
        merge(&mut lock(&self.inbox).batch, last);
        clerk.round()
    }
}

struct Clerk {
    store: Store,
    downed_file: PathBuf,
    metrics: Arc<Metrics>,
    inbox: Arc<Mutex<Inbox>>,
    /// What a failed commit left, with all that has come since.
    unsaved: Option<Batch>,
    /// Who was down in the last commit, and who the file says was.
    downed: Option<Vec<Uuid>>,
    listed: Option<Vec<Uuid>>,
}

impl Clerk {
    fn work(mut self, rung: &Receiver<()>) -> Self {
        let mut failing = false;
        while rung.recv_timeout(RETRY) != Err(RecvTimeoutError::Disconnected) {
            let outcome = self.round();
            match (&outcome, failing) {
                (Err(error), false) => {
                    tracing::error!(%error, "cannot save; all is kept in memory and tried again");
                }
                (Ok(()), true) => tracing::info!("saving works again"),
                _ => {}
            }
            failing = outcome.is_err();
        }
        self
    }

    fn round(&mut self) -> Result<(), StoreError> {
        let Inbox { batch, errands } = std::mem::take(&mut *lock(&self.inbox));
        if let Some(batch) = batch {
            merge(&mut self.unsaved, batch);
        }
        let outcome = self.commit().inspect_err(|_| self.metrics.save_failed());
        self.list_the_downed();
        for errand in errands {
            errand(outcome.as_ref().map(|()| &self.store));
        }
        outcome
    }

    fn commit(&mut self) -> Result<(), StoreError> {
        let Some(batch) = &self.unsaved else { return Ok(()) };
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
            match folder::replace(&self.downed_file, &text, Readers::Anyone) {
                Ok(()) => self.listed.clone_from(&self.downed),
                Err(error) => {
                    tracing::warn!(%error, file = ?self.downed_file, "cannot list the downed");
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

fn lock(inbox: &Mutex<Inbox>) -> MutexGuard<'_, Inbox> {
    inbox.lock().unwrap_or_else(PoisonError::into_inner)
}
