//! The matches that are running, and how one starts and ends.

use super::messages::{Input, Job, Mailbox, Receipt};
use super::open_match::OpenMatch;
use super::runner::{Match, Plan};
use super::saves::{self, Description, Entry, MAIN, SavedMatches};
use super::workers::Workers;
use crate::admin::directory::{Directory, Listing};
use crate::host::Access;
use crate::live::ServerOptions;
use crate::metrics::Metrics;
use crate::{LoadError, Save, WorldConfig, WorldSource};
use secondwind_protocol::Name;
use std::collections::BTreeMap;
use std::sync::Arc;
use tokio::sync::watch;

/// A code is read aloud and typed, so it has no two characters that look alike, and no vowel to
/// spell a word with. Six of these give 387 million codes.
const CODE_CHARS: &[u8] = b"23456789bcdfghjkmnpqrstvwxz";
const CODE_LENGTH: usize = 6;

/// A world that has been loaded. All of its matches share it.
#[derive(Clone)]
pub(in crate::live) struct World {
    pub source: WorldSource,
    pub config: Arc<WorldConfig>,
}

pub(in crate::live) struct Pool {
    /// By their numbers, so the oldest comes first.
    open: BTreeMap<u64, OpenMatch>,
    last_serial: u64,
    /// Those that players may start a match of. The first is the server's own.
    pub(super) worlds: Vec<World>,
    pub(super) is_draining: bool,
    pub(super) options: Arc<ServerOptions>,
    pub(super) mailbox: Arc<Mailbox>,
    pub(super) workers: Workers<Job>,
    metrics: Arc<Metrics>,
    access: Access,
    unsaved: Save,
    listing: watch::Sender<Listing>,
}

impl World {
    pub fn load(source: WorldSource) -> Result<Self, LoadError> {
        Ok(Self { config: Arc::new(source.load()?), source })
    }
}

impl Pool {
    pub fn new(
        worlds: Vec<World>,
        access: Access,
        options: Arc<ServerOptions>,
        metrics: Arc<Metrics>,
    ) -> Self {
        let pool = Self {
            open: BTreeMap::new(),
            last_serial: MAIN,
            worlds,
            is_draining: false,
            options,
            mailbox: Arc::default(),
            workers: Workers::new(std::thread::available_parallelism().map_or(1, Into::into)),
            metrics,
            access,
            unsaved: Save::default(),
            listing: watch::Sender::default(),
        };
        pool.publish();
        pool
    }

    /// Starts the matches that a save holds. One that cannot start stays in the save, untouched.
    pub fn restore(&mut self, saved: SavedMatches) {
        self.last_serial = saved.last_serial;
        self.unsaved = saved.clean_up;
        let world = self.worlds[0].config.name().to_owned();
        let main = Description { id: "main".into(), world, entry: Entry::Public };
        let main = saved.main.map(|game| (MAIN, (main, game)));
        // The newest has the best claim to a code, should two have the same.
        for (serial, (description, game)) in saved.others.into_iter().rev().chain(main) {
            let id = description.id.clone();
            let world = match self.offered(&description.world) {
                Some(world) => Ok(world.clone()),
                None => {
                    World::load(WorldSource::new(&description.world)).map_err(|why| why.to_string())
                }
            };
            if let Err(why) = world.and_then(|world| self.start(serial, description, world, game)) {
                tracing::error!(
                    id = &*id,
                    why,
                    "a match cannot start again, and stays in the save"
                );
            }
        }
    }

    /// A world that the server offers, by its name or by what the server was given to load it.
    pub(super) fn offered(&self, name: &str) -> Option<&World> {
        self.worlds.iter().find(|world| world.config.name() == name || world.source.given() == name)
    }

    /// Starts a new match. It takes arrivals at once, and gets to them when its world is built.
    pub(super) fn create(
        &mut self,
        id: Option<Name>,
        world: World,
        entry: Entry,
    ) -> Result<&mut OpenMatch, String> {
        let id = id.map_or_else(|| self.new_code(), Ok)?;
        let is_offered =
            self.worlds.iter().any(|offered| offered.source.given() == world.source.given());
        let name =
            if is_offered { world.config.name().to_owned() } else { world.source.absolute() };
        let description = Description { id, world: name, entry };
        let serial = self.last_serial + 1;
        self.start(serial, description.clone(), world, Save::default())?;
        self.last_serial = serial;
        self.unsaved.merge(saves::describe(serial, Some(&description)));
        Ok(self.open.get_mut(&serial).expect("it has just been started"))
    }

