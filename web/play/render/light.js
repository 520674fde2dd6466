// The light and the fog, which every pass shares.

import { BLOCK } from "../game/terrain.js";
import { peril } from "../game/timers.js";

/** @import { Vec } from "../game/vector.js" */
/** @import { View } from "../game/view.js" */

/** @type {Vec} The way to the sun, as a unit vector. */
export const SUN = [-0.5, 0.6, 0.62];

/** The fog ends just inside the disc of columns that the server sends. */
const DAY = {
  zenith: [0.25, 0.5, 0.82],
  horizon: [0.84, 0.88, 0.9],
  sunlight: [0.72, 0.6, 0.4],
  skylight: [0.62, 0.68, 0.8],
  fogEnd: 68,
  night: 0,
};
const LIMBO = {
  zenith: [0.02, 0.02, 0.07],
  horizon: [0.17, 0.13, 0.32],
  sunlight: [0.2, 0.2, 0.3],
  skylight: [0.42, 0.4, 0.62],
  fogEnd: 40,
  night: 1,
};
const UNDER_WATER = { ...DAY, zenith: [0.2, 0.5, 0.66], horizon: [0.1, 0.32, 0.5], fogEnd: 16 };
const IN_LAVA = { ...DAY, zenith: [0.9, 0.3, 0.05], horizon: [0.9, 0.3, 0.05], fogEnd: 2 };

/**
 * @param {View} view
 * @param {Vec} eye
 */
export function lightAt(view, eye) {
  const block = view.terrain.blockAt(...eye);
  const spent = peril(view);
  const drain = spent === null ? 0 : 0.5 + 0.5 * spent;
  if (view.isInLimbo) return { ...LIMBO, drain: drain - 0.5 };
  if (block === BLOCK.water) return { ...UNDER_WATER, drain };
  return { ...(block === BLOCK.lava ? IN_LAVA : DAY), drain };
}

export const LIGHT_GLSL = `
const vec3 SUN = vec3(${SUN.join(", ")});
uniform vec3 zenith, horizon, sunlight, skylight;
uniform float fogEnd, night, drain;

vec3 fromSky(vec3 normal) {
  return skylight * (0.88 + 0.12 * normal.y + 0.05 * normal.z);
}
vec3 fromSun(vec3 normal) {
  return sunlight * max(dot(normal, SUN), 0.0);
}
vec3 skyTowards(float height) {
  float up = 1.0 - clamp(height, 0.0, 1.0);
  return mix(zenith, horizon, up * up * up);
}
vec3 drained(vec3 colour) {
  return mix(colour, vec3(dot(colour, vec3(0.3, 0.59, 0.11)) * 0.9), drain);
}
vec3 fogged(vec3 colour, vec3 fromEye) {
  float far = length(fromEye), share = min(far / fogEnd, 1.0);
  float fog = share * share * mix(0.3, 1.0, share * share);
  return mix(colour, skyTowards(fromEye.y / far), fog);
}
float hash(vec3 cell) {
  vec3 mixed = fract(cell * vec3(0.1137, 0.1379, 0.0971));
  mixed += dot(mixed, mixed.yzx + 19.19);
  return fract((mixed.x + mixed.y) * mixed.z);
}
`;
