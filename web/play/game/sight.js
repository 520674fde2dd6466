// What a line from the eyes meets first: a block or a body.

import { BLOCK, isLiquid } from "./terrain.js";
import { along } from "./vector.js";

/** @import { BlockPos } from "../wire/types.js" */
/** @import { Blocks } from "./movement.js" */
/** @import { Vec } from "./vector.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {{ far: number, cell: BlockPos, before: BlockPos }} BlockHit `before` is the last cell
 *   that the line crossed, where a block would be placed.
 * @typedef {{ point: Vec, far: number, block: BlockHit | null, body: number | null }} Target
 */

/** The server takes a ping from no farther than 48 blocks. */
const FARTHEST = 46;

/**
 * @param {Blocks} blocks
 * @param {Vec} from
 * @param {Vec} direction A unit vector.
 * @param {number} farthest
 * @returns {BlockHit | null}
 */
export function firstBlock(blocks, from, direction, farthest) {
  const cell = from.map(Math.floor);
  const crossings = direction.map((part, axis) =>
    part === 0 ? Infinity : (cell[axis] + (part > 0 ? 1 : 0) - from[axis]) / part,
  );
  for (;;) {
    const far = Math.min(...crossings);
    if (far > farthest) return null;
    const axis = crossings.indexOf(far);
    const before = { x: cell[0], y: cell[1], z: cell[2] };
    cell[axis] += Math.sign(direction[axis]);
    crossings[axis] += 1 / Math.abs(direction[axis]);
    const [x, y, z] = cell;
    const block = blocks.blockAt(x, y, z);
    if (block !== BLOCK.air && !isLiquid(block)) return { far, cell: { x, y, z }, before };
  }
}

/**
 * What the crosshair is on, among the bodies as they are drawn.
 * @param {View} view
 * @param {Vec} from
 * @param {Vec} direction
 * @returns {Target}
 */
export function targetOf(view, from, direction) {
  const block = firstBlock(view.terrain, from, direction, FARTHEST);
  let far = block?.far ?? FARTHEST;
  let body = null;
  for (const [id, track] of view.tracks) {
    if (track.entity.look !== "player" && track.entity.look !== "npc") continue;
    const entry = entryInto(track.poseAt(view.clock.moment).pos, view, from, direction);
    if (entry < far) [far, body] = [entry, id];
  }
  return { point: along(from, direction, far), far, body, block: body === null ? block : null };
}

/**
 * How far along a line it enters a body's box, which is Infinity if it misses.
 * @param {Vec} feet
 * @param {View} view
 * @param {Vec} from
 * @param {Vec} direction
 */
function entryInto([x, y, z], view, from, direction) {
  const { width, height } = view.briefing.body;
  const low = [x - width / 2, y, z - width / 2];
  const high = [x + width / 2, y + height, z + width / 2];
  let [enters, leaves] = [-Infinity, Infinity];
  for (const axis of [0, 1, 2]) {
    const faces = [low, high].map((corner) => (corner[axis] - from[axis]) / direction[axis]);
    enters = Math.max(enters, Math.min(...faces));
    leaves = Math.min(leaves, Math.max(...faces));
  }
  // Bodies may overlap, and one that the eyes are inside must not hide all else.
  return enters >= 0 && enters <= leaves ? enters : Infinity;
}
