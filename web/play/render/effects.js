// What is over in a moment: sparks, blasts, tracers, and the flash or swing of a weapon.

import { aimOf, along, between, distance, raised, subtract } from "../game/vector.js";
import { GLOW } from "./boxes.js";
import { Frame } from "./frame.js";

/** @import { Vec } from "../game/vector.js" */
/** @import { Cue } from "../wire/types.js" */
/** @import { Boxes } from "./boxes.js" */

/**
 * @typedef {{ count: number, speed: number, size: number, seconds: number, colour: number }} Burst
 * @typedef {{ at: Vec, velocity: Vec, burst: Burst, born: number }} Spark
 */

/** @satisfies {Record<string, Burst>} */
const BURSTS = {
  hit: { count: 6, speed: 2.5, size: 0.09, seconds: 0.35, colour: GLOW + 0xff5a4d },
  impact: { count: 5, speed: 2, size: 0.07, seconds: 0.3, colour: GLOW + 0xffe2a8 },
  dig: { count: 6, speed: 3, size: 0.12, seconds: 0.45, colour: 0x9b8a74 },
  blast: { count: 50, speed: 7, size: 0.55, seconds: 0.6, colour: GLOW + 0xffa53d },
  death: { count: 22, speed: 2.5, size: 0.26, seconds: 0.6, colour: 0x5a3a38 },
  revival: { count: 26, speed: 3.5, size: 0.1, seconds: 0.9, colour: GLOW + 0x6dffb8 },
};
const GRAVITY = 7;
const MOST_SPARKS = 600;
const TRACER_SECONDS = 0.09;
/** An attack or a hit is remembered for this long. */
const MEMORY_SECONDS = 1;

const now = () => performance.now() / 1000;
const spread = () => 2 * Math.random() - 1;

export class Effects {
  /** @type {Spark[]} */
  #sparks = [];
  /** @type {{ from: Vec, to: Vec, born: number }[]} */
  #tracers = [];
  /** @type {Map<number, number>} When each body last attacked. */
  #attacks = new Map();
  /** @type {Map<number, { at: Vec, born: number }>} Where each body was last hit. */
  #hits = new Map();

  /** @param {Cue} cue */
  show({ kind, at, body }) {
    if (kind !== "shot" && kind !== "swing") this.burst(kind, at);
    else if (body !== null) this.attack(body);
    if (kind === "hit" && body !== null) this.#hits.set(body, { at, born: now() });
  }

  /**
   * @param {keyof typeof BURSTS} kind
   * @param {Vec} at
   */
  burst(kind, at) {
    const burst = BURSTS[kind];
    for (let spark = 0; spark < burst.count && this.#sparks.length < MOST_SPARKS; spark++) {
      const { speed } = burst;
      /** @type {Vec} */
      const velocity = [spread() * speed, (spread() + 0.7) * speed * 0.7, spread() * speed];
      this.#sparks.push({ at, velocity, burst, born: now() });
    }
  }

  /**
   * A dead NPC is no longer sent, so it bursts where it was last hit.
   * @param {number} body
   */
  death(body) {
    const hit = this.#hits.get(body);
    if (hit) this.burst("death", hit.at);
  }

  /** @param {number} body */
  attack(body) {
    this.#attacks.set(body, now());
  }

  /** @param {number} body */
  secondsSinceAttack(body) {
    return now() - (this.#attacks.get(body) ?? -Infinity);
  }

  /** @type {(from: Vec, to: Vec) => void} */
  tracer(from, to) {
    this.#tracers.push({ from, to, born: now() });
  }

  forgetOld() {
    const time = now();
    this.#sparks = this.#sparks.filter(({ born, burst }) => time - born < burst.seconds);
    this.#tracers = this.#tracers.filter(({ born }) => time - born < TRACER_SECONDS);
    for (const [body, born] of this.#attacks) {
      if (time - born > MEMORY_SECONDS) this.#attacks.delete(body);
    }
    for (const [body, { born }] of this.#hits) {
      if (time - born > MEMORY_SECONDS) this.#hits.delete(body);
    }
  }

  /**
   * @param {Boxes} boxes
   * @param {Vec} eye
   */
  addTo(boxes, eye) {
    const time = now();
    for (const { at, velocity, burst, born } of this.#sparks) {
      const age = time - born;
      const size = burst.size * (1 - age / burst.seconds);
      const place = raised(along(at, velocity, age), (-GRAVITY * age * age) / 2);
      // A spark at the eye would fill the screen.
      if (size <= 0 || distance(place, eye) < 1) continue;
      boxes.add(new Frame(place).turned(velocity[0]), [0, 0, 0, size, size, size, burst.colour]);
    }
    for (const { from, to, born } of this.#tracers) {
      const tail = between(from, to, Math.min((time - born) / TRACER_SECONDS, 1) * 0.7);
      const way = subtract(to, tail);
      const long = distance(tail, to);
      boxes.add(new Frame(tail).aimed(aimOf(way)), [
        long / 2,
        0,
        0,
        long,
        0.015,
        0.015,
        GLOW + 0xfff0b8,
      ]);
    }
  }
}
