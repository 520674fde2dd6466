// A small map of the ring and its next circle. That circle is in the middle, and ahead is up.

import { circleAt, exposedPlace } from "../game/ring.js";
import { h } from "./dom.js";

/** @import { Vec } from "../game/vector.js" */
/** @import { Circle } from "../wire/types.js" */
/** @import { Hud } from "./hud.js" */

/** The map's radius and a dot's, in its own units. */
const RADIUS = 50;
const DOT = 2.5;
/**
 * The map shows the player and the next circle with this margin, and never fewer blocks than this.
 */
const MARGIN = 1.3;
const LEAST_BLOCKS = 24;

/** @param {Hud} hud */
export function minimap({ view, camera }) {
  const { ring } = view;
  if (!ring) return null;
  const { to } = ring;
  const here = exposedPlace(view) ?? view.placeOf(camera.subject ?? -1);
  const reach = Math.max(to.radius, here ? Math.hypot(here[0] - to.x, here[2] - to.z) : 0);
  const scale = RADIUS / Math.max(reach * MARGIN, LEAST_BLOCKS);
  const [cos, sin] = [Math.cos(camera.aim.yaw), Math.sin(camera.aim.yaw)];

  /** @type {(x: number, z: number) => string[]} */
  const onMap = (x, z) => {
    const [east, south] = [(x - to.x) * scale, (z - to.z) * scale];
    const [right, ahead] = [south * cos - east * sin, east * cos + south * sin];
    return [right.toFixed(1), (-ahead).toFixed(1)];
  };
  /** @type {(kind: string, circle: Circle) => ReturnType<typeof h>} */
  const draw = (kind, { x, z, radius }) => {
    const [cx, cy] = onMap(x, z);
    return h("circle", { class: kind, cx, cy, r: Math.max(radius * scale, DOT).toFixed(1) });
  };
  /** @type {(at: Vec | null) => ReturnType<typeof h> | null} */
  const dot = (at) => at && draw("friend", { x: at[0], z: at[2], radius: 0 });
  const teammates = view.squad.filter((card) => card !== view.me && card.state !== "dead");
  return h(
    "svg.minimap",
    { viewBox: [-RADIUS, -RADIUS, 2 * RADIUS, 2 * RADIUS].join(" "), "aria-hidden": "true" },
    draw("safe", circleAt(ring, view.clock.moment)),
    draw("next", to),
    teammates.map((card) => dot(view.placeOf(card.id))),
    here && h("path", { d: `M${onMap(here[0], here[2]).join(" ")}m0-5 4 9-4-2-4 2z` }),
  );
}
