// All that is drawn over the terrain. Ranges are to scale; bodies and labels stay legible.

const TURN = 2 * Math.PI;
const PAGE_STYLE = getComputedStyle(document.body);
const INK = Object.fromEntries(
  ["void", "text", "dim", "player", "good", "warn", "bad", "npc", "item", "ring"].map((name) => [
    name,
    PAGE_STYLE.getPropertyValue(`--${name}`).trim(),
  ]),
);
const TEAM_INKS = [INK.player, "#f58ad8", "#e8e36b", "#9d9bff", "#7be8dc", "#8fe36b", "#ffb070", "#ffffff"];
// A team that is named for a colour is drawn in it, as on the players' page.
const NAMED_INKS = new Map([
  ["red", "#ff4d42"],
  ["blue", "#5aa9ff"],
  ["green", "#6fe04f"],
  ["gold", "#f7dc45"],
  ["violet", "#c583f5"],
  ["orange", "#ff9a38"],
  ["teal", "#2fdcd0"],
  ["white", "#ffffff"],
]);
// With more in view than these, names and ranges would hide the map.
const MOST_NAMES = 40;
const MOST_RANGES = 60;
// Where a label may go, best first. The later ones clear the ring of someone who is down.
const LABEL_SIDES = [
  [0, -1],
  [0, 1],
  [-1, 0],
  [1, 0],
  [0, 1.5],
  [-1.4, 0],
  [1.4, 0],
  [-1.3, 0.9],
  [1.3, 0.9],
];

/** Draws one scene once. */
class Figures {
  #pen;
  #camera;
  #scene;
  #bodies;
  /** A body's radius, in pixels. */
  #size;
  /** The boxes that labels keep clear of. */
  #taken = [];

  constructor(pen, camera, scene) {
    [this.#pen, this.#camera, this.#scene] = [pen, camera, scene];
    this.#bodies = new Map([...scene.players, ...scene.npcs].map((body) => [body.id, body]));
    this.#size = clamp(3.5 + camera.scale * 0.25, 4, 11);
  }

  /** `picked` is the id of the body under the pointer, whose ranges stand out. */
  draw(ranges, picked) {
    const scene = this.#scene;
    const inView = (body) => body.at && this.#camera.sees(body.at);
    const [players, npcs] = [scene.players.filter(inView), scene.npcs.filter(inView)];
    const playing = scene.players.filter((player) => !player.watching);
    const teams = [...new Set(playing.map((player) => player.team))].sort();
    const ink = ({ team }) =>
      NAMED_INKS.get(team) ?? TEAM_INKS[teams.indexOf(team) % TEAM_INKS.length];

    if (scene.ring) this.#ring(scene.ring);
    this.#goals(scene.round);
    if (ranges && npcs.length <= MOST_RANGES) this.#ranges(npcs, 0.3);
    this.#ranges(
      npcs.filter((npc) => npc.id === picked),
      1,
    );
    scene.npcs.forEach((npc) => this.#aim(npc));
    scene.items.forEach(([, at]) => this.#item(at));
    scene.channels.forEach((channel) => this.#channel(channel));
    players.filter((one) => one.state === "downed").forEach((one) => this.#down(one));
    npcs.forEach((npc) => this.#npc(npc));
    players.filter((one) => one.state !== "downed").forEach((one) => this.#player(one, ink(one)));
    scene.shots.forEach((at) => this.#shot(at));
    this.#names(players, npcs, picked, ink);
  }

  /** Runs `trace` with the origin at a place in the world, then fills and strokes its path. */
  #shape(at, { fill, stroke, width = 1, dash = [], alpha = 1, facing = 0 }, trace) {
    const pen = this.#pen;
    pen.save();
    pen.translate(...this.#camera.project(at));
    pen.rotate((facing / 256) * TURN);
    Object.assign(pen, { globalAlpha: alpha, lineWidth: width, lineJoin: "round" });
    Object.assign(pen, { fillStyle: fill, strokeStyle: stroke });
    pen.setLineDash(dash);
    pen.beginPath();
    trace(pen);
    if (fill) pen.fill();
    if (stroke) pen.stroke();
    pen.restore();
  }

  /** A circle, or `share` of one clockwise from the top. */
  #circle(at, radius, style, share = 1) {
    this.#shape(at, style, (pen) => pen.arc(0, 0, radius, -TURN / 4, TURN * (share - 0.25)));
  }

  #polygon(at, radius, style, corners) {
    this.#shape(at, style, (pen) => {
      corners.forEach(([x, y]) => pen.lineTo(x * radius, y * radius));
      pen.closePath();
    });
  }

  #line(from, to, style) {
    this.#shape(from, style, (pen) => {
      pen.moveTo(0, 0);
      pen.lineTo((to[0] - from[0]) * this.#camera.scale, (to[2] - from[2]) * this.#camera.scale);
    });
  }

  /** `ink` at `strength` in the middle, fading to nothing at `radius`. */
  #glow(ink, strength, radius) {
    const glow = this.#pen.createRadialGradient(0, 0, 0, 0, 0, radius);
    glow.addColorStop(0, ink + strength);
    glow.addColorStop(1, `${ink}00`);
    return glow;
  }

