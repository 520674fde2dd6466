// Poses the bodies of players and NPCs: walking, aiming, kneeling to help, crawling or lying.

import { clamp } from "../game/vector.js";
import { GLOW } from "./boxes.js";
import { Frame } from "./frame.js";
import { SKIN } from "./outfits.js";

/** @import { Pose } from "../game/track.js" */
/** @import { Stance, WorkKind } from "../wire/types.js" */
/** @import { Boxes, Part } from "./boxes.js" */
/** @import { Outfit } from "./outfits.js" */

/**
 * @typedef {Pose & {
 *   stance: Stance,
 *   work: WorkKind | null,
 *   stride: number,
 *   swing: number,
 *   seconds: number,
 * }} Motion `stride` is how far the legs are apart, and `swing` runs from 1 to 0 after a strike.
 * @typedef {{ model: Part[], isRanged: boolean, isFiring: boolean }} Held
 */

const QUARTER = Math.PI / 2;

/**
 * Angles are forward from hanging straight down, and each pair is the left and then the right.
 * @param {Motion} motion
 * @param {Held | null} held
 */
function postureOf({ stance, work, stride, swing, pitch, seconds }, held) {
  const busy = 0.2 * Math.sin(seconds * 9);
  if (stance === "crawling") {
    const arms = [2.7 + 0.5 * stride, 2.7 - 0.5 * stride + (work ? busy : 0)];
    return { hips: 0.16, lean: -1.3, head: 1.1, arms, legs: [-0.2 + 0.2 * stride, -0.2] };
  }
  if (stance !== "standing") {
    const arms = stance === "dragged" ? [2.8, 2.8] : [0.1, work ? 1 + busy : 0.5];
    return { hips: 0.2, lean: QUARTER, head: -0.2, arms, legs: [0, 0.15] };
  }
  if (work === "revive" || work === "treat" || work === "beacon") {
    return {
      hips: 0.42,
      lean: -0.45,
      head: -0.2,
      arms: [1.3 + busy, 1.3 - busy],
      legs: [1.5, -0.6],
    };
  }
  const upright = { hips: 0.78, lean: 0, head: 0.7 * pitch, legs: [0.7 * stride, -0.7 * stride] };
  if (work === "finish") return { ...upright, lean: 0.15, arms: [2.9 + busy / 3, 2.9 + busy / 3] };
  if (work === "drag") return { ...upright, lean: -0.3, arms: [-0.6, -0.6] };
  if (work === "dig") return { ...upright, arms: [0.2, 1.4 + pitch + 3 * busy] };
  if (held?.isRanged) return { ...upright, arms: [1.35 + pitch, 1.25 + pitch] };
  return { ...upright, arms: [-0.6 * stride, (held ? 0.7 : 0) + 0.4 * stride + 2 * swing] };
}

/**
 * @param {Boxes} boxes
 * @param {Motion} motion
 * @param {Outfit} outfit
 * @param {Held | null} held
 */
export function addPerson(boxes, motion, outfit, held) {
  const posture = postureOf(motion, held);
  const hips = new Frame(motion.pos)
    .turned(motion.yaw)
    .moved(0, posture.hips, 0)
    .tilted(posture.lean);
  const isAiming = held?.isRanged && motion.stance === "standing" && !motion.work;
  boxes.addAll(hips, outfit.torso);
  boxes.addAll(hips.moved(0, 0.64, 0).tilted(posture.head), outfit.head);
  for (const [limb, side] of [-1, 1].entries()) {
    const leg = hips.moved(0, 0, 0.12 * side).tilted(posture.legs[limb]);
    boxes.add(leg, [0, -0.31, 0, 0.21, 0.64, 0.2, outfit.legs]);
    boxes.add(leg, [0.03, -0.7, 0, 0.28, 0.16, 0.21, 0x1d2129]);
    const inwards = isAiming ? [0.65, -0.2][limb] : 0;
    const arm = hips
      .moved(0, 0.55, 0.31 * side)
      .turned(inwards)
      .tilted(posture.arms[limb]);
    boxes.add(arm, [0, -0.17, 0, 0.17, 0.48, 0.16, outfit.sleeves]);
    boxes.add(arm, [0, -0.47, 0, 0.14, 0.13, 0.14, SKIN]);
    if (!held || side < 0 || (motion.work && motion.work !== "finish")) continue;
    const hand = arm.moved(0, -0.48, 0);
    const grip = isAiming ? new Frame(hand.origin).aimed(motion) : hand.tilted(-QUARTER);
    boxes.addAll(grip.scaled(1.25), held.model);
    if (held.isFiring) boxes.add(grip, [0.95, 0.1, 0, 0.3, 0.18, 0.18, GLOW + 0xffe9a3]);
  }
}

/** @typedef {{ fur: number, dark: number, size: number }} Beast */

/** @type {Map<string, Beast>} The kinds of NPC that go on four legs. */
export const BEASTS = new Map([
  ["bear", { fur: 0x6e4a30, dark: 0x4a3020, size: 1 }],
  ["hound", { fur: 0x70747c, dark: 0x3c4048, size: 0.7 }],
]);

/**
 * @param {Boxes} boxes
 * @param {Motion} motion
 * @param {Beast} beast
 */
export function addBeast(boxes, { pos, yaw, stride, swing }, { fur, dark, size }) {
  const rearing = 0.7 * Math.sin(clamp(swing, 0, 1) * Math.PI);
  const back = new Frame(pos).turned(yaw).scaled(size).moved(-0.45, 0.6, 0).tilted(rearing);
  boxes.addAll(back, [
    [0.35, 0.3, 0, 1.2, 0.75, 0.72, fur],
    [0.65, 0.68, 0, 0.5, 0.2, 0.6, fur],
    [1.1, 0.55, 0, 0.45, 0.48, 0.5, fur],
    [1.4, 0.46, 0, 0.22, 0.22, 0.26, 0xb8946a],
    [1.51, 0.52, 0, 0.05, 0.08, 0.12, 0x17120f],
  ]);
  for (const side of [-1, 1]) {
    boxes.add(back, [1.02, 0.84, 0.2 * side, 0.08, 0.14, 0.14, dark]);
    boxes.add(back, [1.33, 0.66, 0.14 * side, 0.02, 0.06, 0.07, GLOW + 0xffd34d]);
    for (const end of [-1, 1]) {
      const leg = back.moved(0.37 + 0.4 * end, 0, 0.23 * side).tilted(0.5 * stride * side * end);
      boxes.add(leg, [0, -0.26, 0, 0.28, 0.68, 0.24, dark]);
    }
  }
}
