// Marks in the world that show through walls: teammates, the fallen, pings, pads, the goal and safety.

import { wayInto } from "../game/ring.js";
import { bleedOut, dragOn, finisherOn, helpFor, pinOn } from "../game/timers.js";
import { between, distance, floorOf, raised } from "../game/vector.js";
import { h } from "./dom.js";
import { icon, ring } from "./widgets.js";
import { workText } from "./words.js";

/** @import { Vec } from "../game/vector.js" */
/** @import { View } from "../game/view.js" */
/** @import { Lens } from "../render/lens.js" */
/** @import { Card, Pad } from "../wire/types.js" */
/** @import { Child } from "./dom.js" */
/** @import { Hud } from "./hud.js" */

/**
 * @typedef {object} Marker
 * @property {string} kind
 * @property {Vec} at
 * @property {boolean} clings Whether it stays on the screen, with an arrow, while it is out of view.
 * @property {Child[]} parts
 *
 * @typedef {object} Spot Where a marker is on the screen, from -1 to 1 each way.
 * @property {number} x
 * @property {number} y
 * @property {number | null} turn Which way its arrow points, if it is out of view.
 */

/** Out of view, a marker that clings goes round the middle at this share of the way to each edge. */
const ORBIT = { x: 0.55, y: 0.4 };
/** In a crowd, only the nearest teammates are marked, fallen teammates first. */
const MOST_TEAMMATES = 12;
/** A call needs only one pad, so only the nearest are marked. */
const MOST_PADS = 2;
/** About the room that a marker's words take, as shares of the window's height. */
const LABEL = { width: 0.2, height: 0.07 };

/** @param {Hud} hud */
export function markerLayer(hud) {
  const { view, lens } = hud;
  if (view.isInLimbo) return null;
  const mates = teammates(hud);
  // The most urgent come first. They keep their words, and are drawn on top.
  const markers = [
    ...mates.filter(({ kind }) => kind !== "friend"),
    ...pings(hud),
    ...safety(view),
    ...marked(view),
    ...goal(view),
    ...pads(view),
    ...mates.filter(({ kind }) => kind === "friend"),
  ];
  /** @type {Spot[]} */
  const labelled = [];
  const drawn = markers.map((marker) => {
    const spot = spotOf(lens, marker);
    if (!spot) return null;
    const isCrowded = labelled.some((other) => overlap(spot, other));
    if (!isCrowded) labelled.push(spot);
    return draw(marker, spot, isCrowded);
  });
  return h(".markers", {}, drawn.reverse());
}

/** @type {(a: Spot, b: Spot) => boolean} */
const overlap = (a, b) =>
  Math.abs(a.x - b.x) * innerWidth < 2 * LABEL.width * innerHeight &&
  Math.abs(a.y - b.y) < 2 * LABEL.height;

/** @type {(view: View, at: Vec) => string} */
const far = (view, at) => `${Math.round(distance(view.position, at))} m`;

/** @type {(lens: Lens, marker: Marker) => Spot | null} */
function spotOf(lens, { at, clings }) {
  const { right, up, depth } = lens.project(at);
  const isOut = Math.max(Math.abs(right), Math.abs(up)) > (clings ? 0.92 : 1) * depth;
  if (isOut && !clings) return null;
  // What is behind the player is shown towards the bottom, as on a map.
  const turn = Math.atan2(right, depth > 0 ? up : depth);
  const [x, y] = isOut
    ? [ORBIT.x * Math.sin(turn), ORBIT.y * Math.cos(turn)]
    : [right / depth, up / depth];
  return { x, y, turn: isOut ? turn : null };
}

/** @type {(marker: Marker, spot: Spot, isCrowded: boolean) => Child} */
function draw({ kind, parts }, { x, y, turn }, isCrowded) {
  const props = {
    class: isCrowded ? `${kind} crowded` : kind,
    "--x": `${(50 + 50 * x).toFixed(2)}vw`,
    "--y": `${(50 - 50 * y).toFixed(2)}vh`,
  };
  const arrow = turn !== null && h(".arrow", { "--turn": `${turn.toFixed(2)}rad` });
  return h(".marker", props, arrow, parts);
}

/** @type {(hud: Hud) => Marker[]} */
function teammates(hud) {
  const { view, actions } = hud;
  // The prompt stands in for the marker of whoever it is about, which it would otherwise cover.
  // Whoever drags the player is in no direction at all.
  const atHand = view.status?.work?.target ?? dragOn(view.me)?.by ?? actions.prompts.help?.target;
  const placed = view.squad.flatMap((card) => {
    const isMarked = card !== view.me && card.id !== atHand && card.state !== "dead";
    const at = isMarked && view.placeOf(card.id);
    return at ? { card, at, far: distance(at, view.position) } : [];
  });
  /** @type {(card: Card) => number} */
  const stands = (card) => Number(card.state === "alive");
  placed.sort((a, b) => stands(a.card) - stands(b.card) || a.far - b.far);
  return placed.slice(0, MOST_TEAMMATES).map(({ card, at }) => {
    if (card.state === "downed" || pinOn(card)) return fallen(hud, card, at);
    const parts = [
      h("b", {}, view.label(card.id)),
      view.isDown && h("small", {}, far(view, at)),
      icon("friend"),
    ];
    return {
      kind: "friend",
      at: raised(at, 2),
      clings: view.isDown && card === placed.find((it) => stands(it.card))?.card,
      parts,
    };
  });
}

