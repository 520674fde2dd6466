// Everything but the ground and the sky is made of boxes, and a whole list of them is one draw call.

import { Program } from "./gl.js";
import { LIGHT_GLSL } from "./light.js";

/** @import { Vec } from "../game/vector.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Uniforms } from "./gl.js" */

/**
 * A box of a model: its middle, its size, and its colour as 0xRRGGBB.
 * @typedef {[x: number, y: number, z: number, long: number, tall: number, wide: number,
 *   colour: number]} Part
 */

/** Added to a colour, this makes a box shine by its own light and keep its colour while down. */
export const GLOW = 0x1000000;

/** A box is three edges and a middle, then its colour and opacity. */
const FLOATS = 16;

export class Boxes {
  floats = new Float32Array(256 * FLOATS);
  count = 0;
  /** @type {Vec} */
  #eye = [0, 0, 0];

  /** @param {Vec} eye */
  clear(eye) {
    this.count = 0;
    this.#eye = eye;
  }

  /**
   * @param {Frame} frame
   * @param {Part} part
   */
  add({ origin, x, y, z }, [forward, up, right, long, tall, wide, colour], opacity = 1) {
    if ((this.count + 1) * FLOATS > this.floats.length) {
      const larger = new Float32Array(2 * this.floats.length);
      larger.set(this.floats);
      this.floats = larger;
    }
    const { floats } = this;
    const at = this.count++ * FLOATS;
    for (let axis = 0; axis < 3; axis++) {
      const offset = x[axis] * forward + y[axis] * up + z[axis] * right;
      floats[at + axis] = x[axis] * long;
      floats[at + 3 + axis] = y[axis] * tall;
      floats[at + 6 + axis] = z[axis] * wide;
      floats[at + 9 + axis] = origin[axis] - this.#eye[axis] + offset;
      floats[at + 12 + axis] = ((colour >> (16 - 8 * axis)) & 255) / 255;
    }
    // The sign of the opacity carries the glow.
    floats[at + 15] = colour & GLOW ? -opacity : opacity;
  }

  /**
   * @param {Frame} frame
   * @param {Part[]} parts
   */
  addAll(frame, parts) {
    for (const part of parts) this.add(frame, part);
  }
}

const vertex = `${LIGHT_GLSL}
const vec2 CORNERS[6] = vec2[](
  vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, -1), vec2(1, 1), vec2(-1, 1));
uniform mat4 lens;
layout(location = 0) in mat3 edges;
layout(location = 3) in vec3 middle;
layout(location = 4) in vec4 paint;
out vec4 colour;
void main() {
  int axis = gl_VertexID / 12;
  float side = gl_VertexID % 12 < 6 ? 1.0 : -1.0;
  vec2 corner = CORNERS[gl_VertexID % 6];
  vec3 outwards = edges[axis] * side;
  vec3 across = edges[(axis + 1) % 3] * corner.x * side + edges[(axis + 2) % 3] * corner.y;
  vec3 fromEye = middle + (outwards + across) / 2.0;
  vec3 normal = normalize(outwards);
  vec3 lit = drained(fogged(paint.rgb * (fromSky(normal) + fromSun(normal)), fromEye));
  colour = vec4(paint.a < 0.0 ? paint.rgb : lit, abs(paint.a));
  gl_Position = lens * vec4(fromEye, 1.0);
}`;

const fragment = `
in vec4 colour;
out vec4 pixel;
void main() {
  pixel = colour;
}`;

export class BoxPass {
  #gl;
  #program;
  #layout;
  #buffer;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.#program = new Program(gl, { vertex, fragment });
    this.#layout = gl.createVertexArray();
    this.#buffer = gl.createBuffer();
    gl.bindVertexArray(this.#layout);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffer);
    for (const [location, size] of [3, 3, 3, 3, 4].entries()) {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, gl.FLOAT, false, FLOATS * 4, location * 12);
      gl.vertexAttribDivisor(location, 1);
    }
  }

  /**
   * @param {Boxes} boxes
   * @param {Uniforms} uniforms
   * @returns {number} The number of draw calls.
   */
  draw({ floats, count }, uniforms) {
    if (count === 0) return 0;
    const gl = this.#gl;
    this.#program.use(uniforms);
    gl.bindVertexArray(this.#layout);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffer);
    gl.bufferData(gl.ARRAY_BUFFER, floats.subarray(0, count * FLOATS), gl.STREAM_DRAW);
    gl.drawArraysInstanced(gl.TRIANGLES, 0, 36, count);
    return 1;
  }
}
