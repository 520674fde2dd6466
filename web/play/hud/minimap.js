// A small map of the ring and its next circle. The player is in the middle, and ahead is up.

import { circleAt, exposedPlace } from "../game/ring.js";
import { h } from "./dom.js";

/** @import { Vec } from "../game/vector.js" */
/** @import { Circle } from "../wire/types.js" */
/** @import { Hud } from "./hud.js" */

/** The map's radius, in its own units. */
const RADIUS = 50;
/** It is scaled to take in the next circle and this much more, but never fewer blocks than this. */
const MARGIN = 1.15;
const LEAST_BLOCKS = 24;

/** @param {Hud} hud */
export function minimap({ view, camera }) {
  const { ring } = view;
  const middle = exposedPlace(view) ?? view.placeOf(camera.subject ?? -1);
  if (!ring || !middle) return null;
  const reach = Math.hypot(ring.to.x - middle[0], ring.to.z - middle[2]) + ring.to.radius;
  const scale = RADIUS / Math.max(reach * MARGIN, LEAST_BLOCKS);
  const [cos, sin] = [Math.cos(camera.aim.yaw), Math.sin(camera.aim.yaw)];

  /** @type {(kind: string, circle: Circle, extra: number) => ReturnType<typeof h>} */
  const draw = (kind, { x, z, radius }, extra) => {
    const [east, south] = [(x - middle[0]) * scale, (z - middle[2]) * scale];
    const [right, ahead] = [south * cos - east * sin, east * cos + south * sin];
    const [cx, cy, r] = [right, -ahead, radius * scale + extra].map((value) => value.toFixed(1));
    return h("circle", { class: kind, cx, cy, r });
  };
  /** @type {(at: Vec | null) => ReturnType<typeof h> | null} */
  const dot = (at) => at && draw("friend", { x: at[0], z: at[2], radius: 0 }, 2.5);
  const teammates = view.squad.filter((card) => card !== view.me && card.state !== "dead");
  return h(
    "svg.minimap",
    { viewBox: [-RADIUS, -RADIUS, 2 * RADIUS, 2 * RADIUS].join(" "), "aria-hidden": "true" },
    draw("safe", circleAt(ring, view.clock.moment), 0),
    draw("next", ring.to, 0.5),
    teammates.map((card) => dot(view.placeOf(card.id))),
    h("path", { d: "M0-5 4 4 0 2-4 4z" }),
  );
}
