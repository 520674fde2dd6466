// Turns a column's blocks into the faces that can be seen, with the shade at each corner baked in.

import { BLOCK, cellIndex, isSolid, isUniform } from "../game/terrain.js";
import { SUN } from "./light.js";
import { GRASS_SIDE } from "./tiles.js";

/** @import { LoadedColumn, Terrain } from "../game/terrain.js" */

/**
 * A corner is four 16-bit numbers: x + 32 z, y in eighths, its tile + 32 × its face, and its light.
 * @typedef {{ solid: number[], water: number[], lowest: number, highest: number }} Mesh
 */

/** Each face's normal, and its two edges in the order that makes its corners run anticlockwise. */
// prettier-ignore
const FACES = [
  [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
  [[-1, 0, 0], [0, 0, 1], [0, 1, 0]],
  [[0, 1, 0], [0, 0, 1], [1, 0, 0]],
  [[0, -1, 0], [1, 0, 0], [0, 0, 1]],
  [[0, 0, 1], [1, 0, 0], [0, 1, 0]],
  [[0, 0, -1], [0, 1, 0], [1, 0, 0]],
];
// prettier-ignore
const CORNERS = [[-1, -1], [1, -1], [1, 1], [-1, 1]];
const [UP, DOWN] = [2, 3];

/** A cell in a column that has not come, or below the world. It hides faces but casts no shade. */
const MISSING = 255;
const IS_SOLID = Uint8Array.from({ length: 256 }, (_, it) => Number(it !== MISSING && isSolid(it)));

/** The cells that the sun's light crosses on its way to a cell, as far as shadows reach. */
const SUN_PATH = [1, 2, 3, 4, 5, 6].map((up) =>
  SUN.map((part) => Math.round((part / SUN[1]) * up)),
);

/** A column and the eight around it. x and z count from the middle one's corner. */
class Surroundings {
  /** @type {(Uint8Array[] | undefined)[]} */
  #columns = [];
  /** @type {Map<number, number>} */
  #sunlit = new Map();

  /**
   * @param {Terrain} terrain
   * @param {LoadedColumn} column
   */
  constructor(terrain, { x, z }) {
    for (const south of [-1, 0, 1]) {
      for (const east of [-1, 0, 1])
        this.#columns.push(terrain.column(x + east, z + south)?.sections);
    }
  }

  /** @type {(x: number, y: number, z: number) => Uint8Array | undefined} */
  section(x, y, z) {
    return this.#columns[4 + 3 * (z >> 4) + (x >> 4)]?.[y >> 4];
  }

  /** @type {(x: number, y: number, z: number) => number} */
  block(x, y, z) {
    if (y >= 320) return BLOCK.air;
    return y < 0 ? MISSING : (this.section(x, y, z)?.[cellIndex(x, y, z)] ?? MISSING);
  }

  /** @type {(x: number, y: number, z: number) => number} 1 if the sun reaches the cell, or else 0. */
  sunlit(x, y, z) {
    const key = (y << 10) | ((z + 1) << 5) | (x + 1);
    let isLit = this.#sunlit.get(key);
    if (isLit === undefined) {
      isLit = Number(!SUN_PATH.some((to) => IS_SOLID[this.block(x + to[0], y + to[1], z + to[2])]));
      this.#sunlit.set(key, isLit);
    }
    return isLit;
  }

  /** @param {number} floor The y of a section of the middle column. */
  isBuried(floor) {
    return [[0, 0, 0], ...FACES.map(([normal]) => normal)].every(([x, y, z]) => {
      const cells = this.section(16 * x, floor + 16 * y, 16 * z);
      return cells ? isUniform(cells) && IS_SOLID[cells[0]] : y <= 0;
    });
  }
}

/**
 * @param {Terrain} terrain
 * @param {LoadedColumn} column
 */
export function meshOf(terrain, column) {
  const around = new Surroundings(terrain, column);
  /** @type {Mesh} */
  const mesh = { solid: [], water: [], lowest: Infinity, highest: -Infinity };
  column.sections.forEach((cells, section) => {
    if (isUniform(cells) && (cells[0] === BLOCK.air || around.isBuried(16 * section))) return;
    for (let cell = 0; cell < cells.length; cell++) {
      const block = cells[cell];
      // A gravestone is drawn as a model.
      if (block === BLOCK.air || block === BLOCK.gravestone) continue;
      const x = cell & 15;
      const y = 16 * section + (cell >> 8);
      const z = (cell >> 4) & 15;
      for (let face = 0; face < FACES.length; face++) {
        const normal = FACES[face][0];
        const beyond = around.block(x + normal[0], y + normal[1], z + normal[2]);
        if (beyond === block || beyond === MISSING || IS_SOLID[beyond]) continue;
        addFace(mesh, around, [x, y, z], face, block);
      }
    }
  });
  return mesh;
}

/**
 * @param {Mesh} mesh
 * @param {Surroundings} around
 * @param {number[]} cell
 * @param {number} face
 * @param {number} block
 */
function addFace(mesh, around, cell, face, block) {
  const [normal, u, v] = FACES[face];
  const [x, y, z] = cell.map((part, axis) => part + normal[axis]);
  const isSurface = !IS_SOLID[block] && around.block(cell[0], cell[1] + 1, cell[2]) !== block;
  let tile = block;
  if (block === BLOCK.grass && face !== UP) tile = face === DOWN ? BLOCK.dirt : GRASS_SIDE;

  const corners = CORNERS.map(([alongU, alongV]) => {
    // A corner's light is the mean of the four cells that touch it in front of the face.
    let [open, sunlit] = [0, 0];
    for (let touching = 0; touching < 4; touching++) {
      const a = touching & 1 ? alongU : 0;
      const b = touching & 2 ? alongV : 0;
      const atX = x + a * u[0] + b * v[0];
      const atY = y + a * u[1] + b * v[1];
      const atZ = z + a * u[2] + b * v[2];
      if (IS_SOLID[around.block(atX, atY, atZ)]) continue;
      open += 1;
      sunlit += around.sunlit(atX, atY, atZ);
    }
    const out = [0, 1, 2].map(
      (axis) => (1 + normal[axis] + alongU * u[axis] + alongV * v[axis]) / 2,
    );
    const eighths = 8 * cell[1] + out[1] * (isSurface ? 7 : 8);
    const light = open + 8 * Math.round((sunlit / open) * 12);
    return [cell[0] + out[0] + 32 * (cell[2] + out[2]), eighths, tile + 32 * face, light];
  });
  // The face is cut along the diagonal whose ends are more alike, or shade would show the cut.
  const light = corners.map((corner) => corner[3]);
  const first = Math.abs(light[0] - light[2]) > Math.abs(light[1] - light[3]) ? 1 : 0;
  const into = block === BLOCK.water ? mesh.water : mesh.solid;
  for (let corner = 0; corner < 4; corner++) into.push(...corners[(first + corner) % 4]);
  mesh.lowest = Math.min(mesh.lowest, cell[1]);
  mesh.highest = Math.max(mesh.highest, cell[1] + 1);
}
