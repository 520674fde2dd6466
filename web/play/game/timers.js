// Turns the ticks on which things end into what a ring or a bar shows.

import { TICKS_PER_SECOND } from "../wire/schema.js";
import { clamp } from "./vector.js";

/** @import { Card, Work } from "../wire/types.js" */
/** @import { View } from "./view.js" */

const FINAL_SECONDS = 5;

/**
 * A downed player's timer, if they have one.
 * @param {View} view
 * @param {Card | undefined} card
 */
export function bleedOut(view, card) {
  const countdown = card?.mate?.marker?.countdown;
  if (!countdown) return null;
  const isPaused = countdown.is === "Paused";
  const total = countdown.value.total / TICKS_PER_SECOND;
  const left = isPaused
    ? countdown.value.left / TICKS_PER_SECOND
    : view.secondsUntil(countdown.value.ends);
  const seconds = Math.min(left, total);
  const isEnding = seconds <= FINAL_SECONDS && !isPaused;
  return { seconds: Math.ceil(seconds), share: seconds / total, isPaused, isEnding };
}

/**
 * How near the player is to bleeding out, from 0 to 1, or null while they are not down.
 * @param {View} view
 */
export function peril(view) {
  return view.isDown ? 1 - (bleedOut(view, view.me)?.share ?? 1) : null;
}

/**
 * The share of a timed action that is done. A drag has no end, and stays at 0.
 * @param {View} view
 * @param {Work} work
 */
export function progressOf(view, { ends, total }) {
  if (ends === null) return 0;
  return clamp(1 - (view.secondsUntil(ends) * TICKS_PER_SECOND) / total, 0, 1);
}

/**
 * What someone is doing for a player. A revive matters more than a drag beside it.
 * @param {Card | undefined} card
 */
export function helpFor(card) {
  const aid =
    card?.mate?.work.filter((work) => work.kind !== "finish" && work.kind !== "pin") ?? [];
  return aid.find((work) => work.kind !== "drag") ?? aid.at(0);
}

/** @param {Card | undefined} card */
export function dragOn(card) {
  return card?.mate?.work.find((work) => work.kind === "drag");
}

/** @param {Card | undefined} card */
export function finisherOn(card) {
  return card?.mate?.work.find((work) => work.kind === "finish");
}

/** @param {Card | undefined} card */
export function pinOn(card) {
  return card?.mate?.work.find((work) => work.kind === "pin");
}
