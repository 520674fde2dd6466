// One entity as the page has seen it, and where it was at any moment in between.

import { TICKS_PER_SECOND } from "../wire/schema.js";
import { MOST_AHEAD, MOST_BEHIND } from "./clock.js";
import {
  aimFromWire,
  along,
  between,
  directionOf,
  scale,
  subtract,
  turnBetween,
} from "./vector.js";

/** @import { Entity } from "../wire/datagram.js" */
/** @import { Aim, Vec } from "./vector.js" */
/** @typedef {Aim & { pos: Vec }} Pose */
/** @typedef {Pose & { moment: number, teleports: number }} Point */

export class Track {
  /** @type {Point[]} Oldest first. */
  #points;
  /** @type {Vec} In blocks per tick, between the last two sightings. */
  velocity = [0, 0, 0];

  /**
   * @param {Entity} entity
   * @param {number} tick
   */
  constructor(entity, tick) {
    /** As of the last snapshot that had it. */
    this.entity = entity;
    this.tick = tick;
    this.#points = [pointOf(entity, tick)];
    if (entity.flight) {
      const speed = entity.flight.speed / TICKS_PER_SECOND;
      this.velocity = scale(directionOf(aimFromWire(entity)), speed);
    }
  }

  /**
   * Adds a sighting, while the page is drawing the moment `shown`.
   * @param {Entity} entity
   * @param {number} tick
   * @param {number} shown
   */
  extend(entity, tick, shown) {
    const last = this.#points[this.#points.length - 1];
    if (tick <= last.moment) {
      // A frozen game shows the same tick again, and an operator may have moved things meanwhile.
      this.#points.pop();
    } else {
      // The entity has been drawn at a guess since its last sighting, and goes on from there with
      // no jump.
      if (last.moment < shown && shown < tick) {
        this.#points.push({ ...last, ...this.poseAt(shown), moment: shown });
      }
      const travelled = last.teleports === entity.teleports;
      const share = travelled ? 1 / (tick - last.moment) : 0;
      this.velocity = scale(subtract(entity.pos, last.pos), share);
    }
    this.#points.push(pointOf(entity, tick));
    while (this.#points[1]?.moment <= tick - MOST_BEHIND) this.#points.shift();
    this.entity = entity;
    this.tick = tick;
  }

  /**
   * @param {number} moment
   * @returns {Pose}
   */
  poseAt(moment) {
    const next = this.#points.findIndex((point) => point.moment > moment);
    if (next === -1) {
      // Past its last sighting it goes on as it was, but not for long.
      const last = this.#points[this.#points.length - 1];
      const ticks = Math.min(moment - last.moment, MOST_AHEAD);
      return { ...last, pos: along(last.pos, this.velocity, ticks) };
    }
    const [before, after] = [this.#points[next - 1], this.#points[next]];
    if (!before) return after;
    if (before.teleports !== after.teleports) return before;
    const share = (moment - before.moment) / (after.moment - before.moment);
    return {
      pos: between(before.pos, after.pos, share),
      yaw: before.yaw + turnBetween(before.yaw, after.yaw) * share,
      pitch: before.pitch + (after.pitch - before.pitch) * share,
    };
  }
}

/** @type {(entity: Entity, moment: number) => Point} */
const pointOf = (entity, moment) => ({
  ...aimFromWire(entity),
  pos: entity.pos,
  teleports: entity.teleports,
  moment,
});
