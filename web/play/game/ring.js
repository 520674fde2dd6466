// Where the closing ring is, and where the player stands in it.

import { clamp, floorOf } from "./vector.js";

/** @import { Circle, ClosingRing } from "../wire/types.js" */
/** @import { Vec } from "./vector.js" */
/** @import { View } from "./view.js" */

/**
 * @param {ClosingRing} ring
 * @param {number} moment In ticks.
 * @returns {Circle}
 */
export function circleAt({ from, to, closes, closed }, moment) {
  if (moment >= closed) return to;
  const share = clamp((moment - closes) / Math.max(closed - closes, 1), 0, 1);
  /** @type {(field: keyof Circle) => number} */
  const along = (field) => from[field] + (to[field] - from[field]) * share;
  return { x: along("x"), z: along("z"), radius: along("radius") };
}

/**
 * The nearest point of a circle, and how far off it is. There is none for a place inside it.
 * @param {Circle} circle
 * @param {Vec} place
 * @returns {{ at: Vec, far: number } | null}
 */
export function wayInto({ x, z, radius }, place) {
  const fromCentre = Math.hypot(place[0] - x, place[2] - z);
  if (fromCentre < radius) return null;
  const share = fromCentre > 0 ? radius / fromCentre : 0;
  return {
    at: [x + (place[0] - x) * share, place[1], z + (place[2] - z) * share],
    far: fromCentre - radius,
  };
}

/**
 * The place by which the ring judges the player. The ring cannot hurt a player who is dead or in a
 * duel, and a player in limbo counts as being at their grave.
 * @param {View} view
 */
export function exposedPlace({ me, position }) {
  if (!me || me.state === "dead") return null;
  return me.mate?.marker?.limbo ? floorOf(me.mate.marker.at) : position;
}

/**
 * The way back in, while the ring is hurting the player.
 * @param {View} view
 */
export function wayOutOfHarm(view) {
  const place = exposedPlace(view);
  return view.ring && place && wayInto(circleAt(view.ring, view.clock.moment), place);
}
