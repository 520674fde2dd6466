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
pub(super) struct Crowd(Grid<NpcId>);

impl Crowd {
    pub fn of<'a>(npcs: impl Iterator<Item = &'a Npc>) -> Self {
        Self(Grid::with_side(2, npcs.map(|npc| (npc.pos(), npc.id()))))
    }

    /// `input`, steered away from the NPCs that are too near.
    pub fn keep_apart(&self, npc: &Npc, kind: &NpcKind, terrain: &Terrain, input: Input) -> Input {
        let Some(away) = self.way_out(npc, kind.spacing.get()) else { return input };
        if !terrain.is_safe(npc.pos() + away * LOOK_AHEAD) {
            return input;
        }
        let steer = |along: i8, away: f64| (f64::from(along) + away * PUSH) as i8;
        Input { x: steer(input.x, away.x), z: steer(input.z, away.z), ..input }
    }

    /// The direction away from the first few neighbours within `spacing`, if there are any.
    fn way_out(&self, npc: &Npc, spacing: f64) -> Option<DVec3> {
        if spacing == 0.0 {
            return None;
        }
        // Two on the very same spot go different ways, by their ids.
        let own_way = || movement::direction_of((npc.id().entity().0 as u8).wrapping_mul(97));
        let (mut away, mut neighbours) = (DVec3::ZERO, 0);
        for run in self.0.runs_around(npc.pos(), spacing) {
            for &(pos, id) in run {
                let offset = npc.pos() - pos;
                if offset.length_squared() > spacing * spacing || id == npc.id() {
                    continue;
                }
                away += offset.with_y(0.0).try_normalize().unwrap_or_else(own_way);
                neighbours += 1;
                if neighbours == NEIGHBOURS {
                    return away.try_normalize();
                }
            }
        }
        (neighbours > 0).then(|| away.try_normalize())?
    }
}
