//! Where a down is kept: the gravestone, and limbo.

use crate::life::Down;
use crate::{Game, safety};
use glam::DVec3;
use secondwind_protocol::movement::EYES;
use secondwind_protocol::{Block, BlockPos, Blocks, EntityId, Event};
use serde::{Deserialize, Serialize};

/// How many safe positions are tried as the place to dig a stone from.
const STANDPOINTS: usize = 64;
/// A stone is put this far inside a rescuer's reach, so that they need not stand exactly right.
const SLACK: f64 = 0.5;
/// How many rings of columns are tried for a place in limbo.
const RINGS: i32 = 64;

/// A downed player's place in limbo.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Limbo {
    /// The block that they stand on. Only a world with no free column has none to give.
    pub floor: Option<BlockPos>,
}

impl Down {
    /// Where the down is marked in the world while its owner is in limbo.
    pub fn grave(&self) -> Option<DVec3> {
        self.limbo.map(|_| self.stone.map_or(self.fell_at, BlockPos::feet))
    }
}

impl Game {
    /// Gives a down the stone and the place in limbo that the rules call for.
    pub(crate) fn bury(&mut self, id: EntityId) {
        let world = self.world.clone();
        let pos = self.players[id].pos();
        let stone = world.rules.down.gravestone.then(|| self.stone_cell(pos)).flatten();
        if let Some(cell @ BlockPos { x, y, z }) = stone {
            self.terrain.put_fixture(cell, Block::Gravestone);
            self.tell_team(id, None, Event::GravestonePlaced { player: self.label(id), x, y, z });
        }
        let limbo = world.rules.down.limbo.then(|| Limbo { floor: self.limbo_floor(pos) });
        if let Some(Limbo { floor }) = limbo {
            floor.into_iter().for_each(|floor| self.terrain.put_fixture(floor, Block::Bedrock));
            let above = floor.map_or(pos, BlockPos::feet);
            self.players[id].teleport_to(above.with_y(world.rules.down.limbo_y.get().into()));
        } else if pos.y < 0.0 {
            self.set_down_safely(id);
        }
        if let Some(down) = self.players[id].down_mut() {
            (down.fell_at, down.stone, down.limbo) = (pos, stone, limbo);
        }
    }

    /// The reverse: the stone and the floor go, and the body is back where it fell.
    pub(crate) fn unbury(&mut self, id: EntityId) {
        let player = &mut self.players[id];
        let Some(down) = player.down_mut() else { return };
        let (fell_at, stone, limbo) = (down.fell_at, down.stone.take(), down.limbo.take());
        if let Some(Limbo { floor }) = limbo {
            player.teleport_to(fell_at);
            floor.into_iter().for_each(|floor| self.terrain.lift_fixture(floor));
        }
        if let Some(cell @ BlockPos { x, y, z }) = stone {
            self.terrain.lift_fixture(cell);
            self.tell_team(id, None, Event::GravestoneRemoved { player: self.label(id), x, y, z });
        }
    }

    /// Moves a body to the nearest safe position, unless it is in one.
    pub(crate) fn set_down_safely(&mut self, id: EntityId) {
        let pos = self.players[id].pos();
        if !self.terrain.is_safe(pos) {
            self.players[id].teleport_to(self.terrain.nearest_safe(pos));
        }
    }

    pub(crate) fn owner_of_stone(&self, cell: BlockPos) -> Option<EntityId> {
        let owns = |down: &Down| down.stone == Some(cell);
        self.players.iter().find(|player| player.down().is_some_and(owns)).map(|player| player.id)
    }

    /// The free cell nearest to a fall that can be reached from a safe position.
    fn stone_cell(&self, fall: DVec3) -> Option<BlockPos> {
        let reach = self.world.rules.player.reach.get() - SLACK;
        let free = |cell: &BlockPos| {
            cell.in_bounds(self.terrain.border()) && self.terrain.block(*cell).is_free()
        };
        let (feet, off) = (BlockPos::of(fall), |cell: &BlockPos| cell.feet().distance(fall));
        self.terrain.safe_spots(fall).take(STANDPOINTS).find_map(|standpoint| {
            let eyes = standpoint + EYES;
            let distance = move |cell: &BlockPos| cell.centre().distance(eyes);
            if distance(&feet) <= reach && free(&feet) {
                return Some(feet);
            }
            let near =
                safety::around(BlockPos::of(eyes)).take_while(|at| distance(at) <= reach + 2.0);
            near.filter(|cell| distance(cell) <= reach)
                .filter(free)
                .min_by(|a, b| off(a).total_cmp(&off(b)))
        })
    }

    /// A free column for limbo, far enough from the fall that every NPC lets go by range alone.
    /// If the world is too small for that, the farthest that it has.
    fn limbo_floor(&self, fall: DVec3) -> Option<BlockPos> {
        let tracking = self.world.npcs.values().map(|kind| kind.tracking_range.get());
        let distance = 2.0 * tracking.fold(0.0, f64::max);
        let feet = BlockPos { y: self.world.rules.down.limbo_y.signed(), ..BlockPos::of(fall) };
        let rise = f64::from(feet.y) - fall.y;
        let aside = distance * distance - rise * rise;
        let first = if aside < 0.0 { 0 } else { aside.sqrt() as i32 + 2 };

        let ring = move |radius: i32| {
            let edge = (-radius..radius.max(1)).map(move |along| (along, radius));
            edge.flat_map(|(a, b)| [(a, b), (b, -a), (-a, -b), (-b, a)])
        };
        let radii = (first..first + RINGS).chain((0..first).rev());
        radii
            .flat_map(ring)
            .map(|(x, z)| feet.offset(x, -1, z))
            .find(|floor| (0..3).all(|up| self.terrain.block(floor.offset(0, up, 0)) == Block::Air))
    }
}
