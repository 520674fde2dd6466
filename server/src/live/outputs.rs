//! Where a step's results go, other than to the clients.

use super::journal;
use crate::admin::control::{AnswerSender, Call};
use crate::admin::events::EventBuffer;
use crate::metrics::Metrics;
use crate::store::saver::Saver;
use crate::{Answer, Host, Reply, StoreError, Ticket};
use secondwind_protocol::{Stamped, Tick};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub(super) struct Outputs {
    pub saver: Saver,
    pub events: EventBuffer,
    pub metrics: Arc<Metrics>,
}

/// The commands from other threads that a host has not answered yet.
#[derive(Default)]
pub(super) struct PendingCommands(BTreeMap<Ticket, PendingCommand>);

struct PendingCommand {
    reply_to: AnswerSender,
    needs_tick: bool,
}

/// A host's reply, which is sent once the step's events and save have been handed on.
pub(super) struct Answered {
    reply_to: AnswerSender,
    reply: Reply,
    tick: Tick,
    timing: Timing,
}

#[derive(PartialEq)]
enum Timing {
    Done,
    /// A driver in lockstep may crash the server next. The answer waits for the save, so that what
    /// survives is the same on every run.
    DoneWhileFrozen,
    Queued,
}

impl PendingCommands {
    pub fn handle(&mut self, host: &mut Host, call: Call) {
        match call {
            Call::Look(look) => look(Ok(host)),
            Call::Command { by, command, reply_to } => {
                let needs_tick = command.needs_tick();
                self.0.insert(host.submit(&by, command), PendingCommand { reply_to, needs_tick });
            }
        }
    }

    /// Matches a step's replies to those who wait for them.
    ///
    /// A frozen game may never tick again, so commands that need a tick are answered as queued.
    /// That is known only after a step, which has refused those that there was no room for.
    pub fn answer(&mut self, host: &Host, replies: Vec<(Ticket, Reply)>) -> Vec<Answered> {
        let tick = host.now();
        let mut answers = Vec::new();
        for (ticket, reply) in replies {
            let timing = if host.is_frozen() { Timing::DoneWhileFrozen } else { Timing::Done };
            answers.extend(self.take(ticket).map(|reply_to| Answered {
                reply_to,
                reply,
                tick,
                timing,
            }));
        }
        if host.is_frozen() {
            for (_, PendingCommand { reply_to, .. }) in self.0.extract_if(.., |_, it| it.needs_tick)
            {
                let reply = Ok("queued until the next `tick step` or `tick resume`".into());
                answers.push(Answered { reply_to, reply, tick, timing: Timing::Queued });
            }
        }
        answers
    }

    pub fn take(&mut self, ticket: Ticket) -> Option<AnswerSender> {
        self.0.remove(&ticket).map(|command| command.reply_to)
    }
}

impl Outputs {
    pub fn send_answers(&self, answers: Vec<Answered>) {
        for Answered { reply_to, reply, tick, timing } in answers {
            let queued = timing == Timing::Queued;
            let last_event = self.events.last_id();
            let answer = reply.map(|result| Answer { result, queued, tick, last_event });
            if timing == Timing::DoneWhileFrozen {
                self.saver.then(move |_| {
                    let _ = reply_to.send(answer);
                });
            } else {
                let _ = reply_to.send(answer);
            }
        }
    }

    /// Tells `done` once all batches so far are on the disk, and have been copied to any `backup`.
    pub fn save(&self, backup: Option<PathBuf>, done: impl FnOnce(Reply) + Send + 'static) {
        self.saver.then(move |store| {
            let unsaved =
                |error: &StoreError| format!("cannot save, and will keep trying: {error}");
            done(store.map_err(unsaved).and_then(|store| {
                let Some(file) = backup else { return Ok("saved".into()) };
                let file = std::path::absolute(&file).unwrap_or(file);
                store.backup(&file).map_err(|error| error.to_string())?;
                Ok(format!("backed up to {}", file.display()).into())
            }));
        });
    }
}

/// Logs and counts a step's events.
pub(super) fn note_events(events: &[Stamped], metrics: &Metrics) {
    for stamped in events {
        journal::write(stamped);
        metrics.count(&stamped.event);
    }
}
