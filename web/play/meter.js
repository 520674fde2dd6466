// Measures what frames cost, for the line that F3 shows.

/** The line is worked out afresh after this many frames or this long, whichever is later. */
const LEAST_FRAMES = 10;
const LEAST_MS = 1000;

export class Meter {
  text = "measuring…";
  /** @type {number | null} */
  #since = null;
  /** @type {number[]} */
  #scriptMs = [];

  /**
   * @param {number} scriptMs
   * @param {number} drawCalls
   */
  count(scriptMs, drawCalls) {
    this.#since ??= performance.now();
    const frames = this.#scriptMs.push(scriptMs);
    const elapsed = performance.now() - this.#since;
    if (frames < LEAST_FRAMES || elapsed < LEAST_MS) return;
    const sorted = this.#scriptMs.sort((a, b) => a - b);
    this.text = [
      `${Math.round((1000 * frames) / elapsed)} frames a second`,
      `script ${sorted[frames >> 1].toFixed(1)} ms, worst ${sorted[frames - 1].toFixed(1)} ms`,
      `${drawCalls} draw calls`,
    ].join(" · ");
    this.#since += elapsed;
    this.#scriptMs = [];
  }
}
