//! Where the matches' turns run. Whatever goes wrong in a turn ends that match alone.

use super::journal;
use super::workers::{Job, PATIENCE, Workers};
use crate::handle::MatchKey;
use crate::metrics::Metrics;
use crate::router::{FinishedTurn, Turn};
use crate::server::ServerCore;
use parking_lot::Mutex;
use slotmap::SecondaryMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::AcqRel};
use std::time::Instant;
use tokio::sync::Notify;

pub(super) struct Turns {
    /// With room for one match there are none: a turn on the driver's own thread costs less, and
    /// has no other match to hold up.
    workers: Option<Workers>,
    mailbox: Arc<Mailbox>,
    /// Whether each match's last turn outlasted [`PATIENCE`].
    was_slow: SecondaryMap<MatchKey, bool>,
    metrics: Arc<Metrics>,
}

#[derive(Default)]
struct Mailbox {
    returned: Mutex<Vec<Returned>>,
    filled: Notify,
}

struct Returned {
    key: MatchKey,
    /// `None` after a panic. Nothing that the panic may have left half done is used again.
    turn: Option<FinishedTurn>,
    was_slow: bool,
}

impl Turns {
    pub fn new(most_matches: usize, metrics: Arc<Metrics>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, Into::into);
        let workers = (most_matches > 1).then(|| Workers::new(cores));
        Self { workers, mailbox: Arc::default(), was_slow: SecondaryMap::new(), metrics }
    }

    /// Gives the server the turns that have come back, and starts its next ones. Call it at least
    /// every [`PATIENCE`] while any is away.
    pub fn exchange(&mut self, server: &mut ServerCore) {
        let returned = std::mem::take(&mut *self.mailbox.returned.lock());
        for returned in returned {
            self.was_slow.insert(returned.key, returned.was_slow);
            returned.give_to(server);
        }
        let turns = server.take_turns();
        let Some(workers) = &self.workers else {
            return turns.into_iter().for_each(|turn| run(turn, &self.metrics).give_to(server));
        };
        // Waking the driver for each of hundreds of turns would cost more than the turns do.
        let left = Arc::new(AtomicUsize::new(turns.len()));
        let job = |turn: Turn| {
            let is_slow = self.was_slow.get(turn.key()) == Some(&true);
            let (mailbox, metrics, left) =
                (self.mailbox.clone(), self.metrics.clone(), left.clone());
            let run = move || {
                let returned = run(turn, &metrics);
                mailbox.returned.lock().push(returned);
                if left.fetch_sub(1, AcqRel) == 1 {
                    mailbox.filled.notify_one();
                }
            };
            Job { run: Box::new(run), is_slow }
        };
        workers.run(turns.into_iter().map(job).collect());
    }

    /// Waits until turns that began together have all come back, or for [`PATIENCE`].
    pub async fn wait(&self, since: tokio::time::Instant) {
        let _ = tokio::time::timeout_at(since + PATIENCE, self.mailbox.filled.notified()).await;
    }
}

fn run(turn: Turn, metrics: &Arc<Metrics>) -> Returned {
    let (key, span, began) = (turn.key(), turn.span().clone(), Instant::now());
    let turn = catch_unwind(AssertUnwindSafe(|| turn.run(metrics.time_phases(began)))).ok();
    if let Some(step) = turn.as_ref().map(FinishedTurn::step) {
        metrics.ticks.inc_by(step.ticks.into());
        metrics.script_failures.inc_by(step.script_failures);
        for stamped in &step.events {
            span.in_scope(|| journal::write(stamped));
            metrics.count(&stamped.event);
        }
    }
    Returned { key, turn, was_slow: began.elapsed() > PATIENCE }
}

impl Returned {
    fn give_to(self, server: &mut ServerCore) {
        match self.turn {
            Some(turn) => server.finish_turn(turn),
            None => server.fail(self.key, "it panicked"),
        }
    }
}
