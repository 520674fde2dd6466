// Paints the faces of blocks. A tile's number is its block's, and one more tile is the side of grass.

import { BLOCK } from "../game/terrain.js";

/** @import { Block } from "../wire/types.js" */

export const TILE_SIZE = 32;
export const GRASS_SIDE = Math.max(...Object.values(BLOCK)) + 1;

/** @type {Record<Block, number>} */
export const BLOCK_COLOURS = {
  air: 0xffffff,
  stone: 0xa6a39e,
  dirt: 0x8f6a49,
  water: 0x2f8fc4,
  lava: 0xff7a1f,
  bedrock: 0x565a68,
  gravestone: 0xb9bcc6,
  grass: 0x74ac50,
  sand: 0xd8c493,
  wood: 0xc9975c,
};

/**
 * Repeatable noise from -1 to 1, for two whole numbers.
 * @type {(x: number, y: number) => number}
 */
const noise = (x, y) => ((Math.abs(Math.sin(x * 127.1 + y * 311.7)) * 43758.5) % 2) - 1;

/** @type {(x: number, y: number, size: number) => number} */
const patches = (x, y, size) => noise(Math.floor(x / size), Math.floor(y / size));

/** @type {(x: number, y: number) => number} */
const bevel = (x, y) => (x === 0 || y === 0 ? -0.13 : x === 1 || y === 31 ? 0.05 : 0);

/**
 * How much lighter than its colour each block is at a pixel. y runs upwards.
 * @type {Partial<Record<Block, (x: number, y: number) => number>>}
 */
const PATTERNS = {
  stone: (x, y) => bevel(x, y) + 0.012 * patches(x, y, 8) + 0.014 * patches(x, y, 2),
  bedrock: (x, y) => 1.6 * bevel((x + (y & 16)) & 31, y & 15) + 0.04 * patches(x, y, 4),
  dirt: (x, y) => 0.06 * patches(x, y, 4),
  grass: (x, y) => 0.035 * patches(x, y, 4) + 0.025 * patches(x, y, 2),
  sand: (x, y) => 0.015 * patches(x, y, 4) + 0.02 * patches(x, y, 2),
  water: (x, y) => (patches(x + 3 * y, y * 10, 10) > 0.8 ? 0.14 : 0),
  lava: (x, y) => 0.22 * patches(x, y, 8),
  wood: (x, y) => {
    const fromEdge = Math.min(x, y, TILE_SIZE - 1 - x, TILE_SIZE - 1 - y);
    if (fromEdge < 3) return fromEdge === 0 ? -0.22 : -0.09;
    const isSeam = fromEdge === 3 || y % 8 === 4;
    return isSeam ? -0.17 : 0.04 + 0.04 * noise(3, (y + 4) >> 3) + 0.02 * noise(x >> 3, y);
  },
};

/** Every tile's pixels, as RGBA. */
export function paintTiles() {
  const pixels = new Uint8ClampedArray((GRASS_SIDE + 1) * TILE_SIZE * TILE_SIZE * 4);
  /** @type {(tile: number, blockAt: (x: number, y: number) => Block) => void} */
  const paint = (tile, blockAt) => {
    for (let y = 0; y < TILE_SIZE; y++) {
      for (let x = 0; x < TILE_SIZE; x++) {
        const block = blockAt(x, y);
        const lightness = 1 + (PATTERNS[block]?.(x, y) ?? 0);
        const rgb = [16, 8, 0].map((shift) => ((BLOCK_COLOURS[block] >> shift) & 255) * lightness);
        pixels.set(
          [...rgb, block === "water" ? 200 : 255],
          ((tile * TILE_SIZE + y) * TILE_SIZE + x) * 4,
        );
      }
    }
  };
  for (const [name, tile] of Object.entries(BLOCK)) paint(tile, () => /** @type {Block} */ (name));
  paint(GRASS_SIDE, (x, y) => (y > 23 + 2 * noise(x >> 2, 5) ? "grass" : "dirt"));
  return new Uint8Array(pixels.buffer);
}
