//! The server's matches: who goes where, and when a match opens, sleeps and closes.
//!
//! ```text
//!             a login, `match create`              its round's players have left, `match close`
//!   nothing ───────────────────────────▶ running ───────────────────────────────────────────▶ deleted
//!                                        │     ▲                                                 ▲
//!      empty with no rounds, drained,    ▼     │ a login or a command                            │
//!      or its room is needed             asleep ─────────────────────────────────────────────────┘
//!                                                             `match close`
//! ```
//!
//! A server without `--matches` has the one match `main`, to which every login and command goes.

// The parts, in layers from the top down. Each imports only from the layers below its own.

mod pacing;
mod placement;
mod restore;

mod lifecycle;

mod slot;

mod running;

mod news;
mod record;
mod turn;

pub use news::{Happening, ListedMatch, Listing, News};
pub(crate) use placement::JoinRequest;
pub(crate) use record::{Entry, MAIN, MatchChanges, MatchRecord, SavedMatch};
pub(crate) use running::{Cause, Running};
pub(crate) use slot::Ending;
pub(crate) use turn::Look;
pub use turn::{FinishedTurn, Turn};

use crate::address::Quota;
use crate::dice::DiceSource;
use crate::handle::{ConnId, MatchKey};
use crate::host::{Host, Input};
use crate::settings::Settings;
use crate::world::{LoadError, World, WorldSource};
use secondwind_game::{Game, RestoreError};
use secondwind_protocol::hud::Access;
use secondwind_protocol::{Goodbye, Name, Tick};
use slot::{GameState, Match};
use slotmap::SlotMap;
use std::collections::BTreeMap;
use std::time::Duration;

/// How many matches the logins from one address may start in a minute.
const NEW_MATCHES_PER_MINUTE: u32 = 6;

const DRAIN_NOTICE: &str =
    "the server is stopping once its matches have ended, and starts no new round";

#[derive(Clone)]
pub(crate) struct Router {
    settings: Settings,
    matches: SlotMap<MatchKey, Match>,
    /// The match of every login and command, on a server without `--matches`.
    default: Option<MatchKey>,
    last_number: u64,
    codes: DiceSource,
    dice: Option<DiceSource>,
    logins: u64,
    latest_save: u64,
    new_matches: Quota,
    is_overloaded: bool,
    is_draining: bool,
    is_stopped: bool,
    has_new_downs: bool,
    /// Output, with `news` and `ended`, until the server takes it.
    pub unsaved: BTreeMap<u64, MatchChanges>,
    pub news: Vec<News>,
    pub ended: Vec<Ended>,
}

/// A match that has stopped running, whose connections and commands the server has yet to end.
#[derive(Clone)]
pub(crate) struct Ended {
    pub key: MatchKey,
    pub goodbye: Goodbye,
    /// Why its commands are refused.
    pub refusal: String,
    /// The arrivals that it will never answer, or `None` if that is all of them.
    pub unanswered: Option<Vec<ConnId>>,
}

