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
}

impl Setup {
    /// Loads `world`, to be played in memory over a perfect link with seed 0.
    pub fn new(world: WorldSource) -> Result<Self, LoadError> {
        let config = Arc::new(world.load()?);
        Ok(Self { world, config, hooks: Vec::new(), seed: 0, link: Link::PERFECT, quic: false })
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
