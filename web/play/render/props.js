// Adds what the rules put in the world: gravestones, stun stars, pads, drags and the goal's zone.

import { progressOf } from "../game/timers.js";
import { TURN, aimOf, distance, floorOf, middleOf, raised, subtract } from "../game/vector.js";
import { GLOW } from "./boxes.js";
import { Frame } from "./frame.js";
import { BLOCK_COLOURS } from "./tiles.js";

/** @import { Vec } from "../game/vector.js" */
/** @import { BlockPos, Stun, Work, Zone } from "../wire/types.js" */
/** @import { Scene } from "./renderer.js" */

const GOLD = GLOW + 0xffd45c;
const GREEN = GLOW + 0x5ff0ae;
/** Nearer to the eye than this many blocks, as in a drag, stars would cover the view. */
const NEAREST_STARS = 1.2;

/** @param {Scene} scene */
export function addProps(scene) {
  const { view } = scene;
  for (const card of view.cards.values()) {
    if (card.stun?.stone) addGravestone(scene, card.stun.stone, card.stun);
    const body = view.tracks.has(card.id) ? view.placeOf(card.id) : null;
    if (card.stun && body) addStars(scene, raised(body, 0.95), card.stun);
    for (const work of card.mate?.work ?? []) addTether(scene, work, card.id);
  }
  for (const pad of view.round?.pads ?? []) addPad(scene, pad.at, pad.contested);
  const goal = view.round?.objective?.goal;
  if (goal?.is === "Reach") addZone(scene, goal.value);
}

/** @type {(scene: Scene, cell: BlockPos, stun: Stun) => void} */
function addGravestone(scene, cell, stun) {
  const stone = BLOCK_COLOURS.gravestone;
  scene.solid.addAll(new Frame(floorOf(cell)), [
    [0, 0.06, 0, 0.6, 0.12, 0.9, 0x7d818c],
    [0, 0.47, 0, 0.22, 0.72, 0.68, stone],
    [0, 0.89, 0, 0.22, 0.12, 0.46, stone],
    [0, 0.55, 0, 0.24, 0.42, 0.08, GOLD],
    [0, 0.63, 0, 0.24, 0.08, 0.3, GOLD],
  ]);
  addStars(scene, raised(floorOf(cell), 1.15), stun);
}

/** @type {(scene: Scene, around: Vec, stun: Stun) => void} */
function addStars({ view, solid, lens }, around, { since, period }) {
  if (distance(around, lens.frame.origin) < NEAREST_STARS) return;
  const pulses = (view.clock.moment - since) / Math.max(period, 1);
  const size = 0.065 + 0.02 * Math.cos(pulses * TURN);
  for (const star of [0, 1, 2]) {
    const { origin } = new Frame(around).turned(((pulses + star) * TURN) / 3).moved(0.34, 0, 0);
    const frame = new Frame(origin, lens.frame.x, lens.frame.y, lens.frame.z);
    for (const roll of [0, TURN / 8])
      solid.add(frame.rolled(roll), [0, 0, 0, 0.005, size, size, GOLD]);
  }
}

/**
 * A line from a helper to their patient shows a drag's rope, a pin, or a revive that is cast from afar.
 * @type {(scene: Scene, work: Work, patient: number) => void}
 */
function addTether({ view, solid }, { kind, by }, patient) {
  const [from, to] = [view.placeOf(by), view.placeOf(patient)];
  if (
    !from ||
    !to ||
    !(kind === "drag" || kind === "pin" || (kind === "revive" && distance(from, to) > 3))
  )
    return;
  const way = subtract(raised(to, 0.3), raised(from, 0.9));
  const long = Math.hypot(...way);
  const frame = new Frame(raised(from, 0.9)).aimed(aimOf(way));
  solid.add(frame, [long / 2, 0, 0, long, 0.03, 0.03, kind === "revive" ? GREEN : 0xe0c58a]);
}

/** @type {(scene: Scene, cell: BlockPos, isContested: boolean) => void} */
function addPad({ solid, clear }, cell, isContested) {
  const colour = isContested ? GLOW + 0xff6a55 : GLOW + 0x6fd6ff;
  const frame = new Frame(floorOf(cell));
  solid.add(frame, [0, 0.03, 0, 1.5, 0.06, 1.5, 0x39465a]);
  solid.add(frame.turned(TURN / 8), [0, 0.04, 0, 0.75, 0.08, 0.75, colour]);
  clear.add(frame.turned(TURN / 8), [0, 6, 0, 0.3, 12, 0.3, colour], 0.14);
}

/** @type {(scene: Scene, zone: Zone) => void} */
function addZone({ solid, clear }, { min, max }) {
  const [long, wide] = [max.x - min.x + 1, max.z - min.z + 1];
  const frame = new Frame([min.x + long / 2, min.y, min.z + wide / 2]);
  clear.add(frame, [0, 0.25, 0, long - 0.04, 0.48, wide - 0.04, GOLD], 0.1);
  for (const side of [-0.5, 0.5]) {
    solid.add(frame, [side * long, 0.02, 0, 0.1, 0.04, wide, GOLD]);
    solid.add(frame, [0, 0.02, side * wide, long, 0.04, 0.1, GOLD]);
  }
}

/**
 * Outlines the block under the crosshair, and darkens it as it is dug.
 * @param {Scene} scene
 * @param {BlockPos} cell
 */
export function addOutline({ view, clear }, cell) {
  const frame = new Frame(middleOf(cell));
  const [ink, thin] = [0x10141c, 0.012];
  for (const a of [-0.5, 0.5]) {
    for (const b of [-0.5, 0.5]) {
      clear.add(frame, [0, a, b, 1, thin, thin, ink], 0.4);
      clear.add(frame, [a, 0, b, thin, 1, thin, ink], 0.4);
      clear.add(frame, [a, b, 0, thin, thin, 1, ink], 0.4);
    }
  }
  const work = view.status?.work;
  if (work?.kind !== "dig") return;
  clear.add(frame, [0, 0, 0, 1.01, 1.01, 1.01, ink], 0.05 + 0.5 * progressOf(view, work));
}
