//! The parts that a change of life touches.

use super::players::Players;
use crate::config::WorldConfig;
use crate::scoreboard::Scoreboard;
use crate::timed_action::TimedActions;
use crate::world::{Ground, Terrain};
use glam::DVec3;
use std::sync::Arc;

/// A death ends timed actions, lifts a gravestone, drops items and costs the team a life, all at
/// once. So whatever can down, revive or kill a player, or stop a timed action, may change these
/// parts together. Any other function only reads them, or takes the ones that it changes.
#[derive(Clone, Debug)]
pub(crate) struct Playfield {
    pub players: Players,
    pub actions: TimedActions,
    pub terrain: Terrain,
    pub ground: Ground,
    pub scoreboard: Scoreboard,
    /// Where the NPCs stood when the tick or the round began, so that no player is put on one.
    pub npc_places: Vec<DVec3>,
}

impl Playfield {
    pub fn new(config: Arc<WorldConfig>) -> Self {
        Self {
            players: Players::default(),
            actions: TimedActions::default(),
            terrain: Terrain::new(config),
            ground: Ground::default(),
            scoreboard: Scoreboard::default(),
            npc_places: Vec::new(),
        }
    }
}
