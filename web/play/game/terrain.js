// The blocks near the player. A block is held as its number on the wire.

import { decode } from "../wire/codec.js";
import { unpackLz4 } from "../wire/lz4.js";
import { limits, wordsOf } from "../wire/schema.js";

/** @import { Block, Column, Section, TerrainUpdate } from "../wire/types.js" */

/**
 * @typedef {object} LoadedColumn
 * @property {number} x In columns.
 * @property {number} z
 * @property {Uint8Array[]} sections The 4,096 cells of each, lowest first.
 * @property {boolean} needsMesh Whether it looks different from when it was last drawn.
 */

export const BLOCK = /** @type {Record<Block, number>} */ (
  Object.fromEntries(wordsOf("Block").map(({ name, number }) => [name, number]))
);

const HEIGHT = 320;

/** @type {(block: number) => boolean} */
export const isLiquid = (block) => block === BLOCK.water || block === BLOCK.lava;

/** @type {(block: number) => boolean} */
export const isSolid = (block) =>
  block !== BLOCK.air && block !== BLOCK.gravestone && !isLiquid(block);

/** @type {(x: number, y: number, z: number) => number} */
export const cellIndex = (x, y, z) => ((y & 15) << 8) | ((z & 15) << 4) | (x & 15);

/**
 * Most sections are all one block. Such sections share their cells until they are edited.
 * @type {Uint8Array[]}
 */
export const FILLED_WITH = [];
for (const block of Object.values(BLOCK)) FILLED_WITH[block] = new Uint8Array(4096).fill(block);

/** @type {(cells: Uint8Array) => boolean} */
export const isUniform = (cells) => cells === FILLED_WITH[cells[0]];

export class Terrain {
  /** @type {Map<string, LoadedColumn>} */
  columns = new Map();
  /** Beyond this, on either axis, all is bedrock. */
  border = Infinity;

  /**
   * @param {number} x In columns.
   * @param {number} z
   */
  column(x, z) {
    return this.columns.get(`${x} ${z}`);
  }

  /**
   * A column that has not come is bedrock, so that a predicted body never falls through it.
   * @param {number} x
   * @param {number} y
   * @param {number} z
   */
  blockAt(x, y, z) {
    [x, y, z] = [Math.floor(x), Math.floor(y), Math.floor(z)];
    if (Math.min(x, z) < -this.border || Math.max(x, z) >= this.border) return BLOCK.bedrock;
    if (y < 0 || y >= HEIGHT) return BLOCK.air;
    return this.column(x >> 4, z >> 4)?.sections[y >> 4][cellIndex(x, y, z)] ?? BLOCK.bedrock;
  }

  /** @type {(x: number, y: number, z: number) => boolean} */
  isSolidAt(x, y, z) {
    return isSolid(this.blockAt(x, y, z));
  }

  /** @param {TerrainUpdate} update */
  apply(update) {
    if (update.is === "Column") {
      const [{ x, z }, packed] = update.value;
      /** @type {Column | null} */
      const column = decode("Column", unpackLz4(packed, limits.SERVER_FRAME_BYTES));
      if (!column) return;
      const sections = column.sections.map(cellsOf);
      this.columns.set(`${x} ${z}`, { x, z, sections, needsMesh: true });
      this.#changed(x, z);
    } else if (update.is === "Edits") {
      for (const [{ x, y, z }, block] of update.value) {
        const sections = this.column(x >> 4, z >> 4)?.sections;
        if (!sections?.[y >> 4]) continue;
        if (isUniform(sections[y >> 4])) sections[y >> 4] = sections[y >> 4].slice();
        sections[y >> 4][cellIndex(x, y, z)] = BLOCK[block];
        this.#changed(x >> 4, z >> 4);
      }
    } else {
      this.columns.delete(`${update.value.x} ${update.value.z}`);
    }
  }

  /**
   * A column hides its neighbours' faces and casts shadows on them, so they change with it.
   * @param {number} x
   * @param {number} z
   */
  #changed(x, z) {
    for (const east of [-1, 0, 1]) {
      for (const south of [-1, 0, 1]) {
        const column = this.column(x + east, z + south);
        if (column) column.needsMesh = true;
      }
    }
  }
}

/** @param {Section} section */
function cellsOf({ palette, indices }) {
  const blocks = palette.map((name) => BLOCK[name]);
  if (blocks.length === 1) return FILLED_WITH[blocks[0]];
  const bits = [1, 2, 4].find((enough) => blocks.length <= 2 ** enough) ?? 8;
  const cells = new Uint8Array(4096);
  for (let cell = 0; cell < cells.length; cell++) {
    const bit = cell * bits;
    cells[cell] = blocks[(indices[bit >> 3] >> (bit & 7)) & ((1 << bits) - 1)];
  }
  return cells;
}
