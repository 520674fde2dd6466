//! The movement step. The server runs it for players and NPCs, and a client runs it to predict.
//!
//! It uses only `f64` arithmetic that IEEE 754 defines exactly, so both ends get the same bits.
//! There is no sideways momentum: a standing body that gets no input for a tick stays put, so a
//! late input delays a walk but does not change where it ends.

use crate::wire::value::space::floor;
use crate::wire::{Block, BlockPos, Blocks, TICKS_PER_SECOND, Zone};
use glam::DVec3;

pub use crate::wire::value::body::{Aim, Body, Gait, Input, direction_of, facing_of};

/// A body's width, in blocks.
pub const WIDTH: f64 = 0.6;
/// A body's height.
pub const HEIGHT: f64 = 1.8;
/// From the feet to the eyes, where sight and reach start.
pub const EYES: DVec3 = DVec3::new(0.0, 1.6, 0.0);
/// From the feet to the middle of the body, which sight and aim go to.
pub const MIDDLE: DVec3 = DVec3::new(0.0, HEIGHT / 2.0, 0.0);
/// The height on a body, from its feet, below which a hit lands on a leg.
pub const HIPS: f64 = 0.75;
/// The height from which a hit lands on the head.
pub const NECK: f64 = 1.5;
/// Half the width of the torso. The arms are outside it.
pub const HALF_CHEST: f64 = 0.18;
/// How much faster a body falls each tick, in blocks per tick.
pub const GRAVITY: f64 = 0.08;
/// How much faster a grenade falls each tick. Other projectiles fly straight.
pub const GRENADE_GRAVITY: f64 = 0.04;
/// No body moves further in a tick than this, which is the speed of the fastest fall.
#[doc(hidden)]
pub const FASTEST_FALL: f64 = 2.0;

/// The upward speed of a jump, in blocks per tick. It clears one block, but not two.
const JUMP: f64 = 0.42;
const SWIM_UP: f64 = 0.2;
const SINK: f64 = 0.1;
/// A fall into the void stops here, so that positions stay small.
const LOWEST: f64 = -64.0;
/// A body that touches a cell by less than this is not in it. It absorbs rounding.
const SKIN: f64 = 1e-6;
/// The axes, as indices into a vector.
const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;

/// The cells that a body at `pos` is in.
pub fn cells(pos: DVec3) -> Zone {
    let half = WIDTH / 2.0 - SKIN;
    Zone {
        min: BlockPos::of(pos + DVec3::new(-half, SKIN, -half)),
        max: BlockPos::of(pos + DVec3::new(half, HEIGHT - SKIN, half)),
    }
}

/// The cell that the feet of a body at `pos` are in. Rounding can leave them a hair under the top of
/// a floor, which is not in the floor.
pub fn feet_cell(pos: DVec3) -> BlockPos {
    BlockPos::of(pos + DVec3::Y * SKIN)
}

/// Whether a body at `pos` stands on a solid block.
pub fn on_ground(blocks: &impl Blocks, pos: DVec3) -> bool {
    sweep::<Y>(blocks, pos, -2.0 * SKIN).1
}

/// Whether a body at `pos` is inside no solid or liquid, and stands on a solid block.
pub fn is_safe(blocks: &impl Blocks, pos: DVec3) -> bool {
    on_ground(blocks, pos)
        && !blocks.any_in(cells(pos), |block| block.is_solid() || block.is_liquid())
}

/// Whether the feet of a body at `pos` are in a liquid.
pub fn swimming(blocks: &impl Blocks, pos: DVec3) -> bool {
    blocks.block(BlockPos::of(pos)).is_liquid()
}

/// Moves `body` by one tick. Returns how far it had fallen if it has just landed, or else 0.
pub fn step(blocks: &impl Blocks, body: &mut Body, input: Input, gait: Gait) -> f64 {
    let swims = swimming(blocks, body.pos);
    let jumps = input.jump && gait.jumps;
    if swims {
        body.rise = if jumps { SWIM_UP } else { -SINK };
    } else if jumps && body.rise == 0.0 && on_ground(blocks, body.pos) {
        body.rise = JUMP;
    } else {
        // No body rises that fast, but a damaged save could, and a long sweep is slow.
        body.rise = (body.rise.min(FASTEST_FALL) - GRAVITY).max(-FASTEST_FALL);
    }

    let before = body.pos.y;
    let (y, stopped) = sweep::<Y>(blocks, body.pos, body.rise);
    body.pos.y = y.max(LOWEST);
    body.fallen += (before - body.pos.y).max(0.0);
    if body.fallen > 0.0 && swimming(blocks, body.pos) {
        body.fallen = 0.0;
    }
    let landed = if stopped && body.rise < 0.0 { std::mem::take(&mut body.fallen) } else { 0.0 };
    if stopped {
        body.rise = 0.0;
    }

    let (x, z) = (f64::from(input.x), f64::from(input.z));
    let speed = f64::from(if input.sprint { gait.sprint } else { gait.walk });
    let stride = speed / f64::from(TICKS_PER_SECOND) * if swims { 0.5 } else { 1.0 };
    let length = (x * x + z * z).sqrt().max(127.0);
    body.pos.x = sweep::<X>(blocks, body.pos, x / length * stride).0;
    body.pos.z = sweep::<Z>(blocks, body.pos, z / length * stride).0;
    landed
}

/// Where a body gets to along one axis, and whether a block stopped it. Only cells that it newly
/// enters can stop it, so a body that a block was put into can still walk out.
fn sweep<const AXIS: usize>(blocks: &impl Blocks, pos: DVec3, distance: f64) -> (f64, bool) {
    if distance == 0.0 {
        return (pos[AXIS], false);
    }
    let forward = distance > 0.0;
    let (step, to_face) = match (AXIS, forward) {
        (Y, true) => (1, HEIGHT),
        (Y, false) => (-1, 0.0),
        (_, true) => (1, WIDTH / 2.0),
        (_, false) => (-1, -WIDTH / 2.0),
    };
    let face = pos[AXIS] + to_face - f64::from(step) * SKIN;
    let mut layer = floor(face);
    let last = floor(face + distance);
    while layer != last {
        layer += step;
        let mut slice = cells(pos);
        match AXIS {
            X => (slice.min.x, slice.max.x) = (layer, layer),
            Y => (slice.min.y, slice.max.y) = (layer, layer),
            _ => (slice.min.z, slice.max.z) = (layer, layer),
        }
        if blocks.any_in(slice, Block::is_solid) {
            let near_side = if forward { f64::from(layer) } else { f64::from(layer) + 1.0 };
            return (near_side - to_face, true);
        }
    }
    (pos[AXIS] + distance, false)
}
