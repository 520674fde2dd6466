//! One match, running or asleep, and when it stops running.

use super::news::ListedMatch;
use super::record::{Entry, MatchRecord, SavedMatch};
use super::running::{Cause, Running};
use crate::host::Host;
use crate::world::World;
use secondwind_game::Save;
use secondwind_protocol::{Farewell, Goodbye, Name, Tick};
use std::collections::BTreeMap;
use std::time::Duration;
use tracing::Span;

#[derive(Clone)]
pub(super) struct Match {
    /// The match's number in the save. A newer match has a higher one.
    pub number: u64,
    pub record: MatchRecord,
    /// The world, or why the match cannot run until the server starts again.
    pub world: Result<World, String>,
    /// Everyone whom its game knows, and the number of each one's latest login to it. Logins from
    /// before the server started have the number 0.
    pub players: BTreeMap<Name, u64>,
    /// Who was down in its latest save.
    pub downed: Vec<Name>,
    pub game: GameState,
    /// `None` while it sleeps.
    pub running: Option<Box<Running>>,
    /// Whether its host has yet to make a last save. That comes first, even if it has woken again.
    pub must_stop: bool,
    pub span: Span,
}

/// Where a match's game is.
#[derive(Clone)]
pub(super) enum GameState {
    /// All its rows, as the save has them.
    Rows(Save),
    Host(Box<Host>),
    /// In a turn that has not come back.
    Away,
    /// Only in the save, since its host has failed or the server has stopped.
    Gone,
}

/// How a match stops running.
pub(crate) struct Ending {
    /// For the log and the metrics.
    pub reason: &'static str,
    /// What its players and spectators are told.
    pub goodbye: Goodbye,
    pub deletes: bool,
}

impl Ending {
    pub fn new(reason: &'static str, why: Farewell, text: &str, deletes: bool) -> Self {
        Self { reason, goodbye: Goodbye::new(why, text), deletes }
    }

    pub(super) fn empty(deletes: bool) -> Self {
        Self::new("empty", Farewell::MatchClosed, "every player has left this match", deletes)
    }

    pub fn stopping(reason: &'static str, deletes: bool) -> Self {
        Self { reason, goodbye: Goodbye::server_stop(), deletes }
    }
}

impl Match {
    /// A match that is asleep.
    pub fn new(number: u64, saved: SavedMatch, world: Result<World, String>) -> Self {
        let SavedMatch { mut record, game } = saved;
        if let Ok(world) = &world {
            record.world = world.name().to_owned();
        }
        let kept = game.players().filter(|player| !record.to_forget.contains(&player.name));
        let (mut players, mut downed) = (BTreeMap::new(), Vec::new());
        for player in kept {
            downed.extend(player.is_down.then(|| player.name.clone()));
            players.insert(player.name, 0);
        }
        // A match that cannot run has no use for its rows, which stay in the save.
        let game = if world.is_ok() { GameState::Rows(game) } else { GameState::Gone };
        let (running, must_stop, span) = (None, false, Span::none());
        Self { number, record, world, players, downed, game, running, must_stop, span }
    }

    pub fn has_rounds(&self) -> bool {
        self.world.as_ref().is_ok_and(|world| world.config.has_rounds())
    }

    pub fn online(&self) -> usize {
        self.running.as_ref().map_or(0, |running| running.online)
    }

    /// Whether a login that names no match belongs here: the player has a body or a place in the
    /// round, or, with no round under way, has played here.
    pub fn keeps_place_for(&self, name: &Name) -> bool {
        let present = self.running.as_ref().map_or(&self.record.places, |running| &running.present);
        self.players.contains_key(name)
            && present.as_ref().is_none_or(|present| present.contains(name))
    }

    /// Whether the match may be put to sleep early, to make room for another.
    pub fn is_spare(&self) -> bool {
        self.running.as_deref().is_some_and(|it| {
            let is_awaited = !it.was_joined && it.cause == Cause::Booked;
            // A frozen match may hold commands that wait for its next tick.
            it.online == 0 && !it.is_behind() && !is_awaited && !it.is_frozen
        })
    }

    /// The ending that is due, if any. A round that its players have left is over for good, but a
    /// world without rounds is theirs to come back to, as is any match that nobody has touched
    /// since it came from the save.
    pub fn ending(&self, wait: Duration, is_draining: bool) -> Option<Ending> {
        let running = self.running.as_ref()?;
        let is_untouched = running.online == 0 && !running.was_joined;
        let is_unused = is_untouched && running.cause == Cause::Woken;
        if is_draining && running.has_played_out() {
            return Some(Ending::stopping("draining", true));
        }
        if is_draining {
            let never_ticks = running.online == 0 && running.is_frozen;
            let is_idle = running.has_waited(wait) || is_unused || never_ticks;
            return is_idle.then(|| Ending::stopping("draining", false));
        }
        if self.record.is_main() {
            return None;
        }
        if is_untouched && running.cause == Cause::Login {
            // The login that opened it was refused.
            return Some(Ending::empty(true));
        }
        // Whoever steps a match by hand is using it, even before any player has come.
        let has_ticks_to_run =
            matches!(&self.game, GameState::Host(host) if host.has_ticks_to_run());
        if has_ticks_to_run || (is_untouched && running.is_frozen) {
            return None;
        }
        running.has_waited(wait).then(|| Ending::empty(self.has_rounds() && !is_unused))
    }

    pub fn describe(&self) -> ListedMatch {
        let running = self.running.as_deref();
        let status = match running.map(|running| (running, running.round)) {
            None if self.world.is_err() => "unavailable".into(),
            None => "asleep".into(),
            Some((_, None)) => "starting".into(),
            Some((running, _)) if running.is_frozen => "frozen".into(),
            Some((running, _)) if running.is_slow() => "slow".into(),
            Some((_, Some(round))) => round.to_string(),
        };
        ListedMatch {
            id: self.record.code.clone(),
            world: self.record.world.clone(),
            private: self.record.entry != Entry::Public,
            players: self.online(),
            free_places: running.and_then(Running::free_places),
            status,
            tick: running.map_or(Tick(0), |running| running.tick),
        }
    }
}
