//! What a view is derived from.

use crate::combat::Projectile;
use crate::config::WorldConfig;
use crate::life::Playfield;
use crate::npc::Npcs;
use crate::tick::Stats;
use secondwind_protocol::Tick;

/// The parts of a game, to be read and not changed.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    pub config: &'a WorldConfig,
    pub now: Tick,
    pub field: &'a Playfield,
    pub npcs: &'a Npcs,
    pub projectiles: &'a [Projectile],
    pub totals: &'a Stats,
}
