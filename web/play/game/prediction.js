// The player's own body: moved at once by each input, and put right by each snapshot.

import { limits } from "../wire/schema.js";
import { InputClock } from "./input-clock.js";
import { step } from "./movement.js";
import { add, between, distance, length, scale, subtract } from "./vector.js";

/** @import { Body, Gait, Own } from "../wire/datagram.js" */
/** @import { Controls } from "../wire/types.js" */
/** @import { Blocks } from "./movement.js" */
/** @import { Vec } from "./vector.js" */

/** No link needs more inputs than this to wait at the server. They pile up in a stall or a freeze. */
const MOST_QUEUED = 3;
/** A correction of up to this many blocks is hidden, by letting it fade over about this long. */
const LONGEST_GLIDE = 3;
const GLIDE_SECONDS = 0.08;

export class Prediction {
  #blocks;
  /** @type {Body | null} The body as the server last gave it. */
  #confirmed = null;
  /** @type {Gait | null} */
  #gait = null;
  /** @type {{ input: Controls, body: Body }[]} The inputs not yet applied, and where each leads. */
  #unapplied = [];
  #newest = 0;
  #teleport = 0;
  #queued = 0;
  #clock = new InputClock();
  /** @type {Vec} How the body moved on the latest tick. */
  stride = [0, 0, 0];
  /** @type {Vec} What is left to fade of past corrections. */
  #error = [0, 0, 0];

  /** @param {Blocks} blocks */
  constructor(blocks) {
    this.#blocks = blocks;
  }

  /** The body after every input made so far. */
  get body() {
    return this.#unapplied.at(-1)?.body ?? this.#confirmed;
  }

  /**
   * Where to draw the feet, `share` of the way through the latest tick.
   * @param {number} share
   */
  drawnAt(share) {
    const pos = this.body?.pos ?? [0, 0, 0];
    return add(between(subtract(pos, this.stride), pos, share), this.#error);
  }

  /** @param {number} seconds */
  fadeCorrections(seconds) {
    this.#error = scale(this.#error, Math.exp(-seconds / GLIDE_SECONDS));
  }

  /** The number of the last input that moves the body and has yet to be applied, or else 0. */
  lastMove() {
    const bodies = [this.#confirmed, ...this.#unapplied.map(({ body }) => body)];
    for (let at = bodies.length - 1; at > 0; at--) {
      const [before, after] = [bodies[at - 1], bodies[at]];
      if (before && after && distance(before.pos, after.pos) > 0) {
        return this.#newest - this.#unapplied.length + at;
      }
    }
    return 0;
  }

  /**
   * Makes this tick's input, unless the server has too many already.
   * @param {Controls} input
   */
  push(input) {
    const before = this.body;
    this.stride = [0, 0, 0];
    if (this.#queued > MOST_QUEUED) {
      this.#queued -= 1;
    } else if (before && this.#unapplied.length < limits.INPUTS_QUEUED) {
      const body = this.#after(before, input);
      this.#newest += 1;
      this.#clock.noteInput(this.#newest);
      this.#unapplied.push({ input, body });
      this.stride = subtract(body.pos, before.pos);
    }
  }

  /** Returns how many milliseconds after this tick the next one is. */
  endTick() {
    return this.#clock.endTick(this.#newest + 1);
  }

  /**
   * A teleport comes in a message and in snapshots. Whichever is first counts.
   * @param {number} number
   * @param {Vec} to
   */
  teleport(number, to) {
    if (number <= this.#teleport) return;
    this.#teleport = number;
    this.#confirmed = { pos: to, rise: 0, fallen: 0 };
    this.#unapplied = [];
    this.stride = this.#error = [0, 0, 0];
  }

  /**
   * Starts again from the server's body, and replays the inputs that it has yet to apply.
   * @param {Own} own
   * @param {number} tick
   */
  reconcile(own, tick) {
    this.teleport(own.teleport, own.body.pos);
    if (own.teleport < this.#teleport) return;
    this.#clock.noteReport(own.input, own.early, tick);
    const predicted = (this.body ?? own.body).pos;
    const waiting = Math.max(this.#newest - own.input, 0);
    this.#unapplied.splice(0, Math.max(this.#unapplied.length - waiting, 0));
    this.#confirmed = own.body;
    this.#gait = own.gait;
    this.#queued = own.queued;
    let body = own.body;
    for (const unapplied of this.#unapplied) {
      body = unapplied.body = this.#after(body, unapplied.input);
    }
    const error = add(this.#error, subtract(predicted, body.pos));
    this.#error = length(error) <= LONGEST_GLIDE ? error : [0, 0, 0];
  }

  /** This tick's `InputBatch`, but for its count of terrain frames. */
  batch() {
    const inputs = this.#unapplied.slice(-limits.INPUTS_PER_DATAGRAM).map(({ input }) => input);
    return { teleport: this.#teleport, newest: this.#newest, inputs };
  }

  /**
   * @param {Body} body
   * @param {Controls} input
   */
  #after(body, input) {
    return this.#gait ? step(this.#blocks, body, input, this.#gait) : body;
  }
}
