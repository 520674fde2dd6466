//! A match's next piece of work, which takes the match's game with it.
//!
//! A turn owns all that it touches. So a driver may run it at once or on any thread, and the server
//! goes on meanwhile, queueing whatever arrives for that match.

use crate::dice::DiceSource;
use crate::handle::MatchKey;
use crate::host::{Host, Input, Step};
use crate::settings::Opening;
use secondwind_game::{Hooks, RestoreError, Save, WorldConfig};
use secondwind_protocol::{Event, Name, RoundStatus, Stamped, TICKS_PER_SECOND, Tick, Ticks};
use std::sync::Arc;
use std::time::Duration;
use tracing::Span;

/// Is given a match's host between two steps, or else why there is none to look at.
pub(crate) type Look = Box<dyn FnOnce(Result<&Host, String>) + Send>;

/// The looks that wait for a turn. Each belongs to whoever asked, so a clone of the server has none.
#[derive(Default)]
pub(crate) struct Looks(pub Vec<Look>);

impl Clone for Looks {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Work that [`ServerCore::take_turns`](crate::ServerCore::take_turns) has handed out.
#[must_use]
pub struct Turn {
    pub(super) key: MatchKey,
    pub(super) span: Span,
    pub(super) work: Work,
}

pub(super) enum Work {
    Start(Box<Start>),
    Play(Box<Host>, Play),
    /// Makes the last save.
    Stop(Box<Host>),
    /// Makes the last save, and hands back every row.
    Sleep(Box<Host>),
}

/// All that a host is built from.
pub(super) struct Start {
    pub world: Arc<WorldConfig>,
    pub rows: Save,
    pub opening: Option<Opening>,
    pub spectator_delay: Ticks,
    pub hold: Ticks,
    pub hooks: Vec<Arc<dyn Hooks>>,
    pub frozen: bool,
    pub dice: Option<DiceSource>,
    pub record: bool,
    /// The code that a recording gives.
    pub code: Option<Name>,
}

#[derive(Default)]
pub(super) struct Play {
    pub looks: Vec<Look>,
    /// The inputs of a step, if one is due, and the real time since the last.
    pub step: Option<(Vec<Input>, Duration)>,
    /// How many arrivals no tick had seen when the turn began.
    pub unplaced: u32,
    /// The number of a `save` that waits for this match's rows.
    pub save: Option<u64>,
}

/// A turn that has been run, for [`ServerCore::finish_turn`](crate::ServerCore::finish_turn).
#[must_use]
pub struct FinishedTurn {
    pub(crate) key: MatchKey,
    pub(crate) step: Step,
    pub(super) result: TurnResult,
}

pub(super) enum TurnResult {
    Running(Box<Host>, Status),
    Asleep { rows: Save, players: Vec<Name> },
    Stopped,
    CannotStart(RestoreError),
}

/// How a match stands after a turn.
#[derive(Clone)]
pub(super) struct Status {
    /// Whether the turn built the game.
    pub has_started: bool,
    pub tick: Tick,
    pub round: RoundStatus,
    pub is_frozen: bool,
    /// `None` if there is no limit.
    pub free_places: Option<u32>,
    /// How many arrivals that figure has newly taken into account.
    pub placed: u32,
    /// The players who are online or have a place kept in the round, if that may have changed.
    pub present: Option<Vec<Name>>,
    /// The number of the `save` whose rows the turn has handed over.
    pub saved: Option<u64>,
}

impl Turn {
    /// The match that it is for.
    pub fn key(&self) -> MatchKey {
        self.key
    }

    /// The span that names the match in the log.
    pub fn span(&self) -> &Span {
        &self.span
    }

    /// Does the work. `ended` is told as each phase ends, for a caller that has a clock.
    pub fn run(self, ended: impl FnMut(&'static str)) -> FinishedTurn {
        let _in_match = self.span.enter();
        let mut step = Step::default();
        let result = match self.work {
            Work::Start(start) => match start.build() {
                Ok(host) => running(host, &Play::default(), &step, true),
                Err(error) => TurnResult::CannotStart(error),
            },
            Work::Play(mut host, mut play) => {
                step = play.run(&mut host, ended);
                running(host, &play, &step, false)
            }
            Work::Sleep(mut host) => {
                step = host.stop("the match fell asleep first");
                asleep(&host)
            }
            Work::Stop(mut host) => {
                step = host.stop("the server stopped first");
                TurnResult::Stopped
            }
        };
        FinishedTurn { key: self.key, step, result }
    }
}

impl FinishedTurn {
    /// The match that it was for.
    pub fn key(&self) -> MatchKey {
        self.key
    }

    /// The output of the turn's step, if it ran one.
    pub(crate) fn step(&self) -> &Step {
        &self.step
    }
}

impl Start {
    fn build(self) -> Result<Box<Host>, RestoreError> {
        let mut host = match self.opening {
            None => Host::new(self.world, &self.rows)?,
            Some(Opening::Resume(keyframe)) => Host::resuming(keyframe.game(), self.world)?,
            Some(Opening::Playback(timeline)) => return Ok(Host::showing(timeline).into()),
        };
        if self.record {
            host.start_recording(self.code, &self.rows);
        }
        host.add_hooks(&self.hooks)?;
        host.take(Input::Freeze(self.frozen));
        host.hold_for_players(self.hold);
        host.use_dice(self.dice);
        host.delay_spectators(self.spectator_delay);
        Ok(Box::new(host))
    }
}

impl Play {
    fn run(&mut self, host: &mut Host, mut ended: impl FnMut(&'static str)) -> Step {
        self.looks.drain(..).for_each(|look| look(Ok(host)));
        let mut step = Step::default();
        if let Some((inputs, elapsed)) = self.step.take() {
            host.pass_time(elapsed);
            inputs.into_iter().for_each(|input| host.take(input));
            ended("inputs");
            step = host.step_timed(ended);
        }
        if self.save.is_some() {
            host.save_into(&mut step);
        }
        step
    }
}

fn running(host: Box<Host>, play: &Play, step: &Step, has_started: bool) -> TurnResult {
    let game = host.game();
    let comes_or_goes =
        |it: &Stamped| matches!(it.event, Event::Joined { .. } | Event::Left { .. });
    // A place may also lapse, which is not urgent.
    let is_new_second = step.ticks > 0 && game.now().0.is_multiple_of(TICKS_PER_SECOND.into());
    let may_differ = has_started || is_new_second || step.events.iter().any(comes_or_goes);
    let status = Status {
        has_started,
        tick: game.now(),
        round: game.round_status(),
        is_frozen: host.is_frozen(),
        free_places: game.free_places(),
        placed: if step.ticks > 0 { play.unplaced } else { 0 },
        present: (may_differ && game.config().has_rounds())
            .then(|| game.present_names().cloned().collect()),
        saved: play.save,
    };
    TurnResult::Running(host, status)
}

fn asleep(host: &Host) -> TurnResult {
    let rows = host.game().save();
    let players = rows.players().map(|player| player.name).collect();
    TurnResult::Asleep { rows, players }
}
