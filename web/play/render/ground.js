// Keeps a mesh of each column on the graphics card, and draws the columns that are in view.

import { BLOCK } from "../game/terrain.js";
import { distance, subtract } from "../game/vector.js";
import { Program } from "./gl.js";
import { LIGHT_GLSL } from "./light.js";
import { meshOf } from "./mesh.js";
import { GRASS_SIDE, TILE_SIZE, paintTiles } from "./tiles.js";

/** @import { LoadedColumn, Terrain } from "../game/terrain.js" */
/** @import { Vec } from "../game/vector.js" */
/** @import { Uniforms } from "./gl.js" */
/** @import { Lens } from "./lens.js" */

/**
 * @typedef {object} Uploaded
 * @property {WebGLVertexArrayObject} layout
 * @property {WebGLBuffer} buffer
 * @property {Vec} corner
 * @property {Vec} middle Of a ball that holds every face.
 * @property {number} radius
 * @property {number} solid How many faces are solid. Water faces follow them.
 * @property {number} water
 */

const vertex = `${LIGHT_GLSL}
const vec3 NORMALS[6] = vec3[](
  vec3(1, 0, 0), vec3(-1, 0, 0), vec3(0, 1, 0), vec3(0, -1, 0), vec3(0, 0, 1), vec3(0, 0, -1));
uniform mat4 lens;
uniform vec3 corner;
uniform float seconds;
layout(location = 0) in uvec4 given;
out vec3 fromEye;
centroid out vec2 uv;
out vec2 shade;
flat out vec3 sky, sun;
flat out float tile;
void main() {
  vec3 at = vec3(given.x & 31u, float(given.y) / 8.0, given.x >> 5);
  vec3 normal = NORMALS[given.z >> 5];
  tile = float(given.z & 31u);
  uv = normal.y != 0.0 ? at.xz : normal.x != 0.0 ? at.zy : at.xy;
  shade = vec2(0.4 + 0.15 * float(given.w & 7u), float(given.w >> 3) / 12.0);
  sky = fromSky(normal);
  sun = fromSun(normal);
  if (tile == ${BLOCK.water}.0) uv.x += fract(seconds / 256.0) * 32.0;
  if (tile == ${BLOCK.lava}.0) { sky = vec3(1.0); sun = vec3(0.0); shade.x = 1.0; }
  fromEye = corner + at;
  gl_Position = lens * vec4(fromEye, 1.0);
}`;

const fragment = `${LIGHT_GLSL}
uniform mediump sampler2DArray tiles;
in vec3 fromEye;
centroid in vec2 uv;
in vec2 shade;
flat in vec3 sky, sun;
flat in float tile;
out vec4 pixel;
void main() {
  // The bias keeps the ground sharp. Anisotropic filtering would too, but in Mesa's software
  // renderer it takes many seconds a frame from the low camera of a downed player.
  vec4 paint = texture(tiles, vec3(uv, tile), -0.75);
  float tint = 0.97 + 0.06 * hash(vec3(floor(uv), tile));
  vec3 light = sky * shade.x + sun * smoothstep(0.25, 0.75, shade.y);
  pixel = vec4(drained(fogged(paint.rgb * tint * light, fromEye)), paint.a);
}`;

const NUMBERS_PER_FACE = 16;
const INDICES_PER_FACE = 6;

