// The map: a camera that can be dragged, zoomed or left to follow the players. North is -z.

// In pixels to a block.
const [FURTHEST, NEAREST] = [1.5, 48];
// Following everyone leaves this many blocks round them.
const ELBOW_ROOM = 14;

class Camera {
  x = 0;
  z = 0;
  scale = 12;
  width = 0;
  height = 0;

  project([x, , z]) {
    return [
      (x - this.x) * this.scale + this.width / 2,
      (z - this.z) * this.scale + this.height / 2,
    ];
  }

  /** The x and z under a pixel. */
  locate([left, top]) {
    return [
      (left - this.width / 2) / this.scale + this.x,
      (top - this.height / 2) / this.scale + this.z,
    ];
  }

  sees(at) {
    const [[left, top], margin] = [this.project(at), 60];
    return (
      left > -margin && top > -margin && left < this.width + margin && top < this.height + margin
    );
  }

  /** The tiles in view and within `border`, nearest the middle first. */
  tiles(border) {
    const tile = (at) => Math.floor(clamp(at, -border, border - 1) / TILE);
    const [west, north] = this.locate([0, 0]).map(tile);
    const [east, south] = this.locate([this.width, this.height]).map(tile);
    const tiles = [];
    for (let z = north; z <= south; z++) {
      for (let x = west; x <= east; x++) tiles.push({ x, z, key: `${x},${z}` });
    }
    const away = ({ x, z }) => Math.hypot((x + 0.5) * TILE - this.x, (z + 0.5) * TILE - this.z);
    return tiles.sort((a, b) => away(a) - away(b));
  }
}

class WorldMap {
  terrain = new Terrain();
  camera = new Camera();
  /** "all", a player's id, or null. */
  following = "all";
  /** Whether following everyone also picks the scale. Zooming by hand ends that. */
  #fitting = true;
  #canvas = byId("map");
  #pointer = null;
  #picked = null;
  #lastSeen = [];
  #drawnAt = -Infinity;
  /** All that the picture on the canvas depends on. */
  #drawn = [];