  /** Tints the land outside the ring, and dashes the circle that the ring will close to. */
  #ring(ring) {
    const { scale, width, height } = this.#camera;
    const [now, next] = [ringAt(ring, this.#scene.tick), ring.to];
    const centre = [now.x, 0, now.z];
    const [left, top] = this.#camera.project(centre);
    this.#shape(centre, { fill: `${INK.ring}38` }, (pen) => {
      pen.rect(-left, -top, width, height);
      // The circle runs against the rectangle, which makes it a hole.
      pen.moveTo(now.radius * scale, 0);
      pen.arc(0, 0, now.radius * scale, TURN, 0, true);
    });
    this.#circle(centre, now.radius * scale, { stroke: INK.ring, width: 3 });
    const dashed = { stroke: INK.text, width: 1.5, dash: [7, 5] };
    this.#circle([next.x, 0, next.z], Math.max(next.radius * scale, 2), dashed);
  }

  #goals({ objective, pads, markers }) {
    const scale = this.#camera.scale;
    if (objective?.goal.Reach) {
      const { min, max } = objective.goal.Reach;
      const style = { fill: `${INK.good}20`, stroke: INK.good, width: 1.5, dash: [6, 4] };
      const box = [0, 0, (max.x - min.x + 1) * scale, (max.z - min.z + 1) * scale];
      this.#shape([min.x, 0, min.z], style, (pen) => pen.rect(...box));
    }
    for (const { at } of markers) {
      this.#circle(middle(at), this.#size, { stroke: INK.item, width: 2, dash: [3, 3] });
    }
    for (const pad of pads) {
      const ink = pad.contested ? INK.bad : pad.held_by ? INK.good : INK.item;
      this.#circle(middle(pad.at), this.#size * 1.8, { fill: `${ink}30`, stroke: ink, width: 2 });
    }
  }

  /**
   * Draws each NPC's all-round sense, its cone of sight, and how far it tracks a target.
   */
  #ranges(npcs, strength) {
    const [kinds, scale] = [this.#scene.kinds, this.#camera.scale];
    const wary = npcs.filter((npc) => kinds[npc.kind].hostile || npc.target !== null);
    // The ranges are one path, so that overlaps do not hide the map.
    const trace = (pen) => {
      for (const npc of wary) {
        const { sight_range: sight, sense_range: sense, view_degrees: view } = kinds[npc.kind];
        const [x, y] = [npc.at[0] * scale, npc.at[2] * scale];
        const [ahead, half] = [(npc.facing / 256) * TURN, (view / 720) * TURN];
        const reach = Math.max(sight, sense) * scale;
        pen.moveTo(x + reach * Math.cos(ahead - half), y + reach * Math.sin(ahead - half));
        pen.arc(x, y, reach, ahead - half, ahead + half);
        pen.arc(x, y, sense * scale, ahead + half, ahead + TURN - half);
        pen.closePath();
      }
    };
    const alpha = strength / Math.max(1, wary.length / 3) ** 0.5;
    this.#shape([0, 0, 0], { fill: INK.npc, alpha: strength * 0.11 }, trace);
    this.#shape([0, 0, 0], { stroke: INK.npc, alpha }, trace);
    for (const npc of wary.filter(({ target }) => target !== null || strength === 1)) {
      const style = { stroke: INK.npc, dash: [1.5, 6], alpha };
      this.#circle(npc.at, kinds[npc.kind].tracking_range * scale, style);
    }
  }

  #aim(npc) {
    const target = this.#bodies.get(npc.target)?.at;
    if (target)
      this.#line(npc.at, target, { stroke: INK.npc, width: 1.4, dash: [5, 5], alpha: 0.7 });
  }

  #item(at) {
    const style = { fill: INK.item, stroke: INK.void };
    this.#polygon(at, this.#size * 0.6, style, [
      [1, 0],
      [0, 1],
      [-1, 0],
      [0, -1],
    ]);
  }

  #shot(at) {
    this.#circle(at, 8, { fill: this.#glow(INK.warn, "b0", 8) });
    this.#circle(at, 1.8, { fill: "#fff6dc" });
  }

  /** A beam from whoever holds it, and an arc that closes as it completes. */
  #channel(channel) {
    const from = this.#bodies.get(channel.by)?.at;
    const to = channel.cell ? middle(channel.cell) : this.#bodies.get(channel.target)?.at;
    if (!from || !to) return;
    const stroke = { finish: INK.warn, pin: INK.bad, dig: INK.dim, drag: INK.text }[channel.kind] ?? INK.good;
    const radius = channel.kind === "dig" ? this.#size * 0.8 : this.#size * 2.2 + 8;
    this.#line(from, to, { stroke, width: 9, alpha: 0.2 });
    this.#line(from, to, { stroke, width: 3 });
    this.#circle(to, radius, { stroke, width: 3.5, alpha: 0.2 });
    this.#circle(to, radius, { stroke, width: 3.5 }, progress(channel, this.#scene.tick));
  }

  /** A stone or a fallen body, in a ring that empties as its owner bleeds out. */
  #down({ at, stone, bleed_out: timer }) {
    const [size, ring] = [this.#size, this.#size * 2.2 + 1];
    this.#circle(at, ring * 3, { fill: this.#glow(INK.bad, "70", ring * 3) });
    this.#circle(at, ring, { fill: `${INK.void}90`, stroke: `${INK.bad}40`, width: 4 });
    this.#circle(at, ring, { stroke: INK.bad, width: 4 }, timer ? timer.left / timer.total : 1);
    const spot = stone ? middle(stone) : at;
    if (stone) {
      const slab = [-0.9 * size, -1.2 * size, 1.8 * size, 2.3 * size, [size, size, 1, 1]];
      this.#shape(spot, { fill: INK.text, stroke: INK.void }, (pen) => pen.roundRect(...slab));
    } else {
      this.#circle(spot, size, { fill: INK.bad });
    }
    this.#shape(spot, { stroke: stone ? INK.void : "#fff", width: size * 0.3 }, (pen) => {
      pen.moveTo(-size * 0.55, 0);
      pen.lineTo(size * 0.55, 0);
      pen.moveTo(0, -size * 0.55);
      pen.lineTo(0, size * 0.55);
    });
    this.#claim(at, ring + 8);
  }

  #npc({ at, facing, health, kind: name }) {
    const kind = this.#scene.kinds[name];
    const size = this.#size * clamp(0.75 + kind.health / 400, 1, 1.9);
    const style = {
      fill: kind.hostile ? INK.npc : INK.dim,
      stroke: kind.finisher ? "#fff" : INK.void,
    };
    const dart = [
      [1.25, 0],
      [-0.9, 0.95],
      [-0.45, 0],
      [-0.9, -0.95],
    ];
    this.#polygon(at, size, { ...style, width: 1.5, facing }, dart);
    if (health < kind.health) {
      const bar = (share) => (pen) => pen.rect(-size * 1.2, size * 1.2 + 3, size * 2.4 * share, 3);
      this.#shape(at, { fill: INK.void, stroke: INK.void }, bar(1));
      this.#shape(at, { fill: INK.npc }, bar(health / kind.health));
    }
    this.#claim(at, size);
  }

  #player({ at, facing, health, invulnerable, online }, ink) {
    const [size, alpha] = [this.#size, online ? 1 : 0.5];
    const share = clamp(health / this.#scene.full_health, 0, 1);
    const nose = [
      [2.15, 0],
      [1.55, 0.45],
      [1.55, -0.45],
    ];
    this.#circle(at, size + 4, { fill: `${INK.void}c0`, stroke: invulnerable && "#fff", width: 2 });
    this.#circle(at, size + 2, { stroke: INK[healthTone(share)], width: 2 }, share);
    this.#circle(at, size - 1, { fill: ink, alpha });
    this.#polygon(at, size, { fill: ink, alpha, facing }, nose);
    this.#claim(at, size + 3);
  }

  #claim(at, radius) {
    const [x, y] = this.#camera.project(at);
    this.#taken.push([x - radius, y - radius, x + radius, y + radius]);
  }

  /** The downed are named first, so that they get the best places. */
  #names(players, npcs, picked, ink) {
    const downed = players.filter((player) => player.state === "downed");
    for (const { at, name, bleed_out: timer } of downed.slice(0, MOST_NAMES)) {
      const text = `${name} · ${timer ? seconds(timer.left) : "down"}`;
      this.#label(at, this.#size * 2.2 + 13, text, INK.void, true);
    }
    const named = (body) => body.id === picked || players.length <= MOST_NAMES;
    for (const player of players.filter((one) => one.state !== "downed" && named(one))) {
      this.#label(player.at, this.#size + 8, player.name, ink(player));
    }
    for (const { at, label } of this.#scene.round.markers.slice(0, MOST_NAMES)) {
      this.#label(middle(at), this.#size + 8, label, INK.item);
    }
    const notable = (npc) => npc.id === picked || npc.tag || this.#scene.kinds[npc.kind].finisher;
    for (const npc of npcs.filter(notable).slice(0, MOST_NAMES)) {
      const text =
        npc.id === picked ? `${npcLabel(npc)} · ${Math.ceil(npc.health)}` : (npc.tag ?? npc.kind);
      this.#label(npc.at, this.#size * 1.9 + 5, text, INK.npc);
    }
  }

  /** Puts a label on whichever side of a body has the least in the way, unless all are crowded. */
  #label(at, gap, text, ink, urgent = false) {
    const pen = this.#pen;
    pen.font = `600 12px ${PAGE_STYLE.fontFamily}`;
    const [[x, y], halfWidth, halfHeight] = [
      this.#camera.project(at),
      pen.measureText(text).width / 2 + 7,
      9.5,
    ];
    const boxes = LABEL_SIDES.map(([right, down]) => {
      const [midX, midY] = [x + right * (gap + halfWidth), y + down * (gap + halfHeight)];
      return [midX - halfWidth, midY - halfHeight, midX + halfWidth, midY + halfHeight];
    });
    const shared = (a, b, n) => Math.max(0, Math.min(a[n + 2], b[n + 2]) - Math.max(a[n], b[n]));
    const covered = boxes.map((box) =>
      this.#taken.reduce((sum, other) => sum + shared(box, other, 0) * shared(box, other, 1), 0),
    );
    const least = Math.min(...covered);
    if (least > halfWidth * halfHeight && !urgent) return;
    const box = boxes[covered.indexOf(least)];
    this.#taken.push(box);
    const plate = [box[0] - x, box[1] - y, 2 * halfWidth, 2 * halfHeight, 5];
    this.#shape(at, { fill: urgent ? INK.bad : `${INK.void}d0` }, () => pen.roundRect(...plate));
    Object.assign(pen, { fillStyle: ink, textAlign: "center", textBaseline: "middle" });
    pen.fillText(text, box[0] + halfWidth, box[1] + halfHeight + 0.5);
  }
}

const middle = (cell) => [cell.x + 0.5, cell.y, cell.z + 0.5];
const healthTone = (share) => (share > 0.5 ? "good" : "warn");