export class GroundPass {
  #gl;
  #program;
  #indices;
  #indexedFaces = 0;
  /** @type {Map<LoadedColumn, Uploaded>} */
  #uploaded = new Map();

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.#program = new Program(gl, { vertex, fragment });
    this.#indices = gl.createBuffer();
    const tiles = gl.TEXTURE_2D_ARRAY;
    const size = /** @type {const} */ ([TILE_SIZE, TILE_SIZE, GRASS_SIDE + 1]);
    gl.bindTexture(tiles, gl.createTexture());
    gl.texImage3D(tiles, 0, gl.RGBA8, ...size, 0, gl.RGBA, gl.UNSIGNED_BYTE, paintTiles());
    gl.generateMipmap(tiles);
    gl.texParameteri(tiles, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    gl.texParameteri(tiles, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
  }

  /**
   * Meshes the columns that have changed, nearest first, until its time is up.
   * @param {Terrain} terrain
   * @param {Vec} eye
   * @param {number} budgetMs
   */
  update(terrain, eye, budgetMs) {
    const deadline = performance.now() + budgetMs;
    for (const column of this.#uploaded.keys()) {
      if (terrain.column(column.x, column.z) !== column) this.#forget(column);
    }
    /** @type {(column: LoadedColumn) => number} */
    const far = ({ x, z }) => Math.hypot(16 * x + 8 - eye[0], 16 * z + 8 - eye[2]);
    const stale = [...terrain.columns.values()].filter(
      (column) => column.needsMesh || !this.#uploaded.has(column),
    );
    for (const column of stale.sort((a, b) => far(a) - far(b))) {
      this.#upload(terrain, column);
      if (performance.now() > deadline) break;
    }
  }

  /**
   * @param {"solid" | "water"} part
   * @param {Uniforms} uniforms
   * @param {Lens} lens
   * @returns {number} The number of draw calls.
   */
  draw(part, uniforms, lens) {
    const gl = this.#gl;
    const eye = lens.frame.origin;
    const seen = [...this.#uploaded.values()].filter(
      (mesh) => mesh[part] > 0 && lens.sees(mesh.middle, mesh.radius),
    );
    // Near ground hides far ground, which then costs less. Water must be blended from the back.
    seen.sort((a, b) => distance(a.middle, eye) - distance(b.middle, eye));
    if (part === "water") seen.reverse();
    this.#program.use(uniforms);
    for (const mesh of seen) {
      const firstByte = (part === "water" ? mesh.solid : 0) * INDICES_PER_FACE * 4;
      this.#program.set("corner", subtract(mesh.corner, eye));
      gl.bindVertexArray(mesh.layout);
      gl.drawElements(gl.TRIANGLES, mesh[part] * INDICES_PER_FACE, gl.UNSIGNED_INT, firstByte);
    }
    return seen.length;
  }

  /** @param {LoadedColumn} column */
  #forget(column) {
    const mesh = this.#uploaded.get(column);
    if (!mesh) return;
    this.#gl.deleteVertexArray(mesh.layout);
    this.#gl.deleteBuffer(mesh.buffer);
    this.#uploaded.delete(column);
  }

  /**
   * @param {Terrain} terrain
   * @param {LoadedColumn} column
   */
  #upload(terrain, column) {
    const gl = this.#gl;
    const { solid, water, lowest, highest } = meshOf(terrain, column);
    column.needsMesh = false;
    this.#forget(column);
    const [layout, buffer] = [gl.createVertexArray(), gl.createBuffer()];
    gl.bindVertexArray(layout);
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Uint16Array(solid.concat(water)), gl.STATIC_DRAW);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribIPointer(0, 4, gl.UNSIGNED_SHORT, 0, 0);
    this.#bindIndices((solid.length + water.length) / NUMBERS_PER_FACE);
    this.#uploaded.set(column, {
      layout,
      buffer,
      corner: [16 * column.x, 0, 16 * column.z],
      middle: [16 * column.x + 8, (lowest + highest) / 2, 16 * column.z + 8],
      radius: Math.hypot(8, (highest - lowest) / 2, 8),
      solid: solid.length / NUMBERS_PER_FACE,
      water: water.length / NUMBERS_PER_FACE,
    });
  }

  /**
   * All columns share one list of indices, which grows to fit the largest.
   * @param {number} faces
   */
  #bindIndices(faces) {
    const gl = this.#gl;
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.#indices);
    if (faces <= this.#indexedFaces) return;
    this.#indexedFaces = 2 * faces;
    const corners = [0, 1, 2, 0, 2, 3];
    const indices = new Uint32Array(this.#indexedFaces * INDICES_PER_FACE).map(
      (_, at) => 4 * Math.floor(at / INDICES_PER_FACE) + corners[at % INDICES_PER_FACE],
    );
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
  }
}
