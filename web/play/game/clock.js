// The moment of game time at which other bodies are drawn.
//
// It runs just late enough that nineteen frames in twenty fall between two snapshots that have
// arrived: it slows down a lot on a frame that is past the newest, and speeds up a little on any
// other.

import { clamp } from "./vector.js";

const SLOW = 0.9;
const STEADY = 1.005;
/** The pace when it is more than FAR_BEHIND ticks behind, as after a stall. */
const FAST = 1.1;
const FAR_BEHIND = 4;
/**
 * The clock is never more than this many ticks behind the newest snapshot, nor more than this
 * ahead.
 */
export const MOST_BEHIND = 10;
export const MOST_AHEAD = 2;

export class Clock {
  /** In ticks. */
  moment = 0;
  /** @type {number | null} */
  #newest = null;
  /** Whether the two newest snapshots were of the same tick. */
  isFrozen = false;

  /** @param {number} tick That of a snapshot which is newer than any before it. */
  hear(tick) {
    if (this.#newest === null) this.moment = tick;
    this.isFrozen = this.#newest === tick;
    this.#newest = tick;
  }

  /** @param {number} ticks How much real time has passed. */
  advance(ticks) {
    if (this.#newest === null) return;
    const behind = this.#newest - (this.moment + ticks);
    const pace = behind < 0 ? SLOW : behind < FAR_BEHIND ? STEADY : FAST;
    const latest = this.#newest + (this.isFrozen ? 0 : MOST_AHEAD);
    this.moment = clamp(this.moment + ticks * pace, this.#newest - MOST_BEHIND, latest);
  }
}
