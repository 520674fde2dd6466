// What the HUD says of the closing ring.

import { wayOutOfHarm } from "../game/ring.js";
import { minutes } from "./words.js";

/** @import { View } from "../game/view.js" */

/**
 * The ring's phase, and how long until it moves or stops.
 * @param {View} view
 */
export function ringText(view) {
  if (!view.ring) return null;
  const { phase, phases, closes, closed } = view.ring;
  const name = `Ring ${phase} of ${phases}`;
  const [untilMoves, untilStops] = [view.secondsUntil(closes), view.secondsUntil(closed)];
  if (untilMoves > 0) return `${name} closes in ${minutes(untilMoves)}`;
  return untilStops > 0 ? `${name} is closing: ${minutes(untilStops)}` : `${name} has closed`;
}

/**
 * The warning for a player whom it is hurting.
 * @param {View} view
 */
export function ringWarning(view) {
  const way = wayOutOfHarm(view);
  if (!view.ring || !way) return null;
  const { damage, to, closed } = view.ring;
  const isGone = to.radius === 0 && view.secondsUntil(closed) === 0;
  const harm = `${damage} damage a second`;
  if (isGone) return `Nowhere is safe: ${harm}`;
  return `Outside the ring by ${Math.max(Math.ceil(way.far), 1)} m: ${harm}`;
}
