//! The end of a live server: when it stops by itself, and what is left to do once it has.

use super::outputs::Outputs;
use crate::admin::control::{AnswerSender, Halt};
use crate::{Answer, Batch, StoreError};
use secondwind_protocol::Tick;
use std::time::{Duration, Instant};

/// Watches for `--stop-when-empty` to run out.
#[derive(Default)]
pub(super) struct EmptyTimer {
    last_occupied: Option<Instant>,
}

impl EmptyTimer {
    /// Whether the server has had players, and has then been empty for `limit`.
    pub fn has_run_out(&mut self, players: usize, limit: Option<Duration>) -> bool {
        if players > 0 {
            self.last_occupied = Some(Instant::now());
            return false;
        }
        let has_run_out =
            self.last_occupied.zip(limit).is_some_and(|(last, limit)| last.elapsed() >= limit);
        if has_run_out {
            tracing::info!("everyone has left");
        }
        has_run_out
    }
}

/// A server that has halted, and whose network has gone.
pub(super) struct Halted {
    pub halt: Halt,
    /// A crash has none.
    pub last_batch: Option<Batch>,
    pub outputs: Outputs,
    pub tick: Tick,
    /// Those who asked for `stop`.
    pub awaiting_stop: Vec<AnswerSender>,
}

impl Halted {
    /// Makes the last save and calls `release_folder`. Only then is `stop` answered, so that
    /// whoever asked can start another server at once.
    pub fn finish(self, release_folder: impl FnOnce()) -> Result<(), StoreError> {
        let last_event = self.outputs.events.last_id();
        let saved = self.outputs.saver.finish(self.last_batch);
        release_folder();
        let reply = match &saved {
            Ok(()) => {
                Ok(Answer { result: "stopped".into(), queued: false, tick: self.tick, last_event })
            }
            Err(error) => Err(format!("stopped, but the last save failed: {error}")),
        };
        for reply_to in self.awaiting_stop {
            let _ = reply_to.send(reply.clone());
        }
        saved
    }
}
