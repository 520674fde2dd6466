//! The newest events, numbered from 1, for any number of readers who each go at their own pace.
//!
//! All matches share one ring, so that ids give the order of events across matches. An event that
//! the ring drops stays with its own game for longer, so a busy match cannot cost a quiet one its
//! events.

use crate::handle::MatchKey;
use futures_util::Stream;
use secondwind_protocol::{Name, Stamped};
use serde::Serialize;
use std::collections::{BTreeMap, VecDeque};
use std::time::SystemTime;
use tokio::sync::watch;

/// How many events are kept for readers who are behind.
const KEPT: usize = 16_384;
/// How many more are kept for each game in play.
const KEPT_PER_GAME: usize = 512;

#[derive(Clone)]
pub(crate) struct Published {
    pub id: u64,
    /// The number of the game, which no other game has had. It is 0 once the match has closed.
    game: u64,
    pub code: Name,
    pub event: Stamped,
}

/// Where a game's events begin. No two games have the same, even across a restart of the server.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Beginning {
    /// The number of the game, since the server started.
    game: u64,
    /// Whether a `reset` began the game. If not, the server started or the match opened or woke.
    was_reset: bool,
    /// In milliseconds since the Unix epoch.
    at_ms: u128,
    /// When the server's first game began, in the same way.
    server_started_ms: u128,
}

#[derive(Default)]
struct Ring {
    events: VecDeque<Published>,
    last_id: u64,
    /// The games in play, by their numbers.
    games: BTreeMap<u64, Game>,
    last_game: u64,
    started_ms: Option<u128>,
}

struct Game {
    code: Name,
    beginning: Beginning,
    /// The game's events that have left the ring.
    older: VecDeque<Published>,
}

impl Ring {
    /// The game that the match `code` is playing.
    fn game_in(&self, code: &str) -> Option<Beginning> {
        let game = self.games.values().find(|game| game.code.eq_ignore_ascii_case(code));
        game.map(|game| game.beginning)
    }

    /// The oldest event kept that is newer than the id `seen`, and is of this `game` if one is given.
    fn next_after(&self, seen: u64, game: Option<u64>) -> Option<&Published> {
        let older = game.and_then(|game| self.games.get(&game)).map(|game| &game.older);
        let newer = |events: &'_ VecDeque<Published>| events.partition_point(|it| it.id <= seen);
        let mut events =
            older.into_iter().chain([&self.events]).flat_map(|it| it.range(newer(it)..));
        events.find(|event| game.is_none_or(|game| event.game == game))
    }
}

/// Where the server's thread publishes events. When it is dropped, readers get what is left and
/// then end.
#[derive(Default)]
pub(crate) struct EventBuffer {
    ring: watch::Sender<Ring>,
    game_of: BTreeMap<MatchKey, u64>,
}

#[derive(Clone)]
pub(crate) struct EventReader(watch::Receiver<Ring>);

impl EventBuffer {
    /// A match has opened, woken or been reset. Its readers see nothing from before.
    pub fn begin_game(&mut self, key: MatchKey, code: Name) {
        let was_reset = self.game_of.contains_key(&key);
        let at_ms = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        self.end_game(key);
        self.ring.send_modify(|ring| {
            ring.last_game += 1;
            let server_started_ms = *ring.started_ms.get_or_insert(at_ms);
            let beginning = Beginning { game: ring.last_game, was_reset, at_ms, server_started_ms };
            ring.games.insert(ring.last_game, Game { code, beginning, older: VecDeque::new() });
            self.game_of.insert(key, ring.last_game);
        });
    }

    /// Ends the streams that follow a match's game, once they have had its events.
    pub fn end_game(&mut self, key: MatchKey) {
        if let Some(game) = self.game_of.remove(&key) {
            self.ring.send_modify(|ring| _ = ring.games.remove(&game));
        }
    }

    pub fn publish(&self, key: MatchKey, code: &Name, events: Vec<Stamped>) {
        let game = self.game_of.get(&key).copied().unwrap_or(0);
        self.ring.send_if_modified(|ring| {
            let before = ring.last_id;
            for event in events {
                let is_full = ring.events.len() == KEPT;
                if let Some(dropped) = ring.events.pop_front_if(|_| is_full)
                    && let Some(Game { older, .. }) = ring.games.get_mut(&dropped.game)
                {
                    older.drain(..usize::from(older.len() == KEPT_PER_GAME));
                    older.push_back(dropped);
                }
                ring.last_id += 1;
                let (id, code) = (ring.last_id, code.clone());
                ring.events.push_back(Published { id, game, code, event });
            }
            ring.last_id > before
        });
    }

    pub fn last_id(&self) -> u64 {
        self.ring.borrow().last_id
    }

    pub fn reader(&self) -> EventReader {
        EventReader(self.ring.subscribe())
    }
}

impl EventReader {
    /// The events after the one with id `after`, or else those from now on. With a `code`, only
    /// those of the game that this match is playing now, and where they begin. A reader who is too
    /// far behind finds a gap in the ids.
    pub fn follow(
        mut self,
        after: Option<u64>,
        code: Option<&str>,
    ) -> (Option<Beginning>, impl Stream<Item = Published> + use<>) {
        let ring = self.0.borrow_and_update();
        let beginning = code.and_then(|code| ring.game_in(code));
        // A match that has just closed has no game, so its stream ends at once.
        let game = code.map(|_| beginning.map_or(u64::MAX, |beginning| beginning.game));
        let seen = match after {
            None => ring.last_id,
            // An id that has not been given yet is from before a restart.
            Some(after) if after > ring.last_id => 0,
            Some(after) => after,
        };
        drop(ring);
        let events =
            futures_util::stream::unfold((self.0, seen), move |(mut ring, mut seen)| async move {
                let mut next = None;
                let has_news = |ring: &Ring| {
                    next = ring.next_after(seen, game).cloned();
                    seen = next.as_ref().map_or(ring.last_id, |next| next.id);
                    next.is_some() || game.is_some_and(|game| !ring.games.contains_key(&game))
                };
                ring.wait_for(has_news).await.ok()?;
                Some((next?, (ring, seen)))
            });
        (beginning, events)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures_util::StreamExt;
    use secondwind_protocol::{Event, Tick};

    #[tokio::test]
    async fn a_reader_who_is_too_far_behind_gets_what_is_kept_with_its_true_ids() {
        let buffer = EventBuffer::default();
        let (_, events) = buffer.reader().follow(Some(0), None);
        let last = KEPT as u64 + 5;
        let stamped = (1..=last).map(|n| Stamped { tick: Tick(n), event: Event::GraceReset });
        buffer.publish(MatchKey::default(), &"main".into(), stamped.collect());
        drop(buffer);
        let read: Vec<_> = events.map(|it| (it.id, it.event.tick.0)).collect().await;
        assert_eq!(read, (6..=last).map(|n| (n, n)).collect::<Vec<_>>());
    }
}
