//! Whether game time runs, or is frozen so that a program can drive the game tick by tick.

use super::origin::ReplyTo;
use std::collections::VecDeque;

/// The most ticks that one step runs for a `tick step`, so that connections are still served.
const MOST_TICKS_PER_STEP: u32 = 100;

/// Decides how many ticks each step runs.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    /// `Some` while frozen, with the `tick step`s that have not finished, oldest first.
    frozen: Option<VecDeque<TickRun>>,
}

/// A `tick step` command that has been accepted.
#[derive(Clone, Debug)]
pub struct TickRun {
    pub reply_to: ReplyTo,
    /// Why each command that its ticks refused was refused.
    pub refused: Vec<String>,
    pub ticks: u32,
    ticks_left: u32,
}

impl Clock {
    pub fn is_frozen(&self) -> bool {
        self.frozen.is_some()
    }

    /// Whether a `tick step` is under way.
    pub fn has_runs(&self) -> bool {
        self.frozen.as_ref().is_some_and(|runs| !runs.is_empty())
    }

    pub fn freeze(&mut self) {
        self.frozen.get_or_insert_default();
    }

    /// Lets time run, and returns the `tick step`s that this cuts short.
    pub fn resume(&mut self) -> VecDeque<TickRun> {
        self.frozen.take().unwrap_or_default()
    }

    pub fn queue_run(&mut self, ticks: u32, reply_to: ReplyTo) -> Result<(), String> {
        let runs = self.frozen.as_mut().ok_or("game time is running: `tick freeze` first")?;
        runs.push_back(TickRun { reply_to, refused: Vec::new(), ticks, ticks_left: ticks });
        Ok(())
    }

    /// How many ticks this step runs. They are taken from the current `tick step`, if there is one.
    /// A `busy` tick, which has all the commands that it can take, gets a step to itself.
    pub fn take_ticks(&mut self, busy: impl FnOnce() -> bool) -> u32 {
        let Some(runs) = &mut self.frozen else { return 1 };
        let Some(run) = runs.front_mut() else { return 0 };
        let ticks = run.ticks_left.min(if busy() { 1 } else { MOST_TICKS_PER_STEP });
        run.ticks_left -= ticks;
        ticks
    }

    /// Leaves ticks that were taken, and have not run, for the next step.
    pub fn put_back(&mut self, ticks: u32) {
        if let Some(run) = self.frozen.as_mut().and_then(VecDeque::front_mut) {
            run.ticks_left += ticks;
        }
    }

    /// Keeps a refusal for the current `tick step` to report. A command that was queued in a frozen
    /// game may have nobody else waiting for it.
    pub fn note_refusal(&mut self, why: &str) {
        if let Some(run) = self.frozen.as_mut().and_then(VecDeque::front_mut) {
            run.refused.push(why.to_owned());
        }
    }

    /// The current `tick step`, if all its ticks have run.
    pub fn take_finished_run(&mut self) -> Option<TickRun> {
        self.frozen.as_mut()?.pop_front_if(|run| run.ticks_left == 0)
    }
}
