// Reading scenes, and the little that every other script shares.

/**
 * A player, as `server/game/src/view/scene.rs` describes one.
 * @typedef {object} Player
 * @property {number} id
 * @property {string} name
 * @property {string} team
 * @property {boolean} online
 * @property {boolean} watching
 * @property {"alive" | "downed" | "dead"} state
 * @property {number[] | null} at
 * @property {number} health
 * @property {boolean} invulnerable
 * @property {string[]} [effects]
 * @property {{ left: number, total: number, paused: boolean }} [bleed_out]
 * @property {number} [respawns]
 * @property {number} [blood]
 */

/**
 * The game after one tick. That same file has the rest of its fields.
 * @typedef {{ tick: number, players: Player[], [field: string]: any }} Scene
 */

const TICKS_PER_SECOND = 20;
// A body that moves further than this in a tick was teleported, and is not shown on its way.
const LONGEST_STRIDE = 1.5;
// A finger's click comes after it has left the screen, but within this many milliseconds.
const TAP_LAG = 400;

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const mix = (from, to, share) => from + (to - from) * share;
const words = (name) => String(name).replaceAll("_", " ");
const seconds = (ticks) => `${Math.max(0, Math.ceil(ticks / TICKS_PER_SECOND))} s`;
const isPressed = (button) => button.ariaPressed === "true";
const searched = () => byId("search").value.trim().toLowerCase();
const npcLabel = (npc) => npc.tag ?? `${npc.kind}#${npc.id}`;

/**
 * Whether a text holds what is searched for: either just as it was typed, or with each of its words
 * at the start of some word, so that "bo down" finds "bo was downed".
 * @param {string} text
 * @returns {boolean}
 */
function isFound(text) {
  const lower = text.toLowerCase();
  const spaced = ` ${lower.replaceAll("(", " ")}`;
  const startsAWord = (word) => spaced.includes(` ${word}`);
  return lower.includes(searched()) || searched().split(/\s+/).every(startsAWord);
}

/** A new element. Strings among `children` become text, never markup. */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** Writes only a change, so that a selection or a screen reader is not disturbed. */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Shows `text`, or hides the node if there is none. */
function showText(node, text) {
  node.hidden = !text;
  setText(node, text || "");
}

/**
 * Makes `nodes` the children of `parent`. A node that is already in place keeps its focus.
 * @param {Element} parent
 * @param {Element[]} nodes
 */
function arrange(parent, nodes) {
  const kept = new Set(nodes);
  [...parent.children].filter((node) => !kept.has(node)).forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * Gives a function that says whether a click on `node` may be on its way.
 * @param {Element} node
 * @returns {() => boolean}
 */
function watchPointer(node) {
  let leftAt = -Infinity;
  node.addEventListener("pointerenter", () => (leftAt = Infinity));
  node.addEventListener("pointerleave", () => (leftAt = performance.now()));
  return () => performance.now() < leftAt + TAP_LAG;
}

/** A tick as `m:ss` or `h:mm:ss`. */
function clock(tick) {
  const all = Math.floor(tick / TICKS_PER_SECOND);
  const two = (number) => String(number % 60).padStart(2, "0");
  const minutes = Math.floor(all / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(all)}`;
}

/** The time until something, as `m:ss`. It is rounded up, so 0:00 means that none is left. */
function timeLeft(ticks) {
  return clock(Math.max(0, Math.ceil(ticks / TICKS_PER_SECOND)) * TICKS_PER_SECOND);
}

/**
 * Where the ring is on a tick.
 * @returns {{ x: number, z: number, radius: number }}
 */
function ringAt({ from, to, closes, closed }, tick) {
  const share = tick >= closed ? 1 : clamp((tick - closes) / Math.max(closed - closes, 1), 0, 1);
  const [x, z, radius] = ["x", "z", "radius"].map((field) => mix(from[field], to[field], share));
  return { x, z, radius };
}

/** How far a timed action has come, from 0 to 1. A drag has no end, and stays at 0. */
function progress(channel, tick) {
  return channel.ends === null ? 0 : clamp(1 - (channel.ends - tick) / channel.total, 0, 1);
}

/** The scene `from`, with its bodies moved `share` of the way to where they are in `to`. */
function between(from, to, share) {
  const ticks = to.tick - from.tick;
  if (ticks <= 0) return share > 0 ? to : from;
  const move = (bodies, later) => {
    const goals = new Map(later.map((body) => [body.id, body]));
    return bodies.map((body) => {
      const goal = goals.get(body.id);
      if (!body.at || !goal?.at) return body;
      const stride = Math.hypot(goal.at[0] - body.at[0], goal.at[2] - body.at[2]) / ticks;
      if (stride > LONGEST_STRIDE) return body;
      const turn = ((goal.facing - body.facing + 384) % 256) - 128;
      const at = body.at.map((start, axis) => mix(start, goal.at[axis], share));
      return { ...body, at, facing: body.facing + turn * share };
    });
  };
  const [players, npcs] = [move(from.players, to.players), move(from.npcs, to.npcs)];
  return { ...from, tick: from.tick + ticks * share, players, npcs };
}
