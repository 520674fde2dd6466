// The camera's projection. Everything is drawn relative to the eye, so that 32-bit floats stay
// exact far from the middle of the world.

import { dot, subtract } from "../game/vector.js";
import { Frame } from "./frame.js";

/** @import { Camera } from "../game/camera.js" */
/** @import { Vec } from "../game/vector.js" */

const HALF_HEIGHT = Math.tan((72 / 2) * (Math.PI / 180));
const NEAR = 0.05;
const FAR = 200;

export class Lens {
  /**
   * @param {Camera} camera
   * @param {number} aspect The width of the screen over its height.
   */
  constructor({ eye, aim, roll }, aspect) {
    this.frame = new Frame(eye).aimed(aim).rolled(roll);
    /** Half of the screen's size, one block in front of the eye. */
    this.halfWidth = HALF_HEIGHT * aspect;
    this.halfHeight = HALF_HEIGHT;
  }

  get matrix() {
    const { x: forward, y: up, z: right } = this.frame;
    const columns = [0, 1, 2].flatMap((axis) => [
      right[axis] / this.halfWidth,
      up[axis] / this.halfHeight,
      (forward[axis] * (FAR + NEAR)) / (FAR - NEAR),
      forward[axis],
    ]);
    return Float32Array.of(...columns, 0, 0, (-2 * FAR * NEAR) / (FAR - NEAR), 0);
  }

  /**
   * A point's place on the screen is `right / depth` and `up / depth`, from -1 to 1.
   * @param {Vec} point
   */
  project(point) {
    const { origin, x, y, z } = this.frame;
    const way = subtract(point, origin);
    const right = dot(way, z) / this.halfWidth;
    return { right, up: dot(way, y) / this.halfHeight, depth: dot(way, x) };
  }

  /**
   * Whether any of a ball could be on the screen.
   * @param {Vec} middle
   * @param {number} radius
   */
  sees(middle, radius) {
    const { right, up, depth } = this.project(middle);
    return (
      Math.abs(right) - depth <= radius * Math.hypot(1, 1 / this.halfWidth) &&
      Math.abs(up) - depth <= radius * Math.hypot(1, 1 / this.halfHeight)
    );
  }
}
