// Tiles of terrain, painted as if lit from the north-west.

const TILE = 64;
// How many blocks of shadow a block of height throws, and the longest shadow.
const SHADOW = 0.45;
const LONGEST_SHADOW = 6;
// Painting stops for a frame after this long, in milliseconds.
const PAINT_BUDGET = 12;

// Muted, so that the figures stand out.
const BLOCK_COLOURS = {
  air: [10, 14, 20],
  stone: [48, 57, 73],
  dirt: [88, 68, 54],
  water: [34, 88, 128],
  lava: [226, 88, 34],
  bedrock: [36, 36, 46],
  grass: [52, 88, 66],
  sand: [112, 104, 84],
  wood: [92, 74, 58],
};

const colourOf = (block) => BLOCK_COLOURS[block] ?? BLOCK_COLOURS.stone;

/** A number from -0.5 to 0.5 that is always the same for a cell. */
function grain(x, z) {
  const hash = Math.imul(x, 374761393) + Math.imul(z, 668265263);
  return (Math.imul(hash ^ (hash >>> 13), 1274126177) >>> 24) / 255 - 0.5;
}

class Terrain {
  /** By `x,z`: the tile as it was sent, and each cell's `[block, y, depth, roof]`. */
  #tiles = new Map();
  /** Pictures of the tiles that are in view. */
  #pictures = new Map();
  /** Whether another `draw` would show more than the last did. */
  unfinished = false;

  /** Adds or replaces a tile. */
  put(tile) {
    if (this.#tiles.get(`${tile.x},${tile.z}`)?.tile === tile) return;
    const tops = tile.runs.flatMap(([count, top]) => Array(count).fill(top));
    this.#tiles.set(`${tile.x},${tile.z}`, { tile, tops });
    this.unfinished = true;
    // A tile's shadows fall on its neighbours.
    for (const [x, z] of [
      [0, 0],
      [1, 0],
      [0, 1],
      [1, 1],
    ]) {
      const picture = this.#pictures.get(`${tile.x + x},${tile.z + z}`);
      if (picture) picture.stale = true;
    }
  }

  forget(key) {
    this.#tiles.delete(key);
  }

  /** The `[block, y, depth, roof]` on top of a cell, if its tile is known. */
  top(x, z) {
    const known = this.#tiles.get(`${Math.floor(x / TILE)},${Math.floor(z / TILE)}`);
    return known?.tops[(z & (TILE - 1)) * TILE + (x & (TILE - 1))];
  }

  /** Draws what is in view. Ground at the height `level` has its plain colour. */
  draw(pen, camera, tiles, level) {
    const detail = [2, 4, 8].find((pixels) => camera.scale * devicePixelRatio < 1.4 * pixels) ?? 16;
    const [began, before] = [performance.now(), this.#pictures];
    [this.#pictures, this.unfinished] = [new Map(), false];
    for (const { x, z, key } of tiles.filter(({ key }) => this.#tiles.has(key))) {
      let picture = before.get(key);
      const due = !picture || picture.stale || picture.detail !== detail || picture.level !== level;
      if (due && performance.now() - began < PAINT_BUDGET) {
        picture = { canvas: this.#paint(x * TILE, z * TILE, detail, level), detail, level };
      } else if (due) {
        this.unfinished = true;
      }
      if (!picture) continue;
      this.#pictures.set(key, picture);
      // Whole pixels leave no seams.
      const corner = (n) => camera.project([(x + n) * TILE, 0, (z + n) * TILE]).map(Math.round);
      const [[left, top], [right, bottom]] = [corner(0), corner(1)];
      pen.drawImage(picture.canvas, left, top, right - left, bottom - top);
    }
  }

  /** A picture with `detail` pixels to a block. */
  #paint(west, north, detail, level) {
    const { side, heights, colours, roofs } = this.#cells(west, north, level);
    const [size, margin] = [TILE * detail, LONGEST_SHADOW * detail];
    const image = new ImageData(size, size);
    // For each diagonal, the height below which it is in shadow so far.
    const shade = new Float32Array(2 * (size + margin)).fill(-Infinity);
    for (let v = 0; v < size + margin; v++) {
      for (let u = 0; u < size + margin; u++) {
        const cell = Math.floor(v / detail) * side + Math.floor(u / detail);
        const [height, diagonal] = [heights[cell], u - v + size + margin];
        const over = shade[diagonal] - 1 / (SHADOW * detail) - height;
        shade[diagonal] = height + clamp(over, 0, LONGEST_SHADOW / SHADOW);
        if (u < margin || v < margin) continue;
        let light = 1 - 0.36 * clamp(over * 2, 0, 1);
        const [onWest, onNorth] = [u % detail === 0, v % detail === 0];
        if ((onWest && heights[cell - 1] < height) || (onNorth && heights[cell - side] < height)) {
          light *= 1.22;
        } else if (detail >= 8 && (onWest || onNorth)) {
          light *= 0.95;
        }
        const pixel = ((v - margin) * size + u - margin) * 4;
        // A roof is hatched over the floor that it covers.
        const roof = roofs[cell] && (u + v) % Math.max(2, detail / 2) < detail / 8 && roofs[cell];
        for (let n = 0; n < 3; n++) {
          image.data[pixel + n] = roof ? roof[n] * 1.5 : colours[cell * 3 + n] * light;
        }
        image.data[pixel + 3] = 255;
      }
    }
    const canvas = new OffscreenCanvas(size, size);
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  }

  /** The heights and colours of a tile, and of the strip whose shadows can reach it. */
  #cells(west, north, level) {
    const side = TILE + LONGEST_SHADOW;
    const [heights, colours] = [new Float32Array(side * side), new Float32Array(side * side * 3)];
    const roofs = Array(side * side);
    for (let cell = 0; cell < side * side; cell++) {
      const x = west - LONGEST_SHADOW + (cell % side);
      const z = north - LONGEST_SHADOW + Math.floor(cell / side);
      const known = this.top(x, z) ?? this.top(Math.max(x, west), Math.max(z, north));
      const [block, y, depth, roof] = known;
      const rise = Math.tanh((y - level) / 6);
      const relief =
        depth > 0
          ? 1.1 - 0.5 * Math.tanh(depth / 8)
          : 1 + rise * (rise > 0 ? (block === "stone" ? 1.4 : 0.7) : 0.4);
      const light = block === "air" ? 1 : relief * (1 + 0.055 * grain(x, z));
      heights[cell] = y;
      roofs[cell] = roof && colourOf(roof);
      colours.set(
        colourOf(block).map((part) => part * light),
        cell * 3,
      );
    }
    return { side, heights, colours, roofs };
  }
}
