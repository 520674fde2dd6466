// The remote control of a recording: where it is, how fast it runs, and where it is seen from.

import { along, clamp, directionOf, distance, raised } from "../game/vector.js";
import { TICKS_PER_SECOND } from "../wire/schema.js";

/** @import { Camera } from "../game/camera.js" */
/** @import { Session } from "../game/session.js" */
/** @import { Vec } from "../game/vector.js" */
/** @import { Input } from "./input.js" */
/** @import { Command } from "./keys.js" */

/** @type {Partial<Record<Command, number>>} How many ticks each key moves by. */
const SKIPS = {
  rewind: -5 * TICKS_PER_SECOND,
  advance: 5 * TICKS_PER_SECOND,
  tickBack: -1,
  tickOn: 1,
};
const FLYING_BLOCKS_PER_SECOND = 12;
/** The server is told where the free camera is once it has moved this far. */
const TOLD_BLOCKS = 2;
/** A drag along the slider asks for no more than one seek in this long. */
const SEEK_MS = 100;

export class Remote {
  /** The speed that a pause ends with, in percent. */
  speed = 100;
  #session;
  #camera;
  /** @type {Vec | null} */
  #toldPlace = null;
  /** @type {number | null} A position that the server has yet to be asked for. */
  #wanted = null;
  #askedAt = -Infinity;
  /** @type {number | null} The player last asked for, until the server has shown them. */
  #awaited = null;

  /**
   * @param {Session} session
   * @param {Camera} camera
   */
  constructor(session, camera) {
    this.#session = session;
    this.#camera = camera;
  }

  /** The tick of the recording that is shown, or is about to be. */
  get position() {
    const { tick, playback } = this.#session.view;
    return this.#wanted ?? tick + (playback?.offset ?? 0);
  }

  get isPaused() {
    return this.#session.view.playback?.speed_percent === 0;
  }

  /** @param {number} position */
  seek(position) {
    const { first, last } = this.#session.view.timeline ?? { first: 0, last: 0 };
    this.#wanted = clamp(position, first, last);
  }

  /** @param {number} percent 0 pauses. */
  setSpeed(percent) {
    this.#session.request({ is: "Speed", value: percent });
  }

  togglePause() {
    this.setSpeed(this.isPaused ? this.speed : 0);
  }

  /** @param {number | null} player With null, the camera is free. */
  watch(player) {
    this.#camera.isFree = player === null;
    this.#toldPlace = null;
    if (player === null) return;
    this.#awaited = player;
    this.#session.request({ is: "Fly", value: null });
    this.#session.request({ is: "Follow", value: player });
  }

  /**
   * Returns whether the command is one of the remote's.
   * @param {Command} command
   */
  press(command) {
    const skip = SKIPS[command];
    const { isFree } = this.#camera;
    const watched = this.#awaited ?? this.#session.view.following;
    if (skip && Math.abs(skip) === 1) this.setSpeed(0);
    if (skip) this.seek(this.position + skip);
    else if (command === "pause") this.togglePause();
    else if (command === "fly") this.watch(isFree ? watched : null);
    else return isFree;
    return true;
  }

  /**
   * @param {Input} input
   * @param {number} seconds Since the last call.
   */
  update(input, seconds) {
    this.speed = this.#session.view.playback?.speed_percent || this.speed;
    if (this.#awaited === this.#session.view.following) this.#awaited = null;
    if (this.#wanted !== null && performance.now() - this.#askedAt >= SEEK_MS) {
      this.#session.request({ is: "Seek", value: this.#wanted });
      [this.#wanted, this.#askedAt] = [null, performance.now()];
    }
    if (this.#camera.isFree) this.#fly(input, FLYING_BLOCKS_PER_SECOND * seconds);
  }

  /**
   * @param {Input} input
   * @param {number} blocks
   */
  #fly(input, blocks) {
    /** @type {(more: Command, less: Command) => number} */
    const axis = (more, less) => (Number(input.isHeld(more)) - Number(input.isHeld(less))) * blocks;
    const right = directionOf({ yaw: input.aim.yaw + Math.PI / 2, pitch: 0 });
    const ahead = along(this.#camera.eye, directionOf(input.aim), axis("forward", "back"));
    const eye = raised(along(ahead, right, axis("right", "left")), axis("jump", "sprint"));
    this.#camera.eye = eye;
    if (this.#toldPlace && distance(eye, this.#toldPlace) < TOLD_BLOCKS) return;
    this.#toldPlace = eye;
    this.#session.request({ is: "Fly", value: eye });
  }
}
