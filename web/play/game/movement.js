// The movement step of docs/program/protocol-reference.md. The order of the arithmetic is part of the protocol, since
// it must give the same bits as the server's.

import { TICKS_PER_SECOND } from "../wire/schema.js";
import { isLiquid, isSolid } from "./terrain.js";

/** @import { Body, Gait } from "../wire/datagram.js" */
/** @import { Controls } from "../wire/types.js" */
/** @import { Vec } from "./vector.js" */
/** @typedef {{ blockAt(x: number, y: number, z: number): number }} Blocks */

const [X, Y, Z] = [0, 1, 2];
const HALF_WIDTH = 0.3;
const HEIGHT = 1.8;
const SKIN = 1e-6;
const JUMP = 0.42;
const GRAVITY = 0.08;
const FASTEST_FALL = -2;
const SWIM_UP = 0.2;
const SINK = -0.1;
const LOWEST = -64;

/**
 * The body one tick later.
 * @param {Blocks} blocks
 * @param {Body} body
 * @param {Pick<Controls, "x" | "z" | "jump" | "sprint">} input
 * @param {Gait} gait
 * @returns {Body}
 */
export function step(blocks, body, input, gait) {
  /** @type {Vec} */
  const pos = [...body.pos];
  let { rise, fallen } = body;

  const swims = isLiquid(blocks.blockAt(...pos));
  const jumps = input.jump && gait.jumps;
  if (swims) rise = jumps ? SWIM_UP : SINK;
  else if (jumps && rise === 0 && sweep(blocks, pos, Y, -2 * SKIN).stopped) rise = JUMP;
  else rise = Math.max(rise - GRAVITY, FASTEST_FALL);

  const { to, stopped } = sweep(blocks, pos, Y, rise);
  pos[Y] = Math.max(to, LOWEST);
  fallen += Math.max(body.pos[Y] - pos[Y], 0);
  if (isLiquid(blocks.blockAt(...pos)) || (stopped && rise < 0)) fallen = 0;
  if (stopped) rise = 0;

  const stride = ((input.sprint ? gait.sprint : gait.walk) / TICKS_PER_SECOND) * (swims ? 0.5 : 1);
  const length = Math.max(Math.sqrt(input.x * input.x + input.z * input.z), 127);
  pos[X] = sweep(blocks, pos, X, (input.x / length) * stride).to;
  pos[Z] = sweep(blocks, pos, Z, (input.z / length) * stride).to;
  return { pos, rise, fallen };
}

/**
 * How far a body gets along one axis, and whether a block stopped it.
 * @param {Blocks} blocks
 * @param {Vec} pos
 * @param {number} axis
 * @param {number} distance
 */
function sweep(blocks, pos, axis, distance) {
  if (distance === 0) return { to: pos[axis], stopped: false };
  const sign = Math.sign(distance);
  const toFace = axis === Y ? Math.max(sign, 0) * HEIGHT : sign * HALF_WIDTH;
  const face = pos[axis] + toFace - sign * SKIN;
  const last = Math.floor(face + distance);

  const side = HALF_WIDTH - SKIN;
  const low = [pos[X] - side, pos[Y] + SKIN, pos[Z] - side].map(Math.floor);
  const high = [pos[X] + side, pos[Y] + (HEIGHT - SKIN), pos[Z] + side].map(Math.floor);
  for (let layer = Math.floor(face) + sign; sign * (last - layer) >= 0; layer += sign) {
    low[axis] = high[axis] = layer;
    if (anySolid(blocks, low, high)) {
      return { to: layer + (sign > 0 ? 0 : 1) - toFace, stopped: true };
    }
  }
  return { to: pos[axis] + distance, stopped: false };
}

/**
 * @param {Blocks} blocks
 * @param {number[]} low
 * @param {number[]} high
 */
function anySolid(blocks, low, high) {
  for (let x = low[X]; x <= high[X]; x++) {
    for (let y = low[Y]; y <= high[Y]; y++) {
      for (let z = low[Z]; z <= high[Z]; z++) {
        if (isSolid(blocks.blockAt(x, y, z))) return true;
      }
    }
  }
  return false;
}
