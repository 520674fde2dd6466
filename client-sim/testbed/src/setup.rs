//! The choices that are made before a [`Sim`] starts.

use crate::backend::{Backend, SimError};
use crate::invariants::Checker;
use crate::live::Live;
use crate::memory::Memory;
use crate::sim::Sim;
use secondwind::Link;
use secondwind::hooks::Hooks;
use secondwind::{Keyframe, LoadError, Opening, Replay, Settings, World, WorldConfig, WorldSource};
use std::io::BufRead;
use std::num::NonZeroUsize;
use std::sync::Arc;

/// A loaded world and how to reach it. Clone it to start many games without loading again.
#[derive(Clone, Debug)]
#[must_use]
pub struct Setup {
    pub(super) settings: Settings,
    pub(super) seed: u64,
    pub(super) link: Link,
    pub(super) quic: bool,
    invariants: bool,
}

impl Setup {
    /// Loads `world`, to be played in memory over a perfect link with seed 0.
    pub fn new(world: WorldSource) -> Result<Self, LoadError> {
        Ok(Self::of(World::load(world)?))
    }

    fn of(world: World) -> Self {
        let mut settings = Settings::new(world);
        settings.frozen = true;
        Self { settings, seed: 0, link: Link::PERFECT, quic: false, invariants: false }
    }

    /// Starts from where `replay` has got to. Nobody leaves: a bot takes over each player who is
    /// online, and what they were doing goes on. With a `world`, play goes on under its keys and scripts.
    pub fn from_replay<R: BufRead>(
        replay: &Replay<R>,
        world: Option<WorldSource>,
    ) -> Result<Self, LoadError> {
        let recorded = replay.game().config();
        let world = match world {
            Some(source) => {
                World { config: source.load()?.standing_in_for(recorded).into(), source }
            }
            None => World { source: WorldSource::new(recorded.name()), config: recorded.clone() },
        };
        let mut setup = Self::of(world);
        setup.settings.opening = Some(Opening::Resume(Keyframe::of(replay.game())));
        Ok(setup)
    }

    /// Whether every tick checks what must hold of any game, and fails with [`SimError::Invariant`].
    /// Over QUIC none does.
    pub fn invariants(self, invariants: bool) -> Self {
        Self { invariants, ..self }
    }

    /// Gives the server room for this many matches, as `serve --matches` does. It then starts with
    /// none. With 0, the default, it runs one game.
    pub fn matches(mut self, most: usize) -> Self {
        self.settings.matches = NonZeroUsize::new(most);
        self
    }

    /// Adds rules in Rust, which are called after the world's scripts.
    pub fn hooks(mut self, hooks: impl Hooks + 'static) -> Self {
        self.settings.hooks.push(Arc::new(hooks));
        self
    }

    /// Seeds the bots and the link. The world's own `seed` key seeds its terrain and its rules.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Seeds the world as well as the bots and the link, as a scenario's `seed` does. It loads
    /// nothing again, and fails if `seed` is more than the world's key can hold.
    pub fn seed_all(mut self, seed: u64) -> Result<Self, SimError> {
        let config = self.config().reseeded(seed);
        let config = config.map_err(|why| SimError::Refused(format!("seed: {why}")))?;
        let source = self.settings.world.source.set(&format!("seed={seed}"));
        self.settings.world = World { source, config: Arc::new(config) };
        Ok(self.seed(seed))
    }

    /// Whether to keep a [recording](Sim::recording), which slows each tick. QUIC keeps none.
    pub fn record(mut self, record: bool) -> Self {
        self.settings.record = record;
        self
    }

    /// The world, as it was loaded.
    pub fn config(&self) -> &WorldConfig {
        &self.settings.world.config
    }

    /// Puts `link` between each bot and the server.
    pub fn link(self, link: Link) -> Self {
        Self { link, ..self }
    }

    /// Whether to start a real server on loopback, with a temporary data folder, and reach it over
    /// QUIC. Such a [`Sim`] has a runtime of its own, so it cannot be used from async code.
    pub fn quic(self, quic: bool) -> Self {
        Self { quic, ..self }
    }

    /// Starts a fresh game with nobody in it, or else the one [from a replay](Self::from_replay).
    pub fn start(&self) -> Result<Sim, SimError> {
        let Settings { opening, record, matches, .. } = &self.settings;
        if opening.is_some() && (self.quic || *record || matches.is_some()) {
            let why = "a game from a recording cannot be played over QUIC, as many matches, or \
                       recorded again";
            return Err(SimError::Refused(why.into()));
        }
        let (settings, link, seed) = (self.settings.clone(), self.link, self.seed);
        let backend: Box<dyn Backend> = match self.quic {
            true => Box::new(Live::start(settings, link)?),
            false => Box::new(Memory::start(settings, link, seed)?),
        };
        let mut sim = Sim::new(backend, seed, matches.is_some());
        let server = sim.backend.server().filter(|_| self.invariants);
        sim.checker = server.map(|server| Checker::new(server, sim.backend.events()));
        if opening.is_some() {
            sim.take_over_players()?;
        }
        Ok(sim)
    }
}