  constructor() {
    const [canvas, ranges] = [this.#canvas, byId("ranges")];
    let dragged = 0;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      [this.#pointer, dragged] = [[event.offsetX, event.offsetY], 0];
    };
    canvas.onpointermove = (event) => {
      if (!event.isPrimary) return;
      const [before, now] = [this.#pointer, [event.offsetX, event.offsetY]];
      this.#pointer = now;
      if (!before || !canvas.hasPointerCapture(event.pointerId)) return;
      dragged += Math.hypot(before[0] - now[0], before[1] - now[1]);
      if (dragged > 4) this.#pan(before[0] - now[0], before[1] - now[1]);
    };
    canvas.onpointerleave = () => (this.#pointer = null);
    canvas.onclick = () => dragged <= 4 && this.#picked !== null && this.follow(this.#picked);
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.#zoom(Math.exp(clamp(-event.deltaY, -100, 100) / 500), [event.offsetX, event.offsetY]);
    };
    canvas.onkeydown = (event) => {
      const step = {
        ArrowLeft: [-60, 0],
        ArrowRight: [60, 0],
        ArrowUp: [0, -60],
        ArrowDown: [0, 60],
      }[event.key];
      const factor = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 }[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (step) this.#pan(...step);
      if (factor) this.#zoom(factor);
      if (step || factor) event.preventDefault();
    };
    byId("zoom-in").onclick = () => this.#zoom(1.4);
    byId("zoom-out").onclick = () => this.#zoom(1 / 1.4);
    byId("follow").onclick = () => this.follow(this.following === "all" ? null : "all");
    ranges.onclick = () => (ranges.ariaPressed = !isPressed(ranges));
  }

  follow(whom) {
    [this.following, this.#fitting, this.#lastSeen] = [whom, whom === "all", []];
    byId("follow").ariaPressed = whom === "all";
  }

  /**
   * Sets where the camera looks while the players whom it follows have no bodies.
   * @param {number[][]} spots
   */
  lookAt(spots) {
    this.#lastSeen = spots;
  }

  #pan(right, down) {
    this.follow(null);
    this.camera.x += right / this.camera.scale;
    this.camera.z += down / this.camera.scale;
  }

  /** Unless it is following, what is under the pixel `pivot` stays there. */
  #zoom(factor, pivot) {
    const camera = this.camera;
    const before = pivot && camera.locate(pivot);
    camera.scale = clamp(camera.scale * factor, FURTHEST, NEAREST);
    this.#fitting = false;
    if (before && this.following === null) {
      const after = camera.locate(pivot);
      camera.x += before[0] - after[0];
      camera.z += before[1] - after[1];
    }
  }

  draw(scene) {
    const [canvas, camera] = [this.#canvas, this.camera];
    [camera.width, camera.height] = [canvas.clientWidth, canvas.clientHeight];
    const [width, height] = [camera.width, camera.height].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.#track(scene);
    this.#point(scene);
    const ranges = isPressed(byId("ranges"));
    const view = [camera.x, camera.z, camera.scale].map((value) => value.toFixed(3));
    const wanted = [scene, width, height, ranges, this.#picked, ...view];
    if (!this.terrain.unfinished && wanted.every((part, n) => part === this.#drawn[n])) return;
    this.#drawn = wanted;

    const pen = canvas.getContext("2d");
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, camera.width, camera.height);
    this.terrain.draw(pen, camera, camera.tiles(scene.border), Math.floor(scene.spawn[1]) - 1);
    new Figures(pen, camera, scene).draw(ranges, this.#picked);
  }

  /** Eases towards whoever is followed. "All" takes in the NPCs that are after them. */
  #track(scene) {
    const [camera, now] = [this.camera, performance.now()];
    const ease = 1 - Math.exp((this.#drawnAt - now) / 250);
    this.#drawnAt = now;
    const followed =
      this.following === "all"
        ? [...scene.players, ...scene.npcs.filter((npc) => npc.target !== null)]
        : [...scene.players, ...scene.npcs].filter((body) => body.id === this.following);
    const bodies = followed.filter((body) => body.at);
    if (bodies.length > 0) this.#lastSeen = this.#fittingTogether(bodies).map((body) => body.at);
    if (ease === 1 && this.#lastSeen.length === 0) this.#lastSeen = [scene.spawn];
    const spots = this.#lastSeen;
    if (spots.length === 0) return;
    const [[west, east], [north, south]] = [0, 2].map((axis) => {
      const all = spots.map((at) => at[axis]);
      return [Math.min(...all) - ELBOW_ROOM, Math.max(...all) + ELBOW_ROOM];
    });
    camera.x = mix(camera.x, (west + east) / 2, ease);
    camera.z = mix(camera.z, (north + south) / 2, ease);
    if (this.#fitting) {
      const fit = Math.min(camera.width / (east - west), camera.height / (south - north));
      camera.scale = mix(camera.scale, clamp(fit, FURTHEST, 14), ease);
    }
  }

  /**
   * Between bodies too far apart for one view there is nothing to see, so it picks a group.
   * @param {{ at: number[], state?: string }[]} bodies
   */
  #fittingTogether(bodies) {
    const room = [this.camera.width / FURTHEST, Infinity, this.camera.height / FURTHEST];
    const fits = (axis) => {
      const all = bodies.map((body) => body.at[axis]);
      return Math.max(...all) - Math.min(...all) <= room[axis];
    };
    if (fits(0) && fits(2)) return bodies;
    const centre = (bodies.find((body) => body.state === "downed") ?? bodies[0]).at;
    return bodies.filter(({ at }) => at.every((n, axis) => Math.abs(n - centre[axis]) <= room[axis] / 2));
  }

  /** Finds the body and the block under the pointer. */
  #point(scene) {
    this.#picked = null;
    if (!this.#pointer) return setText(byId("pointer"), "");
    const [x, z] = this.camera.locate(this.#pointer);
    let nearest = 16 / this.camera.scale;
    for (const { id, at } of [...scene.players, ...scene.npcs].filter((body) => body.at)) {
      const away = Math.hypot(at[0] - x, at[2] - z);
      if (away < nearest) [nearest, this.#picked] = [away, id];
    }
    const item = scene.items.find(([, at]) => Math.hypot(at[0] - x, at[2] - z) < nearest);
    const [block, y, , roof] = this.terrain.top(Math.floor(x), Math.floor(z)) ?? [];
    const what = [item && `${words(item[0])} on`, block, roof && `under ${roof}`]
      .filter(Boolean)
      .join(" ");
    setText(byId("pointer"), block ? `${what} at ${Math.floor(x)} ${y} ${Math.floor(z)}` : "");
  }
}

const map = new WorldMap();
