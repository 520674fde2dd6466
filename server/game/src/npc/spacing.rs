//! NPCs keep apart, so that a pack does not merge into one point.

use super::record::Npc;
use crate::config::NpcKind;
use crate::entity::NpcId;
use crate::world::{Grid, Terrain};
use glam::DVec3;
use secondwind_protocol::movement::{self, Input};

/// How many neighbours push on one NPC, so that a heap costs no more than a crowd.
const NEIGHBOURS: usize = 4;
/// The strength of a push, out of an input's 127. It is weaker than a walk, so it never stops one.
const PUSH: f64 = 70.0;
/// How far ahead the ground must be safe for a push to be followed.
const LOOK_AHEAD: f64 = 0.5;

/// Where the NPCs stood before any of them moved.
pub(super) struct Crowd(Grid<(NpcId, DVec3)>);

impl Crowd {
    pub fn of<'a>(npcs: impl Iterator<Item = &'a Npc>) -> Self {
        Self(Grid::with_side(2, npcs.map(|npc| (npc.pos(), (npc.id(), npc.pos())))))
    }

    /// `input`, steered away from the NPCs that are too near.
    pub fn keep_apart(&self, npc: &Npc, kind: &NpcKind, terrain: &Terrain, input: Input) -> Input {
        if kind.spacing.get() == 0.0 {
            return input;
        }
        let near = self.0.within(npc.pos(), kind.spacing.get()).map(|(_, &other)| other);
        let others = near.filter(|&(id, _)| id != npc.id()).take(NEIGHBOURS);
        // Two on the very same spot go different ways, by their ids.
        let own_way = || movement::direction_of((npc.id().entity().0 as u8).wrapping_mul(97));
        let away = others
            .map(|(_, pos)| (npc.pos() - pos).with_y(0.0).try_normalize().unwrap_or_else(own_way));
        let Some(away) = away.sum::<DVec3>().try_normalize() else { return input };
        if !terrain.is_safe(npc.pos() + away * LOOK_AHEAD) {
            return input;
        }
        let steer = |along: i8, away: f64| (f64::from(along) + away * PUSH) as i8;
        Input { x: steer(input.x, away.x), z: steer(input.z, away.z), ..input }
    }
}
