// The small parts that the HUD's panels are made of.

import { keyName } from "../controls/keys.js";
import { clamp } from "../game/vector.js";
import { itemModel } from "../render/items.js";
import { h } from "./dom.js";

/** @import { Changeable } from "../controls/keys.js" */
/** @import { Briefing } from "../game/briefing.js" */
/** @import { Child, Described } from "./dom.js" */

/** Each is a filled path in a square of 16. */
const ICONS = {
  cross: "M6 1h4v5h5v4h-5v5H6v-5H1V6h5z",
  heart: "M8 15 1.6 8.4A4.1 4.1 0 0 1 8 3.2a4.1 4.1 0 0 1 6.4 5.2z",
  skull: "M4 1h8l2 2v7l-2 1v4h-2v-2H9v2H7v-2H6v2H4v-4l-2-1V3zm0 4v4h3V5zm5 0v4h3V5z",
  warning: "M8 .5 16 15H0zM7 6v4.5h2V6zm0 5.5v2h2v-2z",
  friend: "M1 4h14l-7 9z",
  goal: "M8 0l8 8-8 8-8-8zm0 3.5L3.5 8 8 12.5 12.5 8zM8 6l2 2-2 2-2-2z",
  pin: "M8 16 3.5 8.5a5.3 5.3 0 1 1 9 0zM6 4v3.5h4V4z",
  pad: "M8 0l5 6H9.5v5h-3V6H3zM1 13h14v3H1z",
  stone: "M5 1h6l2 2v10h2v2H1v-2h2V3zm2 3v2H5v2h2v4h2V8h2V6H9V4z",
  star: "m8 0 2.2 5.5L16 6l-4.5 3.8L13 16l-5-3.4L3 16l1.5-6.2L0 6l5.8-.5z",
  tick: "M0 8.6l2.2-2.2 3.6 3.6 8-8L16 4.2 5.8 14.4z",
  clock: "M8 0a8 8 0 1 0 0 16A8 8 0 0 0 8 0zM7 3v6h5V7H9V3z",
  circle: "M8 0a8 8 0 1 0 0 16A8 8 0 0 0 8 0zm0 2.5a5.5 5.5 0 1 1 0 11 5.5 5.5 0 0 1 0-11z",
  drop: "M8 0l4.6 8a5.3 5.3 0 1 1-9.2 0z",
};

/** @typedef {keyof typeof ICONS} Icon */

/** @type {(name: Icon) => Described} */
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, h("path", { d: ICONS[name] }));

/** A share is rounded so that the page is left alone while it changes too little to see. */
export const rounded = (/** @type {number} */ share) => clamp(share, 0, 1).toFixed(3);

/** @type {(share: number, tone?: string) => Described} */
export const bar = (share, tone) => h(".bar", { class: tone, "--share": rounded(share) });

/** @type {(share: number, ...inside: Child[]) => Described} */
export const ring = (share, ...inside) => h(".ring", { "--share": rounded(share) }, inside);

/** @type {(command: Changeable | "menu") => Described} */
export const key = (command) => h("kbd", {}, command === "menu" ? "Esc" : keyName(command));

/**
 * A command's key, after whether to tap it or hold it for this kind of work.
 * @param {import("../controls/actions.js").Actions} actions
 * @param {Changeable} command
 * @param {import("../wire/types.js").WorkKind} kind
 */
export const keyForWork = (actions, command, kind) => [
  h("small", {}, actions.takesOneTap(kind) ? "Tap" : "Hold"),
  key(command),
];

/** @type {(colour: number) => string} */
export const cssColour = (colour) => `#${(colour & 0xffffff).toString(16).padStart(6, "0")}`;

/**
 * An item's picture is its model, seen from the side.
 * @param {Briefing} briefing
 * @param {string} item
 */
export function itemIcon(briefing, item) {
  const rects = itemModel(briefing, item)
    .toSorted((a, b) => a[5] - b[5])
    .map(([x, y, , width, height, , colour]) => {
      return { x: x - width / 2, y: -y - height / 2, width, height, fill: cssColour(colour) };
    });
  const left = Math.min(...rects.map(({ x }) => x)) - 0.03;
  const top = Math.min(...rects.map(({ y }) => y)) - 0.03;
  const right = Math.max(...rects.map(({ x, width }) => x + width)) + 0.03;
  const bottom = Math.max(...rects.map(({ y, height }) => y + height)) + 0.03;
  const viewBox = [left, top, right - left, bottom - top].join(" ");
  return h(
    "svg.item",
    { viewBox, "aria-hidden": "true" },
    rects.map((rect) => h("rect", rect)),
  );
}
