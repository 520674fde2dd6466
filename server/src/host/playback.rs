//! A match whose orders come from a timeline, rather than from players. It has only spectators, who
//! are sent it as they would be any other.

use super::Host;
use super::session::Session;
use crate::recording::Timeline;
use secondwind_game::{Game, Orders, Report};
use secondwind_protocol::playback::Playback as Told;
use secondwind_protocol::{Message, Refusal, Request, Tick, Ticks};
use std::ops::Range;
use std::sync::Arc;

const REAL_TIME: u16 = 100;
const FASTEST: u16 = 8 * REAL_TIME;
/// A position that is further ahead than this is reached by a cut.
const MOST_TICKS_AT_ONCE: u64 = (FASTEST / REAL_TIME) as u64;

/// A timeline, and how far it has been shown.
#[derive(Clone, Debug)]
pub(super) struct Playback {
    timeline: Arc<Timeline>,
    /// The position of the host's game. `None` while that is not one of the timeline's.
    shown: Option<Tick>,
    /// The position that a recording has been asked to reach, in hundredths of a tick.
    wanted: u64,
    /// The positions of a live match's latest lobby.
    lobby: Range<Tick>,
    told: Told,
}

impl Playback {
    /// Shows a recording if `delay` is 0, and otherwise keeps that far behind the timeline's end.
    pub fn new(timeline: Arc<Timeline>, delay: Ticks) -> Self {
        let mut told = Told::default();
        (told.speed_percent, told.delay) = (REAL_TIME, delay);
        Self { timeline, shown: None, wanted: 0, lobby: Tick(0)..Tick(0), told }
    }

    /// Adds the tick that `orders` are about to run in the live `game`.
    pub fn push(&mut self, game: &Game, orders: Orders) {
        let before = self.timeline.last();
        Arc::make_mut(&mut self.timeline).push(game, orders);
        if game.is_in_lobby() {
            let start = if self.lobby.end == before { self.lobby.start } else { before };
            self.lobby = start..self.timeline.last();
        }
    }

    /// Notes that something other than a tick has changed the live game.
    pub fn note_cut(&mut self) {
        Arc::make_mut(&mut self.timeline).note_cut();
    }

    fn is_recording(&self) -> bool {
        self.told.delay == Ticks::ZERO
    }

    /// Tells a new spectator what is being shown.
    pub fn greet(&self, session: &mut Session) {
        if self.is_recording() {
            session.control.send(&Message::Timeline(self.timeline.describe().into()));
        }
        session.tell_of_playback(self.told);
    }

    /// Carries out a spectator's `Seek`, `Speed` or `Fly`. All who watch share one position and speed.
    pub fn obey(
        &mut self,
        request: &Request,
        session: &mut Session,
        game: &Game,
    ) -> Result<(), Refusal> {
        match *request {
            _ if !self.is_recording() => return Err(Refusal::NotAllowed),
            Request::Seek(position) => self.wanted = position.0.saturating_mul(REAL_TIME.into()),
            Request::Speed(percent) if percent <= FASTEST => self.told.speed_percent = percent,
            Request::Fly(place) if request.is_finite() => {
                session.camera = place.map(|place| game.confine(place));
            }
            _ => return Err(Refusal::OutOfBounds),
        }
        Ok(())
    }

    /// The position to show on this step. `None` while a live match is younger than its delay.
    fn next_position(&mut self, time_runs: bool) -> Option<Tick> {
        let (first, last) = (self.timeline.first(), self.timeline.last());
        if !self.is_recording() {
            let delayed = last.0.checked_sub(self.told.delay.0.into()).map(Tick);
            let delayed = delayed.filter(|&at| at >= first);
            // A lobby has no secrets and nothing to see, so the round's first tick is shown instead.
            let is_in_lobby = self.lobby.contains(&delayed.unwrap_or(first));
            return if is_in_lobby { Some(self.lobby.end) } else { delayed };
        }
        let per_tick = u64::from(REAL_TIME);
        let advance = if time_runs { self.told.speed_percent.into() } else { 0 };
        let [first, last] = [first, last].map(|position| position.0.saturating_mul(per_tick));
        self.wanted = self.wanted.max(first).saturating_add(advance).min(last);
        Some(Tick(self.wanted / per_tick))
    }
}

impl Host {
    /// A match that shows a recording.
    pub(crate) fn showing(timeline: Arc<Timeline>) -> Self {
        let mut host = Self::of(timeline.game_at(timeline.first()));
        host.playback = Some(Playback::new(timeline, Ticks::ZERO));
        host
    }

    /// Stands in for the ticks of a step. The timeline waits while nobody watches.
    pub(super) fn play_back(&mut self, time_runs: bool) {
        let Some(mut playback) = self.playback.take_if(|_| !self.sessions.is_empty()) else {
            return;
        };
        if let Some(goal) = playback.next_position(time_runs) {
            self.show(&mut playback, goal);
        }
        self.tell_of(&playback);
        // A paused game still has to be sent to whoever is new, or follows another player.
        self.replicate_playback(&Report::default());
        self.playback = Some(playback);
    }

    fn replicate_playback(&mut self, report: &Report) {
        self.replicate(report, |session, game, update, edits| match session.is_latecomer() {
            true => session.replicate_delayed(game, update, edits),
            false => session.replicate(game, update, edits, false),
        });
    }

    fn show(&mut self, playback: &mut Playback, goal: Tick) {
        let timeline = playback.timeline.clone();
        let is_near = |shown: &Tick| {
            (timeline.first()..=goal).contains(shown) && goal.0 - shown.0 <= MOST_TICKS_AT_ONCE
        };
        let Some(shown) = playback.shown.replace(goal).filter(is_near) else {
            return self.cut_to(timeline.game_at(goal), goal, playback);
        };
        for position in (shown.0..goal.0).map(Tick) {
            let Some((orders, cut)) = timeline.after(position) else { return };
            if let Some(keyframe) = cut {
                self.cut_to(keyframe.game(), position, playback);
            }
            let report = self.game.tick(orders, |_| {});
            self.replicate_playback(&report);
            self.scene_memory.cues = report.cues;
        }
    }

    /// Puts another game in the host's place. Its spectators are sent only what differs.
    fn cut_to(&mut self, game: Game, position: Tick, playback: &mut Playback) {
        let old = std::mem::replace(&mut self.game, game);
        playback.told.cuts = playback.told.cuts.wrapping_add(1);
        playback.told.offset = position.0.saturating_sub(self.game.now().0);
        self.tell_of(playback);
        self.cards.forget_revisions();
        self.scene_memory = Default::default();
        if !Arc::ptr_eq(old.config(), self.game.config()) {
            self.resend_world();
        }
        for (_, session) in self.sessions.iter_mut() {
            session.cut(|at| old.column(at) != self.game.column(at));
        }
    }

    fn tell_of(&mut self, playback: &Playback) {
        for (_, session) in self.sessions.iter_mut() {
            session.tell_of_playback(playback.told);
        }
    }
}
