//! Where a down is kept: the gravestone, and limbo.

use super::down::{Down, Limbo};
use super::place::move_to_safety;
use super::player::Player;
use super::playfield::Playfield;
use crate::config::WorldConfig;
use crate::entity::PlayerId;
use crate::tick::Context;
use crate::world::{self, Terrain};
use glam::DVec3;
use secondwind_protocol::movement::EYES;
use secondwind_protocol::movement::feet_cell;
use secondwind_protocol::{Block, BlockPos, Blocks, Event};

/// How many safe positions are tried as the place to dig a stone from.
const STANDPOINTS: usize = 64;
/// A stone is put this far inside a rescuer's reach, so that they need not stand exactly right.
const SLACK: f64 = 0.5;
/// How many rings of columns are tried for a place in limbo.
const RINGS: i32 = 64;

/// Gives a player's down the stone and the place in limbo that the rules call for.
pub(super) fn place(field: &mut Playfield, ctx: &mut Context, id: PlayerId) {
    let (player, terrain) = (&mut field.players[id], &mut field.terrain);
    let rules = &ctx.rules().down;
    let fell_at = player.pos();
    let stone = if rules.gravestone { stone_cell(terrain, ctx.config, fell_at) } else { None };
    if let Some(cell @ BlockPos { x, y, z }) = stone {
        terrain.put_overlay(cell, Block::Gravestone);
        player.tell_team(
            ctx,
            None,
            Event::GravestonePlaced { player: player.name().clone(), x, y, z },
        );
    }
    let limbo = rules.limbo.then(|| Limbo { floor: limbo_floor(terrain, ctx.config, fell_at) });
    if let Some(Limbo { floor }) = limbo {
        if let Some(floor) = floor {
            terrain.put_overlay(floor, Block::Bedrock);
        }
        let above = floor.map_or(fell_at, BlockPos::feet);
        player.teleport_to(above.with_y(rules.limbo_y.get().into()));
    } else if fell_at.y < 0.0 {
        move_to_safety(field, ctx, id);
    }
    if let Some(down) = field.players[id].down_mut() {
        down.set_grave(fell_at, stone, limbo);
    }
}

/// The reverse, for a down that has ended: its stone and floor go, and the body is back where it fell.
pub(super) fn lift(player: &mut Player, terrain: &mut Terrain, ctx: &mut Context, down: &Down) {
    if down.is_in_limbo() {
        player.teleport_to(down.fell_at());
    }
    if let Some(floor) = down.limbo_floor() {
        terrain.lift_overlay(floor);
    }
    if let Some(cell @ BlockPos { x, y, z }) = down.stone() {
        terrain.lift_overlay(cell);
        player.tell_team(
            ctx,
            None,
            Event::GravestoneRemoved { player: player.name().clone(), x, y, z },
        );
    }
}

/// The free cell nearest to a fall that can be reached from a safe position.
fn stone_cell(terrain: &Terrain, config: &WorldConfig, fall: DVec3) -> Option<BlockPos> {
    let reach = config.rules.player.reach.get() - SLACK;
    let is_free =
        |cell: &BlockPos| cell.in_bounds(terrain.border()) && terrain.block(*cell).is_free();
    let from_fall = |cell: &BlockPos| cell.feet().distance(fall);
    let feet = feet_cell(fall);
    terrain.safe_spots(fall).take(STANDPOINTS).find_map(|standpoint| {
        let eyes = standpoint + EYES;
        let from_eyes = |cell: &BlockPos| cell.centre().distance(eyes);
        let can_dig = |cell: &BlockPos| {
            from_eyes(cell) <= reach && is_free(cell) && terrain.is_at_hand(standpoint, *cell)
        };
        if can_dig(&feet) {
            return Some(feet);
        }
        // The cells come in order from the middle of the eyes' cell, which is a little off.
        world::around(BlockPos::of(eyes))
            .take_while(|cell| from_eyes(cell) <= reach + 2.0)
            .filter(can_dig)
            .min_by(|a, b| from_fall(a).total_cmp(&from_fall(b)))
    })
}

/// A free column for limbo, far enough from the fall that every NPC loses its target by range
/// alone. In a world too small for that, it is the farthest column.
fn limbo_floor(terrain: &Terrain, config: &WorldConfig, fall: DVec3) -> Option<BlockPos> {
    let tracking = config.npcs.values().map(|kind| kind.tracking_range.get());
    let distance = 2.0 * tracking.fold(0.0, f64::max);
    let feet = BlockPos { y: config.rules.down.limbo_y.signed(), ..BlockPos::of(fall) };
    let rise = f64::from(feet.y) - fall.y;
    let aside_squared = distance * distance - rise * rise;
    let first = if aside_squared < 0.0 { 0 } else { aside_squared.sqrt() as i32 + 2 };

    let ring = move |radius: i32| {
        let edge = (-radius..radius.max(1)).map(move |along| (along, radius));
        edge.flat_map(|(a, b)| [(a, b), (b, -a), (-a, -b), (-b, a)])
    };
    let radii = (first..first + RINGS).chain((0..first).rev());
    radii
        .flat_map(ring)
        .map(|(x, z)| feet.offset(x, -1, z))
        .find(|floor| (0..3).all(|up| terrain.block(floor.offset(0, up, 0)) == Block::Air))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::example;
    use secondwind_protocol::Zone;
    use std::sync::Arc;

    const FALL: DVec3 = DVec3::new(0.5, 64.0, 0.5);

    #[test]
    fn a_fall_inside_rock_leaves_its_stone_where_a_rescuer_can_stand_and_reach() {
        let config = Arc::new(example(""));
        let mut terrain = Terrain::new(config.clone());
        assert_eq!(stone_cell(&terrain, &config, FALL), Some(BlockPos::new(0, 64, 0)));
        terrain
            .fill(Zone::between(BlockPos::new(-9, 64, -9), BlockPos::new(9, 66, 9)), Block::Stone);
        assert_eq!(stone_cell(&terrain, &config, FALL), Some(BlockPos::new(0, 67, 0)));
    }

    #[test]
    fn a_low_limbo_is_moved_aside_until_no_npc_can_track_it() {
        let mut config = example("down.limbo_y = 70");
        config.border = serde_json::from_str("1000").unwrap();
        let floor = limbo_floor(&Terrain::new(Arc::new(config.clone())), &config, FALL).unwrap();
        let distance = floor.offset(0, 1, 0).feet().distance(FALL);
        assert!(config.npcs.values().all(|kind| distance >= 2.0 * kind.tracking_range.get()));
    }
}
