// Counts what each player did in this round, for its summary.

/** @import { Event } from "../wire/types.js" */
/** @typedef {{ kills: number, revives: number, downs: number, deaths: number }} Counts */

export class Tally {
  /** @type {Map<string, Counts>} */
  #counts = new Map();
  /** Whether the page saw the round begin, and so has missed nothing of it. */
  isWhole = false;
  /** @type {Extract<Event, { is: "round_ended" }>["value"] | null} */
  ending = null;

  /** @param {string} name */
  of(name) {
    const counts = this.#counts.get(name) ?? { kills: 0, revives: 0, downs: 0, deaths: 0 };
    this.#counts.set(name, counts);
    return counts;
  }

  /** @param {Event} event */
  count(event) {
    if (event.is === "round_started") {
      this.#counts.clear();
      this.isWhole = true;
      this.ending = null;
    } else if (event.is === "round_ended") {
      this.ending = event.value;
    } else if (event.is === "downed") {
      this.of(event.value.player).downs += 1;
    } else if (event.is === "revived") {
      const { player, by } = event.value;
      if (by && by !== player) this.of(by).revives += 1;
    } else if (event.is === "npc_died") {
      if (event.value.by) this.of(event.value.by).kills += 1;
    } else if (event.is === "died") {
      const { player, by } = event.value;
      this.of(player).deaths += 1;
      if (by && by !== player) this.of(by).kills += 1;
    }
  }
}
