//! The players that an NPC has found no way to, for as long as that stays true.

use crate::entity::PlayerId;
use crate::life::{Player, Players};
use crate::world::Terrain;
use glam::DVec3;
use secondwind_protocol::path::Path;
use secondwind_protocol::{BlockPos, TICKS_PER_SECOND, Tick, Ticks};

/// A way may have been opened after this long, so the NPC tries again.
const TRY_AGAIN_AFTER: Ticks = Ticks(30 * TICKS_PER_SECOND);
/// A player who has moved this far may have left the place that could not be reached.
const MOVED: f64 = 2.0;
/// How many cells are searched for a way back over so short a move.
const SEARCH_BUDGET: usize = 30;

#[derive(Clone, Debug, Default)]
pub(super) struct GivenUp(Vec<Perch>);

#[derive(Clone, Debug)]
struct Perch {
    player: PlayerId,
    at: DVec3,
    until: Tick,
}

impl GivenUp {
    pub fn has(&self, player: PlayerId) -> bool {
        self.0.iter().any(|perch| perch.player == player)
    }

    pub fn add(&mut self, player: &Player, terrain: &Terrain, now: Tick) {
        self.0.retain(|perch| perch.player != player.id());
        let at = footing(player, terrain);
        self.0.push(Perch { player: player.id(), at, until: now + TRY_AGAIN_AFTER });
    }

    /// Forgets the players who have left their perch. Anywhere that leads back to a perch is out of
    /// reach too, so pacing along a ledge changes nothing.
    pub fn review(&mut self, players: &Players, terrain: &Terrain, now: Tick) {
        self.0.retain_mut(|perch| {
            let player =
                players.get(perch.player.entity()).filter(|player| player.state().stands());
            let Some(player) = player.filter(|_| now < perch.until) else { return false };
            let at = footing(player, terrain);
            if at.distance(perch.at) < MOVED {
                return true;
            }
            let before = std::mem::replace(&mut perch.at, at);
            let is_back = |cell: BlockPos| cell.feet().distance(before) < 1.0;
            Path::find(terrain, at, before, SEARCH_BUDGET, is_back).is_complete()
        });
    }
}

/// Where a player is, leaving out any jump.
fn footing(player: &Player, terrain: &Terrain) -> DVec3 {
    terrain.landing(player.pos())
}
