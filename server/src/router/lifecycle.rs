//! How a match opens, wakes and ends, and how many may run or sleep.

use super::news::Happening;
use super::record::{MatchChanges, MatchRecord, SavedMatch};
use super::running::{Cause, Running};
use super::slot::{Ending, GameState, Match};
use super::{Ended, Router};
use crate::handle::MatchKey;
use crate::host::Input;
use crate::world::World;
use secondwind_game::Save;
use secondwind_protocol::Name;

/// The most matches in a save, running or asleep. Each sleeping match's rows stay in memory.
const MOST_MATCHES: usize = 2000;
/// The most of those that players have opened as private, which leaves room for public ones.
const MOST_PRIVATE: usize = 1500;
/// The most of those that are one player's.
const MOST_PER_OPENER: usize = 4;

impl Router {
    /// Starts a new match. It takes arrivals at once, and gets to them when its game is built.
    pub fn open(
        &mut self,
        record: MatchRecord,
        world: World,
        cause: Cause,
    ) -> Result<MatchKey, String> {
        let code = &record.code;
        if self.find(code).is_some() {
            return Err(format!("there is a match `{code}` already"));
        }
        if record.is_main()
            && (record.source.is_some() || world.name() != self.settings.world.name())
        {
            return Err(format!("only a match of the server's own world may be called `{code}`"));
        }
        let spare = self.find_room_to_run()?;
        let oldest = self.find_room_in_save(record.opener.as_ref())?;
        for (key, deletes) in [(oldest, true), (spare, false)] {
            key.inspect(|&key| self.end(key, Ending::empty(deletes)));
        }
        let key = self.insert(record, world);
        self.run(key, cause);
        Ok(key)
    }

    /// Has a match run, if it is asleep.
    pub fn wake(&mut self, key: MatchKey) -> Result<(), String> {
        self.world(key)?;
        if self.matches[key].running.is_none() {
            if let Some(spare) = self.find_room_to_run()? {
                self.end(spare, Ending::empty(false));
            }
            self.run(key, Cause::Woken);
        }
        Ok(())
    }

    /// Checks that one more match can run, and returns any that must first fall asleep for it. So
    /// empty matches never keep anyone out, however many one player opens or visits.
    fn find_room_to_run(&self) -> Result<Option<MatchKey>, String> {
        if self.is_draining || self.is_stopped {
            return Err("the server is stopping, and starts no new match".into());
        }
        if self.running_count() < self.limit() {
            return Ok(None);
        }
        // `main` keeps its place, unless that would leave a server with no player full.
        let may_go = |it: &Match| it.is_spare() && (!it.record.is_main() || self.online() == 0);
        let spare = self.matches.iter().filter(|(_, it)| may_go(it));
        let idlest = spare.max_by_key(|(_, it)| {
            (!it.record.is_main(), it.running.as_ref().map(|it| it.idle_ticks))
        });
        let full = || format!("the server has its {} matches", self.limit());
        idlest.map(|(key, _)| Some(key)).ok_or_else(full)
    }

    /// Checks that the save can hold one more match of this `opener`, and returns any that must
    /// first be deleted. That is only ever a round which has no player.
    fn find_room_in_save(&self, opener: Option<&Name>) -> Result<Option<MatchKey>, String> {
        let is_theirs = |it: &Match| opener.is_some() && it.record.opener.as_ref() == opener;
        let theirs: Vec<_> = self.matches.iter().filter(|(_, it)| is_theirs(it)).collect();
        let private = || self.matches.iter().filter(|(_, it)| it.record.opener.is_some());
        let (rivals, why) = if theirs.len() >= MOST_PER_OPENER {
            let codes = Vec::from_iter(theirs.iter().map(|(_, it)| &*it.record.code)).join(", ");
            (theirs, format!("you have opened all the private matches that one name may: {codes}"))
        } else if opener.is_some() && private().count() >= MOST_PRIVATE {
            (private().collect(), format!("the save has its {MOST_PRIVATE} private matches"))
        } else if self.matches.len() >= MOST_MATCHES {
            (self.matches.iter().collect(), format!("the save has its {MOST_MATCHES} matches"))
        } else {
            return Ok(None);
        };
        let is_idle = |it: &Match| !it.record.is_main() && (it.is_spare() || it.running.is_none());
        let idle = rivals.into_iter().filter(|(_, it)| it.has_rounds() && is_idle(it));
        idle.min_by_key(|(_, it)| it.number).map(|(key, _)| Some(key)).ok_or(why)
    }

    pub(super) fn insert(&mut self, record: MatchRecord, world: World) -> MatchKey {
        self.last_number += 1;
        let saved = SavedMatch { record, game: Save::default() };
        let key = self.matches.insert(Match::new(self.last_number, saved, Ok(world)));
        self.save_record(key);
        key
    }

    pub(super) fn run(&mut self, key: MatchKey, cause: Cause) {
        let it = &mut self.matches[key];
        let places = it.world.as_ref().ok().and_then(|world| world.config.places());
        let mut running = Running::new(cause, places, self.settings.frozen, self.latest_save);
        running.queue(Input::Overloaded(self.is_overloaded));
        it.record.to_forget.iter().for_each(|name| running.queue(Input::Forget(name.clone())));
        running.present = it.record.places.take();
        it.running = Some(Box::new(running));
        if self.default.is_none() {
            let (id, world) = (&*it.record.code, &it.record.world);
            tracing::info!(id, world, "a match has opened");
            it.span = tracing::error_span!("match", id);
        }
        if std::mem::take(&mut it.record.asleep) {
            self.save_record(key);
        }
        self.tell(key, Happening::Opened);
    }

    /// Puts a match to sleep, or deletes it. A world's `main` is never deleted.
    pub fn end(&mut self, key: MatchKey, Ending { reason, goodbye, deletes }: Ending) {
        let Some(it) = self.matches.get_mut(key) else { return };
        let deletes = deletes && !it.record.is_main();
        let running = it.running.take();
        let was_running = running.is_some();
        if let Some(running) = running.as_ref().filter(|_| it.world.is_ok() && !self.is_stopped) {
            it.record.places = running.present.clone();
        }
        let arrivals = running.into_iter().flat_map(|running| running.inbox);
        let arrivals = arrivals.filter_map(|input| match input {
            Input::Arrival(arrival) => Some(arrival.conn),
            _ => None,
        });
        let refusal = match &it.world {
            Ok(_) if self.is_stopped => "the server stopped first".into(),
            Ok(_) => format!("the match `{}` has ended", it.record.code),
            Err(why) => why.clone(),
        };
        let unanswered = (!deletes && it.world.is_ok()).then(|| arrivals.collect());
        self.ended.push(Ended { key, goodbye, refusal, unanswered });
        it.must_stop |= was_running && matches!(it.game, GameState::Host(_) | GameState::Away);
        // A match that has failed, or stops with the server, starts again with the server.
        it.record.asleep |= it.world.is_ok() && !self.is_stopped;
        if !self.is_stopped {
            let now = if deletes { "deleted" } else { "asleep" };
            tracing::info!(id = &*it.record.code, reason, now, "a match has closed");
        }
        if was_running {
            self.tell(key, Happening::Closed(reason));
        }
        if !deletes {
            self.save_record(key);
        } else if let Some(it) = self.matches.remove(key) {
            let deleted =
                MatchChanges { record: Some(None), clears_game: true, ..Default::default() };
            self.unsaved.insert(it.number, deleted);
            self.has_new_downs |= !it.downed.is_empty();
        }
    }
}
