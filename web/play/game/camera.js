// Where the world is seen from: the player's eyes, behind whoever they watch, or a free camera.

import { firstBlock } from "./sight.js";
import { along, directionOf, raised, scale } from "./vector.js";

/** @import { Aim, Vec } from "./vector.js" */
/** @import { View } from "./view.js" */

const DOWNED_EYES = 0.6;
const DOWNED_ROLL = 0.09;
/** Going down or getting up takes about this long on the screen. */
const SINK_SECONDS = 0.18;
const CHASE_BLOCKS = 4.5;

export class Camera {
  /** @type {Vec} */
  eye = [0, 0, 0];
  /** @type {Aim} */
  aim = { yaw: 0, pitch: 0 };
  roll = 0;
  /** @type {number | null} The player who is watched, while this one has no body. */
  subject = null;
  /** Whether the eye stays wherever it is put, which a recording allows. */
  isFree = false;
  /** From 0 while standing to 1 while down. */
  #sunk = 0;

  /**
   * @param {View} view
   * @param {Aim} aim
   * @param {number} tickShare
   * @param {number} seconds Since the last frame.
   */
  update(view, aim, tickShare, seconds) {
    const { eyes } = view.briefing.body;
    const feet = view.prediction.body ? view.prediction.drawnAt(tickShare) : view.position;
    this.aim = aim;
    this.#sunk += (Number(view.isDown) - this.#sunk) * (1 - Math.exp(-seconds / SINK_SECONDS));
    this.roll = this.#sunk * DOWNED_ROLL;
    if (view.hasBody) {
      this.subject = null;
      this.eye = raised(feet, eyes + (DOWNED_EYES - eyes) * this.#sunk);
      return;
    }
    this.subject = this.isFree ? null : view.following;
    if (this.isFree) return;
    const track = view.tracks.get(this.subject ?? -1);
    const pivot = raised(track?.poseAt(view.clock.moment).pos ?? feet, eyes + 0.7);
    const back = scale(directionOf(aim), -1);
    const room = firstBlock(view.terrain, pivot, back, CHASE_BLOCKS)?.far ?? CHASE_BLOCKS;
    this.eye = along(pivot, back, Math.max(room - 0.3, 0));
  }
}

/**
 * The players who can be followed. The server keeps a player to their own team while that still
 * plays, so one whom it has shown another team may follow anyone, as a spectator may.
 * @param {View} view
 */
export function watchable(view) {
  const isKeptToTeam = view.me && view.cards.get(view.following ?? -1)?.team === view.me.team;
  const cards = view.following === null || isKeptToTeam ? view.squad : [...view.cards.values()];
  return cards.filter((card) => card.state !== "dead" && card.online).map(({ id }) => id);
}
