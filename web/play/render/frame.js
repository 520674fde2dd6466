// A place and three axes, in which a model's parts are laid out: x forward, y up, z to the right.

import { add, along, scale } from "../game/vector.js";

/** @import { Aim, Vec } from "../game/vector.js" */

/** @type {(a: Vec, b: Vec, angle: number) => Vec} */
const towards = (a, b, angle) => along(scale(a, Math.cos(angle)), b, Math.sin(angle));

export class Frame {
  /**
   * @param {Vec} origin
   * @param {Vec} x
   * @param {Vec} y
   * @param {Vec} z
   */
  constructor(origin, x = [1, 0, 0], y = [0, 1, 0], z = [0, 0, 1]) {
    this.origin = origin;
    this.x = x;
    this.y = y;
    this.z = z;
  }

  /** @type {(forward: number, up: number, right: number) => Frame} */
  moved(forward, up, right) {
    const way = along(along(scale(this.x, forward), this.y, up), this.z, right);
    return new Frame(add(this.origin, way), this.x, this.y, this.z);
  }

  /** @param {number} right In radians. */
  turned(right) {
    const { origin, x, y, z } = this;
    return new Frame(origin, towards(x, z, right), y, towards(z, x, -right));
  }

  /** @param {number} up */
  tilted(up) {
    const { origin, x, y, z } = this;
    return new Frame(origin, towards(x, y, up), towards(y, x, -up), z);
  }

  /** @param {number} right */
  rolled(right) {
    const { origin, x, y, z } = this;
    return new Frame(origin, x, towards(y, z, right), towards(z, y, -right));
  }

  /** @param {Aim} aim */
  aimed({ yaw, pitch }) {
    return this.turned(yaw).tilted(pitch);
  }

  /** @param {number} factor */
  scaled(factor) {
    const { origin, x, y, z } = this;
    return new Frame(origin, scale(x, factor), scale(y, factor), scale(z, factor));
  }
}
