//! What a pure server is started with.

use crate::recording::{Keyframe, Timeline};
use crate::world::World;
use secondwind_game::Hooks;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

/// How to run a [`ServerCore`](crate::ServerCore). Each field that
/// [`ServerOptions`](crate::ServerOptions) also has means the same there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The server's own world.
    pub world: World,
    /// The other worlds that players may start a match of.
    pub more_worlds: Vec<World>,
    /// Rules in Rust, for every match.
    pub hooks: Vec<Arc<dyn Hooks>>,
    /// The most matches to run at once. With `None`, everyone plays the one match `main`.
    pub matches: Option<NonZeroUsize>,
    /// How much game time a match runs on for once its last player has left.
    pub close_empty_after: Duration,
    /// Whether each match starts as after `tick freeze`.
    pub frozen: bool,
    /// How long a match that starts from a save stands still for those who were online to log in
    /// again. By default it does not, since only a live server's clients come back by themselves.
    pub hold_after_restart: Duration,
    /// Whether anyone may watch without playing.
    pub spectators: bool,
    /// How late spectators and latecomers are shown a match in which players play against each other.
    pub spectator_delay: Duration,
    /// Whether each match is recorded.
    pub record: bool,
    /// The most new names that one address claims in a day.
    pub max_names_per_address: u32,
    /// The secret from which matches' codes are made. Whoever knows it can guess private codes.
    pub code_seed: [u8; 32],
    /// The secret from which each game that starts unfrozen gets dice of its own. With `None`, the
    /// world's `seed` throws them, and every run is the same.
    pub dice_seed: Option<[u8; 32]>,
    /// What the first match starts from, in place of its save.
    #[doc(hidden)]
    pub opening: Option<Opening>,
}

/// A part of a recording, for a match to start from.
#[derive(Clone, Debug)]
pub enum Opening {
    /// The match shows these ticks to spectators, and takes no players.
    Playback(Arc<Timeline>),
    /// The match plays on from here. Each player who was online takes over their body by logging in.
    Resume(Keyframe),
}

impl Settings {
    /// One match of `world`, with time running.
    pub fn new(world: World) -> Self {
        Self {
            world,
            more_worlds: Vec::new(),
            hooks: Vec::new(),
            matches: None,
            close_empty_after: Duration::from_secs(30),
            frozen: false,
            hold_after_restart: Duration::ZERO,
            spectators: false,
            spectator_delay: Duration::from_secs(30),
            record: false,
            max_names_per_address: 64,
            code_seed: [0; 32],
            dice_seed: None,
            opening: None,
        }
    }

    /// The worlds that players may start a match of. The first is the server's own.
    pub(crate) fn worlds(&self) -> impl Iterator<Item = &World> + Clone {
        std::iter::once(&self.world).chain(&self.more_worlds)
    }

    /// One of those worlds, by its name or by what the server was given to load it.
    pub(crate) fn offered(&self, name: &str) -> Option<&World> {
        self.worlds().find(|world| world.name() == name || world.source.given() == name)
    }
}
