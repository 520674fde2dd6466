// Draws the closing ring as a wall that can be seen through, and its next circle as a row of posts.

import { circleAt } from "../game/ring.js";
import { Program } from "./gl.js";

/** @import { Vec } from "../game/vector.js" */
/** @import { View } from "../game/view.js" */
/** @import { Circle } from "../wire/types.js" */
/** @import { Uniforms } from "./gl.js" */

/** With this many sides, a circle of 200 blocks is never more than 2 cm from its true place. */
const SIDES = 256;

const vertex = `
uniform mat4 lens;
uniform vec3 centre;
uniform float radius;
out vec3 fromEye;
out float turns;
void main() {
  turns = float(gl_VertexID >> 1) / ${SIDES}.0;
  float angle = turns * 6.2831853, height = (gl_VertexID & 1) == 0 ? -60.0 : 60.0;
  fromEye = vec3(centre.x + radius * cos(angle), height, centre.z + radius * sin(angle));
  gl_Position = lens * vec4(fromEye, 1.0);
  // The far side of a wide ring lies beyond the far plane, and must not be cut off.
  gl_Position.z = min(gl_Position.z, gl_Position.w * 0.99999);
}`;

// The ring has no top, so it fades out above the eye. Its colour is not drained from a player who
// is down, since they must still crawl out of it.
const fragment = `
uniform vec3 centre;
uniform float stripes, isNext, seconds, fogEnd;
in vec3 fromEye;
in float turns;
out vec4 pixel;
void main() {
  float far = length(fromEye.xz), near = 1.0 - smoothstep(0.0, fogEnd, far);
  // Where the fog hides the ground, the wall must not be seen to go on below it.
  float aboveGround = max(1.0 - step(fogEnd, far), smoothstep(-12.0, 0.0, fromEye.y));
  if (isNext > 0.5) {
    float post = 1.0 - smoothstep(0.015, 0.03, abs(fract(turns * stripes) - 0.5));
    pixel = vec4(1.0, 1.0, 1.0, 0.6 * post * near * (1.0 - smoothstep(1.0, 8.0, fromEye.y)));
  } else {
    float wave = fract(turns * stripes + (fromEye.y - centre.y) / 4.0 - seconds * 0.25);
    float stripe = smoothstep(0.2, 0.3, abs(wave - 0.5));
    float alpha = 0.16 + near * (0.06 + 0.2 * stripe);
    pixel = vec4(1.0, 0.22, 0.42, alpha * aboveGround * (1.0 - smoothstep(15.0, 60.0, fromEye.y)));
  }
}`;

/** The stripes and the posts are about this many blocks apart. */
const SPACING = 4;

export class RingPass {
  #gl;
  #program;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.#program = new Program(gl, { vertex, fragment });
  }

  /**
   * @param {View} view
   * @param {Uniforms} uniforms
   * @param {Vec} eye
   * @returns {number} The number of draw calls.
   */
  draw({ ring, clock, isInLimbo }, uniforms, eye) {
    if (!ring || isInLimbo) return 0;
    this.#program.use(uniforms);
    this.#gl.bindVertexArray(null);
    // The stripes are counted once for the phase, so that they do not jump as it shrinks.
    this.#program.set("stripes", countAround((ring.from.radius + ring.to.radius) / 2));
    this.#drawCircle(circleAt(ring, clock.moment), false, eye);
    if (clock.moment >= ring.closed) return 1;
    this.#program.set("stripes", countAround(ring.to.radius));
    this.#drawCircle(ring.to, true, eye);
    return 2;
  }

  /** @type {(circle: Circle, isNext: boolean, eye: Vec) => void} */
  #drawCircle({ x, z, radius }, isNext, eye) {
    this.#program.set("centre", [x - eye[0], -eye[1], z - eye[2]]);
    this.#program.set("radius", radius);
    this.#program.set("isNext", Number(isNext));
    this.#gl.drawArrays(this.#gl.TRIANGLE_STRIP, 0, 2 * (SIDES + 1));
  }
}

/** @type {(radius: number) => number} */
const countAround = (radius) => Math.ceil((2 * Math.PI * radius) / SPACING);
