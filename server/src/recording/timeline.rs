//! The latest part of a game, in memory, in which any tick can be reached quickly.
//!
//! It is the orders of every tick, and a clone of the game from time to time. A *position* is the
//! game's tick until a `reset`, through which positions count on.

use secondwind_game::{Game, Orders, Report};
use secondwind_protocol::playback::{self, Mark};
use secondwind_protocol::{Event, LifeState, TICKS_PER_SECOND, Tick, Ticks};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

/// The most ticks between two keyframes, and so the most that a seek plays.
const SEGMENT_TICKS: usize = 10 * TICKS_PER_SECOND as usize;
/// The most marks. They have to fit in one frame.
const MOST_MARKS: usize = 2000;

/// A game as it was between two ticks. Threads can share it.
#[derive(Clone, Debug)]
pub struct Keyframe(Arc<Mutex<Game>>);

impl Keyframe {
    /// Keeps `game` as it is now.
    pub fn of(game: &Game) -> Self {
        Self(Arc::new(game.clone().into()))
    }

    /// A game that plays on from there.
    pub fn game(&self) -> Game {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// A stretch of a game's ticks.
#[derive(Clone, Debug)]
pub struct Timeline {
    /// Oldest first. There is always one. A clone of the timeline shares them.
    segments: VecDeque<Arc<Segment>>,
    /// How far back it must reach.
    kept: Ticks,
    last: Tick,
    /// Whether something other than a tick has changed the game since the last.
    is_cut: bool,
    marks: VecDeque<Mark>,
}

#[derive(Clone, Debug)]
struct Segment {
    /// The position of `start`.
    first: Tick,
    start: Keyframe,
    /// Whether `start` is other than the segment before left it.
    follows_a_cut: bool,
    orders: Vec<Orders>,
}

impl Timeline {
    /// Begins at `game`. Ticks that are older than `kept` will be let go.
    pub(crate) fn new(game: &Game, kept: Ticks) -> Self {
        let (last, marks) = (game.now(), VecDeque::new());
        let mut timeline = Self { segments: VecDeque::new(), kept, last, is_cut: false, marks };
        timeline.begin_segment(game);
        timeline
    }

    /// Notes that the game has been reloaded, reset or changed in any other way between two ticks.
    pub(crate) fn note_cut(&mut self) {
        self.is_cut = true;
    }

    /// Adds the tick that `orders` are about to run in `game`.
    pub(crate) fn push(&mut self, game: &Game, orders: Orders) {
        if self.is_cut || self.segments.back().is_some_and(|it| it.orders.len() == SEGMENT_TICKS) {
            self.begin_segment(game);
        }
        let segment = self.segments.back_mut().expect("there is always a segment");
        Arc::make_mut(segment).orders.push(orders);
        self.last.0 += 1;
        while self.segments.get(1).is_some_and(|next| next.first + self.kept <= self.last) {
            self.segments.pop_front();
        }
    }

    fn begin_segment(&mut self, game: &Game) {
        let follows_a_cut = std::mem::take(&mut self.is_cut);
        let (first, start) = (self.last, Keyframe::of(game));
        self.segments.push_back(Segment { first, start, follows_a_cut, orders: Vec::new() }.into());
    }

    /// Marks the downs, revives and deaths of the tick that was added last.
    pub(crate) fn mark(&mut self, report: &Report) {
        for (_, stamped) in &report.events {
            let (player, state) = match &stamped.event {
                Event::Downed { player, .. } => (player, LifeState::Downed),
                Event::Revived { player, .. } => (player, LifeState::Alive),
                Event::Died { player, .. } => (player, LifeState::Dead),
                _ => continue,
            };
            self.marks.push_back(Mark::new(self.last, player.clone(), state));
        }
        self.marks.drain(..self.marks.len().saturating_sub(MOST_MARKS));
    }

    /// The first position.
    pub fn first(&self) -> Tick {
        self.segments[0].first
    }

    /// The last position.
    pub fn last(&self) -> Tick {
        self.last
    }

    /// What a spectator is told of it.
    pub(crate) fn describe(&self) -> playback::Timeline {
        let marks = self.marks.iter().filter(|mark| mark.at > self.first()).cloned().collect();
        playback::Timeline::new(self.first(), self.last, marks)
    }

    /// The game at a position, or at the nearest that there is.
    pub fn game_at(&self, position: Tick) -> Game {
        let (segment, played) = self.find(position);
        let mut game = segment.start.game();
        for orders in segment.orders.iter().take(played) {
            game.tick(orders, |_| {});
        }
        game
    }

    /// The orders of the tick after a position, and the game to give them to if there is a cut there.
    pub(crate) fn after(&self, position: Tick) -> Option<(&Orders, Option<&Keyframe>)> {
        let (segment, played) = self.find(position);
        let cut = (played == 0 && segment.follows_a_cut).then_some(&segment.start);
        Some((segment.orders.get(played)?, cut))
    }

    /// The segment that has a position, and how many of its ticks come before that.
    fn find(&self, position: Tick) -> (&Segment, usize) {
        let later = self.segments.partition_point(|segment| segment.first <= position);
        let segment = &self.segments[later.saturating_sub(1)];
        (segment, position.0.saturating_sub(segment.first.0) as usize)
    }
}
