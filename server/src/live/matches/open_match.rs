//! One match, as the network's thread sees it.

use super::messages::{Input, Job, Report, Status};
use super::saves::{Description, Entry, MAIN};
use super::workers::Sender;
use crate::admin::directory::ListedMatch;
use crate::{Reply, WorldConfig};
use secondwind_protocol::{Name, RoundStatus, TICKS_PER_SECOND, Tick};
use std::time::{Duration, Instant};

/// The most steps that wait for a match. It makes up for that many, and skips any more.
const STEPS_QUEUED: u32 = 5;
/// A match that has been silent for this many of the server's steps has got stuck.
const STUCK_AFTER: u32 = 10 * TICKS_PER_SECOND;
/// A match that nobody has joined yet waits at least this long, since its players may be on their
/// way from a matchmaker, or back after a restart.
const FIRST_WAIT: Duration = Duration::from_secs(120);

/// Takes the reply to an admin command.
pub(super) type Respond = Box<dyn FnOnce(Reply) + Send>;

pub(super) struct OpenMatch {
    pub serial: u64,
    pub description: Description,
    /// The name that the world gives itself.
    pub world: String,
    /// Whoever waits to hear that it has started.
    pub on_start: Option<Respond>,
    /// Whether it comes from the save.
    pub is_restored: bool,
    jobs: Sender<Job>,
    /// What the next step will be given.
    inputs: Vec<Input>,
    /// The steps that have been asked for and not reported.
    steps_queued: u32,
    steps_skipped: u32,
    steps_silent: u32,
    /// `None` until it has started.
    status: Option<Status>,
    /// The places that it starts with, which stand in until then.
    places: Option<u32>,
    present: Vec<Name>,
    arrivals: u64,
    players: usize,
    /// When a player last left it.
    empty_since: Option<Instant>,
    opened: Instant,
    /// Whether a round has ended since the server began to drain.
    has_played_out: bool,
}

impl OpenMatch {
    pub fn new(
        serial: u64,
        description: Description,
        config: &WorldConfig,
        jobs: Sender<Job>,
    ) -> Self {
        Self {
            serial,
            description,
            world: config.name().to_owned(),
            on_start: None,
            is_restored: false,
            jobs,
            inputs: Vec::new(),
            steps_queued: 0,
            steps_skipped: 0,
            steps_silent: 0,
            status: None,
            places: config.places(),
            present: Vec::new(),
            arrivals: 0,
            players: 0,
            empty_since: None,
            opened: Instant::now(),
            has_played_out: false,
        }
    }

    pub fn id(&self) -> &Name {
        &self.description.id
    }

    /// A match that has ended takes nothing, and has reported why.
    pub fn send(&self, job: Job) {
        self.jobs.send(job);
    }

    /// A way to send it a job from another thread.
    pub fn sender(&self) -> Sender<Job> {
        self.jobs.clone()
    }

    pub fn queue(&mut self, input: Input) {
        self.inputs.push(input);
    }

    /// Counts a player who is on their way in, and whose place the match does not yet know of.
    pub fn count_arrival(&mut self, is_player: bool) {
        self.arrivals += 1;
        self.players += usize::from(is_player);
    }

    pub fn count_leave(&mut self) {
        self.players -= 1;
        self.empty_since = Some(Instant::now());
    }

    pub fn players(&self) -> usize {
        self.players
    }

    /// Whether it will be asked for a step, which it is not while it is far behind.
    pub fn takes_steps(&self) -> bool {
        self.steps_queued < STEPS_QUEUED
    }

    pub fn is_stepping(&self) -> bool {
        self.steps_queued > 0
    }

    /// Asks for a step, or else counts one as skipped.
    pub fn ask_for_step(&mut self) {
        self.steps_silent += 1;
        if !self.takes_steps() {
            self.steps_skipped += 1;
            return;
        }
        self.steps_queued += 1;
        let is_behind = std::mem::take(&mut self.steps_skipped) > 0;
        let inputs = Vec::with_capacity(self.inputs.len());
        let inputs = std::mem::replace(&mut self.inputs, inputs);
        self.send(Job::Step { inputs, is_behind });
    }

    /// Takes note of what a report says of the match itself.
    pub fn hear(&mut self, report: &mut Report, is_draining: bool) {
        self.steps_silent = 0;
        self.steps_queued -= u32::from(report.ends_step);
        self.status = report.status.or(self.status);
        self.has_played_out |= is_draining && self.is_between_rounds();
        if let Some(present) = report.present.take() {
            self.present = present;
        }
    }

    pub fn has_started(&self) -> bool {
        self.status.is_some()
    }

    pub fn is_frozen(&self) -> bool {
        self.status.is_some_and(|status| status.is_frozen)
    }

    /// A frozen match may be given a `tick step` that takes as long as it likes.
    pub fn is_stuck(&self) -> bool {
        self.steps_silent > STUCK_AFTER && !self.is_frozen()
    }

    /// Whether it has had no player for `limit`. The game from before `--matches` never has.
    pub fn is_abandoned(&self, limit: Duration) -> bool {
        self.has_waited(limit) && self.serial != MAIN
    }

    /// Whether a server that is draining need wait no longer for anyone to come to it. One that has
    /// come from the save and is untouched can as well wait there.
    pub fn is_idle(&self, limit: Duration) -> bool {
        self.has_waited(limit) || (self.is_restored && self.arrivals == 0)
    }

    fn has_waited(&self, limit: Duration) -> bool {
        let waited = match self.empty_since {
            Some(since) => since.elapsed() >= limit,
            None => self.opened.elapsed() >= limit.max(FIRST_WAIT),
        };
        self.players == 0 && waited
    }

    /// Whether a round has ended since the server began to drain, and its result has been shown.
    pub fn has_played_out(&self) -> bool {
        self.has_played_out && !self.is_between_rounds()
    }

    fn is_between_rounds(&self) -> bool {
        self.status.is_some_and(|it| matches!(it.round, RoundStatus::Won | RoundStatus::Failed))
    }

    /// Whether this player is online in it, or has a body or a place kept there.
    pub fn keeps_place_for(&self, name: &str) -> bool {
        self.present.iter().any(|present| **present == *name)
    }

    /// How many more players would get a place. `None` if there is no limit.
    pub fn free_places(&self) -> Option<u32> {
        let (free, counted) =
            self.status.map_or((self.places, 0), |it| (it.free_places, it.arrivals));
        Some(free?.saturating_sub((self.arrivals - counted) as u32))
    }

    pub fn describe(&self) -> ListedMatch {
        let status = match self.status {
            None => "starting".into(),
            Some(status) if status.is_frozen => "frozen".into(),
            Some(_) if !self.takes_steps() => "slow".into(),
            Some(status) => status.round.to_string(),
        };
        ListedMatch {
            id: self.id().clone(),
            world: self.world.clone(),
            private: self.description.entry != Entry::Public,
            players: self.players,
            free_places: self.free_places(),
            status,
            tick: self.status.map_or(Tick(0), |status| status.tick),
        }
    }
}