/** @type {(hud: Hud, card: Card, at: Vec) => Marker} */
function fallen({ view, news }, card, at) {
  const timer = bleedOut(view, card);
  const help = helpFor(card);
  const isCalling = news.pings.shown().some(({ by, kind }) => by === card.name && kind === "help");
  const isDoomed = finisherOn(card) !== undefined;
  const note = isDoomed
    ? "Being finished!"
    : help
      ? workText(view, help, "")
      : pinOn(card)
        ? "Pinned!"
        : isCalling && "Help!";
  return {
    kind: help && !isDoomed ? "fallen helped" : "fallen",
    at: raised(at, card.stun?.stone ? 1.7 : 1.25),
    clings: true,
    parts: [
      ring(timer?.share ?? 1, icon(isDoomed ? "skull" : card.stun?.stone ? "stone" : "cross")),
      h("b", {}, view.label(card.id)),
      h("small", {}, far(view, at), timer && ` · ${timer.seconds} s`),
      note && h("small.note", {}, note),
    ],
  };
}

/** @type {(hud: Hud) => Marker[]} */
function pings({ view, news }) {
  return news.pings.shown().flatMap(({ by, kind, target, at, isFromFallen }) => {
    // A downed player's own marker shows their call.
    if (kind === "help" && (isFromFallen || by === view.me?.name)) return [];
    const where = (target !== null && view.placeOf(target)) || at;
    const text = { place: "", enemy: ": enemy", help: ": help!" }[kind];
    return {
      kind: `ping ${kind}`,
      at: raised(where, kind === "place" ? 0.2 : 2.6),
      clings: true,
      parts: [
        icon(kind === "place" ? "pin" : "warning"),
        h("small", {}, `${view.label(by)}${text} · ${far(view, where)}`),
      ],
    };
  });
}

/** @type {(view: View) => Marker[]} */
function pads(view) {
  const isNeeded = view.squad.some((card) => card.mate?.comeback?.is === "Beacon");
  if (!isNeeded || !view.round) return [];
  /** @type {(pad: Pad) => number} */
  const away = ({ at }) => distance(view.position, floorOf(at));
  const nearest = view.round.pads.toSorted((a, b) => away(a) - away(b)).slice(0, MOST_PADS);
  return nearest.map(({ at, held_by, contested }, rank) => {
    const state = contested ? "Contested pad" : held_by ? `Pad, held by ${held_by}` : "Pad";
    const parts = [icon("pad"), h("small", {}, `${state} · ${far(view, floorOf(at))}`)];
    return { kind: "pad", at: raised(floorOf(at), 1.5), clings: rank === 0 && view.hasBody, parts };
  });
}

/**
 * The places that a script or an operator has marked for the team.
 * @type {(view: View) => Marker[]}
 */
function marked(view) {
  return (view.round?.markers ?? []).map(({ label, at }) => {
    const parts = [
      icon("pin"),
      h("small", {}, h("bdi", {}, label), ` · ${far(view, floorOf(at))}`),
    ];
    return { kind: "goal", at: raised(floorOf(at), 1.5), clings: true, parts };
  });
}

/** @type {(view: View) => Marker[]} */
function goal(view) {
  const at = goalPlace(view);
  if (!at || view.isDown) return [];
  return [
    {
      kind: "goal",
      at: raised(at, 3.2),
      clings: true,
      parts: [icon("goal"), h("small", {}, far(view, at))],
    },
  ];
}

/**
 * The nearest way into the ring's next circle, for a player who is not in it yet.
 * @type {(view: View) => Marker[]}
 */
function safety({ ring: closing, me, position }) {
  const way = closing && me && me.state !== "dead" && wayInto(closing.to, position);
  if (!way) return [];
  const name = closing.to.radius > 0 ? "Safety" : "The ring's centre";
  const parts = [icon("circle"), h("small", {}, `${name} · ${Math.ceil(way.far)} m`)];
  return [{ kind: "safety", at: raised(way.at, 2.4), clings: true, parts }];
}

/** @param {View} view */
export function goalPlace(view) {
  if (!view.round?.objective) return null;
  const { is, value } = view.round.objective.goal;
  if (is === "Defeat") return value && floorOf(value);
  if (is !== "Reach") return null;
  return between(floorOf(value.min), floorOf({ ...value.max, y: value.min.y }), 0.5);
}
