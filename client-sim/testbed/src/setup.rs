//! The choices that are made before a [`Sim`] starts.

use super::backend::Backend;
use super::live::Live;
use super::memory::Memory;
use super::{Link, LoadError, Sim, SimError, WorldSource};
use secondwind::WorldConfig;
use secondwind::hooks::Hooks;
use std::sync::Arc;

/// A loaded world and how to reach it. Clone it to start many games without loading again.
#[derive(Clone, Debug)]
#[must_use]
pub struct Setup {
    pub(super) world: WorldSource,
    pub(super) config: Arc<WorldConfig>,
    pub(super) hooks: Vec<Arc<dyn Hooks>>,
    pub(super) seed: u64,
    pub(super) link: Link,
    pub(super) quic: bool,
    pub(super) record: bool,
}

impl Setup {
    /// Loads `world`, to be played in memory over a perfect link with seed 0.
    pub fn new(world: WorldSource) -> Result<Self, LoadError> {
        let config = Arc::new(world.load()?);
        Ok(Self {
            world,
            config,
            hooks: Vec::new(),
            seed: 0,
            link: Link::PERFECT,
            quic: false,
            record: false,
        })
    }

    /// Adds rules in Rust, which are called after the world's scripts.
    pub fn hooks(mut self, hooks: impl Hooks + 'static) -> Self {
        self.hooks.push(Arc::new(hooks));
        self
    }

    /// Seeds the bots and the link. The world's own `seed` key seeds its terrain and its rules.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Seeds the world as well as the bots and the link, as a scenario's `seed` does. It loads
    /// nothing again, and fails if `seed` is more than the world's key can hold.
    pub fn seed_all(self, seed: u64) -> Result<Self, SimError> {
        let config = self.config.reseeded(seed);
        let config = config.map_err(|why| SimError::Refused(format!("seed: {why}")))?;
        let world = self.world.set(&format!("seed={seed}"));
        Ok(Self { world, config: Arc::new(config), seed, ..self })
    }

    /// Whether to keep a [recording](Sim::recording), which slows each tick. QUIC keeps none.
    pub fn record(self, record: bool) -> Self {
        Self { record, ..self }
    }

    /// The world, as it was loaded.
    pub fn config(&self) -> &WorldConfig {
        &self.config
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

    /// Starts a fresh game with nobody in it.
    pub fn start(&self) -> Result<Sim, SimError> {
        let backend: Box<dyn Backend> =
            if self.quic { Box::new(Live::start(self)?) } else { Box::new(Memory::start(self)?) };
        Ok(Sim::new(self, backend))
    }
}
