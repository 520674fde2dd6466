// Points and directions. y is up, and a yaw turns from +x towards +z, which is to the right.

/** @import { BlockPos } from "../wire/types.js" */
/** @typedef {[number, number, number]} Vec */
/** @typedef {{ yaw: number, pitch: number }} Aim In radians. */

export const TURN = 2 * Math.PI;

/** @type {(a: Vec, b: Vec) => Vec} */
export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];

/** @type {(a: Vec, b: Vec) => Vec} */
export const subtract = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

/** @type {(a: Vec, factor: number) => Vec} */
export const scale = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];

/** @type {(from: Vec, direction: Vec, far: number) => Vec} */
export const along = (from, direction, far) => add(from, scale(direction, far));

/** @type {(a: Vec, height: number) => Vec} */
export const raised = (a, height) => [a[0], a[1] + height, a[2]];

/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec) => number} */
export const length = (a) => Math.sqrt(dot(a, a));

/** @type {(a: Vec, b: Vec) => number} */
export const distance = (a, b) => length(subtract(a, b));

/** @type {(a: Vec, b: Vec, share: number) => Vec} */
export const between = (a, b, share) => along(a, subtract(b, a), share);

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(cell: BlockPos) => Vec} */
export const floorOf = (cell) => [cell.x + 0.5, cell.y, cell.z + 0.5];

/** @type {(cell: BlockPos) => Vec} */
export const middleOf = (cell) => raised(floorOf(cell), 0.5);

/** @type {(aim: Aim) => Vec} */
export const directionOf = ({ yaw, pitch }) => [
  Math.cos(yaw) * Math.cos(pitch),
  Math.sin(pitch),
  Math.sin(yaw) * Math.cos(pitch),
];

/** @type {(direction: Vec) => Aim} */
export const aimOf = ([x, y, z]) => ({
  yaw: Math.atan2(z, x),
  pitch: Math.atan2(y, Math.hypot(x, z)),
});

/**
 * The shorter way round from one angle to another.
 * @type {(from: number, to: number) => number}
 */
export const turnBetween = (from, to) => to - from - TURN * Math.round((to - from) / TURN);

/** @type {(packed: { yaw: number, pitch: number }) => Aim} */
export const aimFromWire = ({ yaw, pitch }) => ({
  yaw: (yaw / 65536) * TURN,
  pitch: (pitch / 127) * (TURN / 4),
});

/** @type {(aim: Aim) => { yaw: number, pitch: number }} */
export const aimToWire = ({ yaw, pitch }) => ({
  yaw: Math.round((yaw / TURN) * 65536) & 65535,
  pitch: Math.round((pitch / (TURN / 4)) * 127),
});
