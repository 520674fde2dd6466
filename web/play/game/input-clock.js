// When to make each input, so that it reaches the server just before the tick that applies it.
//
// docs/program/netcode.md explains the method. Times are in milliseconds, on a clock that counts
// the page's ticks as long as they were meant to be. So a late timer is just more jitter.

import { TICKS_PER_SECOND } from "../wire/schema.js";

export const TICK_MS = 1000 / TICKS_PER_SECOND;
/** How many of the latest lags are kept: two seconds' worth. */
const WINDOW = 40;
/** An input that arrives within this of the one before it was held up with it, and tells nothing new. */
const TOGETHER_MS = 2;
/** Added to the margin that the jitter needs. */
const SAFETY_MS = 2;
/** The share of its error that the clock makes up on each tick. */
const GAIN = 0.25;
/** More than can be unapplied at once. */
const REMEMBERED = 32;

export class InputClock {
  #now = 0;
  /** @type {number[]} When each of the latest inputs was made, by the remainder of its number. */
  #madeAt = [];
  /** The latest input to be reported, and its arrival on the server's clock. */
  #reported = 0;
  #arrivedAt = 0;
  /** @type {number[]} Arrivals on the server's clock, less the times of making on this one. */
  #lags = [];
  /** @type {number | null} Input `n` is best made `n` ticks after this time. */
  #origin = null;

  /** @param {number} number */
  noteInput(number) {
    this.#madeAt[number % REMEMBERED] = this.#now;
  }

  /**
   * Takes the news that input `number` was `early` microseconds early for `tick`.
   * @param {number} number
   * @param {number} early
   * @param {number} tick
   */
  noteReport(number, early, tick) {
    if (early === 0 || number <= this.#reported) return;
    const tickedAt = tick * TICK_MS;
    const arrivedAt = tickedAt - early / 1000;
    const lag = arrivedAt - (this.#madeAt[number % REMEMBERED] ?? 0);
    // After a freeze the two clocks differ by another amount, so the old lags mean nothing.
    if (this.#lags.every((old) => old > lag + TICK_MS / 2)) this.#lags = [lag];
    else if (arrivedAt - this.#arrivedAt > TOGETHER_MS) this.#lags.push(lag);
    if (this.#lags.length > WINDOW) this.#lags.shift();
    [this.#reported, this.#arrivedAt] = [number, arrivedAt];
    const allowed = Math.max(this.#lagToAllow(), lag) + SAFETY_MS;
    this.#origin = tickedAt - allowed - number * TICK_MS;
  }

  /**
   * Moves on to the next tick, and returns how long after the present one that is.
   * @param {number} nextInput
   */
  endTick(nextInput) {
    let error = 0;
    if (this.#origin !== null) error = this.#origin + nextInput * TICK_MS - (this.#now + TICK_MS);
    // An input that is far too late for its tick aims for a later one.
    error = Math.max(error, error - Math.round(error / TICK_MS) * TICK_MS);
    const length = TICK_MS + Math.min(GAIN * error, TICK_MS);
    this.#now += length;
    return length;
  }

  /** The longest recent lag, but for the one in twenty that a loss or a stall made far longer. */
  #lagToAllow() {
    const lags = this.#lags.toSorted((a, b) => b - a);
    const usual = lags[Math.floor(lags.length / 20)] ?? 0;
    return lags.find((lag) => lag < usual + TICK_MS / 2) ?? usual;
  }
}