impl Router {
    /// Wakes the saved matches that were running, as many as fit. `load` is given each world that
    /// an operator chose for a match and the server does not offer.
    pub fn new(
        settings: Settings,
        saved: BTreeMap<u64, SavedMatch>,
        mut load: impl FnMut(WorldSource) -> Result<World, LoadError>,
    ) -> Result<Self, RestoreError> {
        let mut router = Self {
            dice: settings.dice_seed.map(DiceSource::new),
            codes: DiceSource::new(settings.code_seed),
            settings,
            matches: SlotMap::default(),
            default: None,
            last_number: saved.keys().max().copied().unwrap_or(0),
            logins: 0,
            latest_save: 0,
            new_matches: Quota::new(NEW_MATCHES_PER_MINUTE, Duration::from_secs(60)),
            is_overloaded: false,
            is_draining: false,
            is_stopped: false,
            unsaved: BTreeMap::new(),
            has_new_downs: true,
            news: Vec::new(),
            ended: Vec::new(),
        };
        let mut loaded = BTreeMap::new();
        for (number, saved) in saved {
            let world = router.world_of(&saved, |source| {
                let load = || load(WorldSource::new(source)).map_err(|why| why.to_string());
                loaded.entry(source.to_owned()).or_insert_with(load).clone()
            })?;
            router.matches.insert(Match::new(number, saved, world));
        }
        router.wake_at_start();
        Ok(router)
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn default_match(&self) -> Option<MatchKey> {
        self.default
    }

    /// The match with this code, in any case.
    pub fn find(&self, code: &str) -> Option<MatchKey> {
        let mut matches = self.matches.iter().filter(|(_, it)| self.is_listed(it));
        matches.find(|(_, it)| it.record.code.eq_ignore_ascii_case(code)).map(|(key, _)| key)
    }

    /// Each world has a `main`, and only that of the server's own world goes by the code.
    fn is_listed(&self, it: &Match) -> bool {
        !it.record.is_main() || it.record.world == self.settings.world.name()
    }

    pub fn code(&self, key: MatchKey) -> Option<&Name> {
        Some(&self.matches.get(key)?.record.code)
    }

    /// The player who made a private match.
    pub fn opener(&self, key: MatchKey) -> Option<&Name> {
        self.matches.get(key)?.record.opener.as_ref()
    }

    /// Who may come to a match.
    pub fn access(&self, key: MatchKey) -> Access {
        let mut access = Access::default();
        access.private = self.matches.get(key).is_some_and(|it| it.record.entry != Entry::Public);
        access.spectators = self.settings.spectators;
        access
    }

    /// A match's world, or why the match cannot run.
    pub fn world(&self, key: MatchKey) -> Result<&World, String> {
        let it = self.matches.get(key).ok_or("the match has ended")?;
        let code = &it.record.code;
        it.world.as_ref().map_err(|why| format!("the match `{code}` cannot run: {why}"))
    }

    /// A match's latest tick, or 0 if it is not running.
    pub fn tick(&self, key: MatchKey) -> Tick {
        self.matches.get(key).and_then(|it| it.running.as_ref()).map_or(Tick(0), |it| it.tick)
    }

    /// The latest tick of a server's only match, or 0 on a server of many.
    pub fn default_tick(&self) -> Tick {
        self.default.map_or(Tick(0), |key| self.tick(key))
    }

    /// Why a server's only match has failed, if it has. The server then has nothing left to serve.
    pub fn failure(&self) -> Option<String> {
        self.world(self.default?).err()
    }

    pub fn running(&mut self, key: MatchKey) -> Option<&mut Running> {
        self.matches.get_mut(key)?.running.as_deref_mut()
    }

    fn all_running(&mut self) -> impl Iterator<Item = &mut Running> {
        self.matches.values_mut().filter_map(|it| it.running.as_deref_mut())
    }

    pub fn running_count(&self) -> usize {
        self.matches.values().filter(|it| it.running.is_some()).count()
    }

    /// Whether every running match is frozen, so that the clock does not set the load.
    pub fn is_frozen(&self) -> bool {
        self.matches.values().flat_map(|it| &it.running).all(|running| running.is_frozen)
    }

    /// How many players are connected to any match.
    pub fn online(&self) -> usize {
        self.matches.values().map(Match::online).sum()
    }

    /// A match's host, unless the match sleeps or a turn has it.
    pub fn host(&self, key: MatchKey) -> Option<&Host> {
        let it = self.matches.get(key).filter(|it| !it.must_stop)?;
        if let GameState::Host(host) = &it.game { Some(host) } else { None }
    }

    /// The code and the host of each match that has one here, even if it has run its last tick.
    pub fn hosts(&self) -> impl Iterator<Item = (&Name, &Host)> {
        self.matches.values().filter_map(|it| match &it.game {
            GameState::Host(host) => Some((&it.record.code, &**host)),
            _ => None,
        })
    }

    /// Whether a match has a game in play, or in a turn.
    pub fn has_game(&self, key: MatchKey) -> bool {
        let game = self.matches.get(key).map(|it| &it.game);
        matches!(game, Some(GameState::Host(_) | GameState::Away))
    }

    fn limit(&self) -> usize {
        self.settings.matches.map_or(1, Into::into)
    }

    pub fn new_code(&mut self) -> Name {
        loop {
            let code = self.codes.next_code();
            if self.find(&code).is_none() {
                return code.into();
            }
        }
    }

    /// Ends every match, and starts no more.
    pub fn stop(&mut self) {
        self.is_stopped = true;
        let running = self.matches.iter().filter(|(_, it)| it.running.is_some());
        for key in running.map(|(key, _)| key).collect::<Vec<_>>() {
            self.end(key, Ending::stopping("stopping", false));
        }
    }

    /// Starts no new match, and ends the others as their players leave.
    pub fn drain(&mut self) {
        if !std::mem::replace(&mut self.is_draining, true) {
            self.all_running().for_each(|running| running.queue(Input::Announcement(DRAIN_NOTICE)));
        }
    }

    /// What to tell a player who arrives while the server drains.
    pub fn drain_notice(&self) -> Option<&'static str> {
        self.is_draining.then_some(DRAIN_NOTICE)
    }

