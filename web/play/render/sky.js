// Draws the sky behind all else: a sun and square clouds, or the stars of limbo.

import { scale } from "../game/vector.js";
import { Program } from "./gl.js";
import { LIGHT_GLSL } from "./light.js";

/** @import { Uniforms } from "./gl.js" */
/** @import { Lens } from "./lens.js" */

const vertex = `
uniform vec3 forward, up, right;
out vec3 ray;
void main() {
  vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  ray = forward + right * corner.x + up * corner.y;
  gl_Position = vec4(corner, 1.0, 1.0);
}`;

const fragment = `${LIGHT_GLSL}
uniform float seconds;
in vec3 ray;
out vec4 pixel;
void main() {
  vec3 way = normalize(ray);
  vec3 colour = skyTowards(way.y);
  if (night > 0.5) {
    vec3 cell = floor(way * 160.0);
    colour += step(0.996, hash(cell)) * (0.25 + 0.6 * hash(cell.zxy));
  } else if (way.y > 0.0) {
    float near = max(dot(way, SUN), 0.0);
    colour += vec3(1.0, 0.85, 0.6) * (0.25 * pow(near, 24.0) + smoothstep(0.9985, 0.999, near));
    vec2 cell = floor(way.xz / way.y * 2.5 + vec2(seconds * 0.03, 0.0));
    float cloud = 0.65 * hash(vec3(floor(cell / 3.0), 7.0)) + 0.35 * hash(vec3(cell, 3.0));
    colour = mix(colour, vec3(1.0, 0.98, 0.95), step(0.68, cloud) * 0.6 * smoothstep(0.08, 0.4, way.y));
  }
  pixel = vec4(drained(colour), 1.0);
}`;

export class SkyPass {
  #gl;
  #program;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.#program = new Program(gl, { vertex, fragment });
  }

  /**
   * @param {Uniforms} uniforms
   * @param {Lens} lens
   * @returns {number} The number of draw calls.
   */
  draw(uniforms, { frame, halfWidth, halfHeight }) {
    const [up, right] = [scale(frame.y, halfHeight), scale(frame.z, halfWidth)];
    this.#program.use({ ...uniforms, forward: frame.x, up, right });
    this.#gl.bindVertexArray(null);
    this.#gl.drawArrays(this.#gl.TRIANGLES, 0, 3);
    return 1;
  }
}
