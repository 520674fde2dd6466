//! What passes between the network's thread and a match.

use crate::admin::control::Call;
use crate::host::{Access, Arrival};
use crate::live::outputs::Answered;
use crate::lock::lock;
use crate::{Chore, ConnId, Reply, Save, Ticket};
use secondwind_protocol::{Name, Packet, RoundStatus, Stamped, Tick};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use tokio::sync::{Notify, mpsc};

/// What a match is asked to do.
pub(super) enum Job {
    /// Take these, and run a step. `is_behind` says that it has missed some since the last.
    Step {
        inputs: Vec<Input>,
        is_behind: bool,
    },
    Call(Call),
    /// The server has carried out a chore that came from an operator's chat.
    Finish(Ticket, Reply),
    /// Hand over all that is unsaved, and the receipt with it.
    Save(Receipt),
    /// Hand over all that is unsaved or else delete the save, and end.
    Stop {
        keeps_save: bool,
        receipt: Option<Receipt>,
    },
}

/// Nothing is ever sent on it. Whoever made it learns when every copy has been dropped.
pub(super) type Receipt = mpsc::Sender<()>;

/// What a host is told before a step.
pub(super) enum Input {
    Arrival(Box<Arrival>),
    Packet(ConnId, Packet),
    RoundTrip(ConnId, Duration),
    Notice(ConnId, String),
    /// This player's account has been deleted.
    Forget(Name),
    Access(Access),
}

/// What a match has to tell.
#[derive(Default)]
pub(super) struct Report {
    /// Which match.
    pub serial: u64,
    /// Whether it answers a [`Job::Step`].
    pub ends_step: bool,
    pub packets: Vec<(ConnId, Packet)>,
    pub events: Vec<Stamped>,
    /// Under the keys that they have in the server's save.
    pub rows: Option<Save>,
    pub answers: Vec<Answered>,
    pub chores: Vec<(Ticket, Chore)>,
    pub status: Option<Status>,
    /// Those who are online or have a place kept, when that may have changed.
    pub present: Option<Vec<Name>>,
    /// Why it has ended, if it was not told to.
    pub failure: Option<String>,
    /// Whether nobody waits for it, so that it is not worth waking the network's thread.
    pub can_wait: bool,
    pub receipt: Option<Receipt>,
}

/// How a match stands.
#[derive(Clone, Copy)]
pub(super) struct Status {
    pub tick: Tick,
    pub round: RoundStatus,
    pub is_frozen: bool,
    /// `None` if there is no limit.
    pub free_places: Option<u32>,
    /// How many arrivals that figure has taken into account.
    pub arrivals: u64,
}

/// Where all matches leave their reports.
///
/// Waking the network's thread for each of hundreds would cost more than their steps. So the last
/// to finish wakes it, and it looks in now and then in case one is slow.
#[derive(Default)]
pub(super) struct Mailbox {
    reports: Mutex<Vec<Report>>,
    steps_due: AtomicUsize,
    filled: Notify,
}

impl Mailbox {
    /// Says how many steps are about to be asked for, and forgets any that are overdue.
    pub fn expect_steps(&self, count: usize) {
        self.steps_due.store(count, Ordering::Relaxed);
    }

    pub fn post(&self, report: Report) {
        let Report { ends_step, can_wait, .. } = report;
        lock(&self.reports).push(report);
        // A late step takes the count below zero, where it wraps and wakes nobody.
        let must_wake =
            if ends_step { self.steps_due.fetch_sub(1, Ordering::Relaxed) == 1 } else { !can_wait };
        if must_wake {
            self.filled.notify_one();
        }
    }

    pub async fn wait(&self) {
        self.filled.notified().await;
    }

    pub fn take(&self) -> Vec<Report> {
        std::mem::take(&mut lock(&self.reports))
    }
}