    fn start(
        &mut self,
        serial: u64,
        description: Description,
        world: World,
        save: Save,
    ) -> Result<(), String> {
        let id = description.id.clone();
        if self.is_draining {
            return Err("the server is stopping, and starts no new match".into());
        }
        if self.find(&id).is_some() {
            return Err(format!("there is a match `{id}` already"));
        }
        if self.open.len() >= self.limit() {
            return Err(format!("the server has its {} matches", self.limit()));
        }
        let plan = Plan {
            serial,
            id: id.clone(),
            source: world.source,
            config: world.config.clone(),
            save,
            options: self.options.clone(),
            metrics: self.metrics.clone(),
            mailbox: self.mailbox.clone(),
        };
        let jobs = self.workers.add(Match::new(plan));
        let mut opened = OpenMatch::new(serial, description, &world.config, jobs);
        opened.is_restored = serial <= self.last_serial;
        opened.queue(Input::Access(self.access.clone()));
        tracing::info!(id = &*id, world = opened.world, "a match has opened");
        self.metrics.match_opened(&opened.world);
        self.open.insert(serial, opened);
        self.publish();
        Ok(())
    }

    fn new_code(&self) -> Result<Name, String> {
        loop {
            let mut random = getrandom::u64().map_err(|why| why.to_string())?;
            let mut draw = || {
                let char = CODE_CHARS[(random % CODE_CHARS.len() as u64) as usize];
                random /= CODE_CHARS.len() as u64;
                char::from(char)
            };
            let code: String = (0..CODE_LENGTH).map(|_| draw()).collect();
            if self.find(&code).is_none() {
                return Ok(code.into());
            }
        }
    }

    /// Takes a match out of the pool and tells it to end. `reason` is for the log and the
    /// metrics. The game from before `--matches` always keeps its save.
    pub(super) fn close(
        &mut self,
        serial: u64,
        reason: &'static str,
        keeps_save: bool,
        receipt: Option<Receipt>,
    ) {
        let Some(closed) = self.open.remove(&serial) else { return };
        let keeps_save = keeps_save || serial == MAIN;
        closed.send(Job::Stop { keeps_save, receipt });
        if !keeps_save {
            self.unsaved.merge(saves::describe(serial, None));
        }
        tracing::info!(id = &**closed.id(), reason, "a match has closed");
        self.metrics.match_closed(&closed.world, reason);
        self.publish();
    }

    pub(super) fn limit(&self) -> usize {
        self.options.matches.map_or(0, Into::into)
    }

    /// The match with this code, in any case.
    pub(super) fn find(&self, code: &str) -> Option<&OpenMatch> {
        self.iter().find(|open| open.id().eq_ignore_ascii_case(code))
    }

    pub(super) fn get(&self, serial: u64) -> Option<&OpenMatch> {
        self.open.get(&serial)
    }

    pub(super) fn get_mut(&mut self, serial: u64) -> Option<&mut OpenMatch> {
        self.open.get_mut(&serial)
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = &OpenMatch> + ExactSizeIterator {
        self.open.values()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut OpenMatch> {
        self.open.values_mut()
    }

    /// Tells every match who may now chat and give commands.
    pub(super) fn set_access(&mut self, access: Access) {
        for open in self.open.values_mut() {
            open.queue(Input::Access(access.clone()));
        }
        self.access = access;
    }

    /// The rows that say which matches there are, if they have changed since the last call.
    pub(super) fn take_changes(&mut self) -> Option<Save> {
        Some(std::mem::take(&mut self.unsaved)).filter(|save| save.rows().next().is_some())
    }

    pub fn directory(&self) -> Directory {
        self.listing.subscribe()
    }

    /// Brings the [directory](Self::directory) up to date.
    pub(super) fn publish(&self) {
        self.listing.send_replace(Listing {
            limit: self.limit(),
            free: if self.is_draining { 0 } else { self.limit() - self.open.len() },
            draining: self.is_draining,
            tickets: self.options.ticket_key.is_some(),
            worlds: self.worlds.iter().map(|world| world.config.name().to_owned()).collect(),
            matches: self.iter().map(OpenMatch::describe).collect(),
        });
    }
}