    pub fn is_drained(&self) -> bool {
        self.is_draining && self.running_count() == 0
    }

    /// Notes that a match has let a player in.
    pub fn note_login(&mut self, key: MatchKey, name: Name) {
        let Some(it) = self.matches.get_mut(key) else { return };
        self.logins += 1;
        if let Some(running) = &mut it.running {
            running.was_joined = true;
            let present = running.present.as_mut().filter(|present| !present.contains(&name));
            present.into_iter().for_each(|present| present.push(name.clone()));
        }
        it.players.insert(name, self.logins);
    }

    /// Frees a banned player's place in every match that is running.
    pub fn expel(&mut self, name: &Name) {
        for running in self.matches.values_mut().filter_map(|it| it.running.as_mut()) {
            running.queue(Input::Expel(name.clone()));
        }
    }

    /// Removes a player whose account has been deleted from every match. A match that is asleep,
    /// or is killed first, does so on its next tick.
    pub fn forget(&mut self, name: &Name) {
        for key in self.matches.keys().collect::<Vec<_>>() {
            let it = &mut self.matches[key];
            let was_opener = it.record.opener.take_if(|opener| opener == name).is_some();
            // A game in play may have let the player in on a turn that has not come back.
            let may_know = it.players.remove(name).is_some() || matches!(it.game, GameState::Away);
            if may_know {
                it.record.to_forget.insert(name.clone());
                it.downed.retain(|downed| downed != name);
            }
            if let Some(running) = &mut it.running {
                running.queue(Input::Forget(name.clone()));
            }
            if may_know || was_opener {
                self.save_record(key);
            }
        }
        self.has_new_downs = true;
    }

    /// Offers these worlds in place of those with their names, to new and sleeping matches. If one
    /// has another name or terrain, nothing changes.
    pub fn replace_worlds(&mut self, worlds: Vec<World>) -> Result<(), RestoreError> {
        for (old, new) in self.settings.worlds().zip(&worlds) {
            Game::check_reload(&old.config, &new.config)?;
        }
        for own in self.matches.values_mut().flat_map(|it| &mut it.world) {
            let is_same =
                |new: &&World| (new.name(), new.source.given()) == (own.name(), own.source.given());
            if let Some(new) = worlds.iter().find(is_same) {
                *own = new.clone();
            }
        }
        let offered =
            std::iter::once(&mut self.settings.world).chain(&mut self.settings.more_worlds);
        offered.zip(worlds).for_each(|(old, new)| *old = new);
        Ok(())
    }

    pub fn set_frozen(&mut self, frozen: bool) {
        if std::mem::replace(&mut self.settings.frozen, frozen) != frozen {
            self.all_running().for_each(|running| running.queue(Input::Freeze(frozen)));
        }
    }

    pub fn set_overloaded(&mut self, overloaded: bool) {
        match (std::mem::replace(&mut self.is_overloaded, overloaded), overloaded) {
            (false, true) => {
                tracing::warn!("overloaded: shedding distant updates and refusing logins")
            }
            (true, false) => tracing::info!("no longer overloaded"),
            _ => return,
        }
        self.all_running().for_each(|running| running.queue(Input::Overloaded(overloaded)));
    }

    pub fn listing(&self, tickets: bool) -> Listing {
        let mut all: Vec<_> = self.matches.values().filter(|it| self.is_listed(it)).collect();
        all.sort_by_key(|it| it.number);
        let describe = |is_running| {
            let some = all.iter().filter(|it| it.running.is_some() == is_running);
            some.map(|it| it.describe()).collect()
        };
        Listing {
            limit: self.limit(),
            free: if self.is_draining { 0 } else { self.limit() - self.running_count() },
            draining: self.is_draining,
            tickets,
            worlds: self.settings.worlds().map(|world| world.name().to_owned()).collect(),
            matches: describe(true),
            sleeping: describe(false),
        }
    }

    fn save_record(&mut self, key: MatchKey) {
        let it = &self.matches[key];
        self.unsaved.entry(it.number).or_default().record = Some(Some(it.record.clone()));
    }

    fn tell(&mut self, key: MatchKey, what: Happening) {
        self.news.push(News { key, code: self.matches[key].record.code.clone(), what });
    }

    /// Who is down in any match that can run, if that has changed since the last call.
    pub fn take_downed(&mut self) -> Option<impl Iterator<Item = &Name>> {
        let can_run = self.matches.values().filter(|it| it.world.is_ok());
        std::mem::take(&mut self.has_new_downs).then(|| can_run.flat_map(|it| &it.downed))
    }
}
