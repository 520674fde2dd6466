//! What the router keeps for a match while it runs: its queues, its pace and how it stands.

use super::turn::{Looks, Play, Status};
use crate::host::Input;
use secondwind_protocol::{Name, RoundStatus, TICK, TICKS_PER_SECOND, Tick};
use std::time::Duration;
use tracing::Span;

/// The most steps that wait for a match. It makes up for that many, and skips any more.
const MOST_STEPS_DUE: u32 = 5;
/// A match whose turn has lasted this many of the server's steps has got stuck.
const STUCK_AFTER: u32 = 10 * TICKS_PER_SECOND;
/// How often players are told that their match is still slow, in steps.
const REMIND_EVERY: u32 = 30 * TICKS_PER_SECOND;
/// A match that nobody has joined yet waits at least this long, since its players may be on their
/// way from a matchmaker, or back after a restart.
const FIRST_WAIT: Duration = Duration::from_secs(120);

/// Why a match is running.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Cause {
    /// An operator or a matchmaker has opened it, for players who have yet to come.
    Booked,
    /// A login has opened it.
    Login,
    /// The match has come from the save.
    #[default]
    Woken,
}

#[derive(Clone, Default)]
pub(crate) struct Running {
    pub(super) cause: Cause,
    pub(super) inbox: Vec<Input>,
    pub looks: Looks,
    /// The real time since its last step.
    elapsed: Duration,
    steps_due: u32,
    /// The server's steps since its latest turn began.
    steps_away: u32,
    steps_until_reminder: u32,
    /// Whether the inbox has a command, which a frozen match answers without waiting for the clock.
    has_command: bool,
    /// The number of the latest `save` that has had its rows.
    pub(super) saved: u64,
    /// `None` until its game has been built.
    pub(super) round: Option<RoundStatus>,
    pub(super) tick: Tick,
    pub(super) is_frozen: bool,
    free_places: Option<u32>,
    /// Arrivals that `free_places` has yet to take into account.
    unplaced: u32,
    /// The players who are online or have a place kept in the round.
    pub(super) present: Option<Vec<Name>>,
    /// Players who are connected, with those whom the match has yet to let in.
    pub online: usize,
    pub(super) was_joined: bool,
    /// The ticks since a player was last online. Counting game time keeps a frozen match open.
    pub(super) idle_ticks: u32,
    /// Whether a round has ended since the server began to drain.
    has_played_out: bool,
}

impl Running {
    pub(super) fn new(cause: Cause, places: Option<u32>, is_frozen: bool, saved: u64) -> Self {
        Self { cause, saved, is_frozen, free_places: places, ..Self::default() }
    }

    /// Keeps an input for the match's next step.
    pub fn queue(&mut self, input: Input) {
        match &input {
            Input::Command(..) | Input::Reload(..) => self.has_command = true,
            Input::Arrival(arrival) if arrival.name.is_some() => {
                self.online += 1;
                self.unplaced += 1;
            }
            _ => {}
        }
        self.inbox.push(input);
    }

    pub(super) fn pass_time(&mut self, elapsed: Duration) {
        self.elapsed = self.elapsed.saturating_add(elapsed);
    }

    /// Counts one step of the server's clock. Returns whether the match has to skip it.
    pub(super) fn fall_due(&mut self, span: &Span) -> bool {
        self.steps_away += 1;
        self.steps_until_reminder = self.steps_until_reminder.saturating_sub(1);
        let skips = self.is_slow() && !self.is_frozen;
        // A frozen match has no time to make up for.
        self.steps_due = if self.is_frozen { 1 } else { MOST_STEPS_DUE.min(self.steps_due + 1) };
        if skips && self.steps_until_reminder == 0 {
            self.steps_until_reminder = REMIND_EVERY;
            tracing::warn!(parent: span, "this match cannot keep up, and is skipping ticks");
            self.queue(Input::Announcement(
                "this match is running slowly, because the server cannot keep up with it",
            ));
        }
        skips
    }

    /// Whether the match is frozen and has a command, which need not wait for the clock.
    pub(super) fn wants_step(&self) -> bool {
        self.is_frozen && self.has_command && self.steps_due == 0
    }

    pub(super) fn hurry(&mut self) {
        self.steps_due += u32::from(self.wants_step());
    }

    pub(super) fn is_due(&self) -> bool {
        self.steps_due > 0
    }

    pub(super) fn has_work(&self, latest_save: u64) -> bool {
        self.is_due() || !self.looks.0.is_empty() || self.saved < latest_save
    }

    /// Takes the work for a turn, with a step if one is due or the host `has_ticks_to_run`.
    pub(super) fn take_work(&mut self, has_ticks_to_run: bool, latest_save: u64) -> Play {
        let step = (self.steps_due > 0 || has_ticks_to_run).then(|| {
            self.steps_due = self.steps_due.saturating_sub(1);
            self.has_command = false;
            let next_inbox = Vec::with_capacity(self.inbox.len());
            (std::mem::replace(&mut self.inbox, next_inbox), std::mem::take(&mut self.elapsed))
        });
        self.steps_away = 0;
        let save = (self.saved < latest_save).then_some(latest_save);
        Play { looks: std::mem::take(&mut self.looks.0), step, unplaced: self.unplaced, save }
    }

    /// Takes note of a turn that has run `ticks` ticks.
    pub(super) fn finish_turn(&mut self, status: Status, ticks: u32, is_draining: bool) {
        (self.tick, self.round) = (status.tick, Some(status.round));
        (self.is_frozen, self.free_places) = (status.is_frozen, status.free_places);
        self.unplaced = self.unplaced.saturating_sub(status.placed);
        self.present = status.present.or(self.present.take());
        self.saved = self.saved.max(status.saved.unwrap_or(0));
        self.idle_ticks = if self.online > 0 { 0 } else { self.idle_ticks.saturating_add(ticks) };
        self.has_played_out |= is_draining && self.is_between_rounds();
    }

    /// Whether the match is so far behind that it skips steps.
    pub(super) fn is_slow(&self) -> bool {
        self.steps_due >= MOST_STEPS_DUE
    }

    /// Whether its turn has lasted so long that its inbox must stop growing.
    pub fn is_behind(&self) -> bool {
        self.steps_away >= MOST_STEPS_DUE
    }

    /// A frozen match may be given a `tick step` that takes as long as it likes.
    pub(super) fn is_stuck(&self) -> bool {
        self.steps_away > STUCK_AFTER && !self.is_frozen
    }

    /// How many more players would get a place. `None` if there is no limit.
    pub(super) fn free_places(&self) -> Option<u32> {
        Some(self.free_places?.saturating_sub(self.unplaced))
    }

    /// Whether the match has had no player for `limit`.
    pub(super) fn has_waited(&self, limit: Duration) -> bool {
        let limit = if self.was_joined { limit } else { limit.max(FIRST_WAIT) };
        self.online == 0 && TICK * self.idle_ticks >= limit
    }

    /// Whether a round has ended since the server began to drain, and its result has been shown.
    pub(super) fn has_played_out(&self) -> bool {
        self.has_played_out && !self.is_between_rounds()
    }

    fn is_between_rounds(&self) -> bool {
        matches!(self.round, Some(RoundStatus::Won | RoundStatus::Failed))
    }
}
