// The join screen's list of open matches.

import { byId, h, patch } from "../hud/dom.js";
import { capital, spaced } from "../hud/words.js";

/** @import { ListedMatch, Listing } from "../wire/listing.js" */

const MOST_ROWS = 30;

/** @type {Record<string, string>} Any other status is shown as the server words it. */
const STATUSES = {
  active: "playing",
  recovering: "playing",
  awaiting_reconnect: "playing",
  grace: "playing",
  won: "round over",
  failed: "round over",
  frozen: "paused",
};

export class MatchList {
  #rows = byId("match-rows", HTMLElement);
  /** @type {ListedMatch[]} */
  #listed = [];

  /**
   * @param {Listing} listing
   * @param {string} world The matches of this world come before the others.
   * @param {string} verb What the buttons say.
   */
  show({ matches }, world, verb) {
    /** @type {(match: ListedMatch) => number} */
    const rank = (match) => 2 * Number(match.free_places === 0) + Number(match.world !== world);
    const open = new Map(matches.map((match) => [match.id, match]));
    // A row must not become another match's while someone is about to press its button.
    const isInUse = this.#rows.matches(":hover, :has(:focus-visible)");
    const held = isInUse ? this.#listed.map((match) => open.get(match.id) ?? match) : [];
    const others = matches.filter((match) => !held.includes(match));
    this.#listed = [...held, ...others.sort((a, b) => rank(a) - rank(b))].slice(0, MOST_ROWS);
    patch(
      this.#rows,
      this.#listed.map((match) => row(match, open.has(match.id), verb)),
    );

    const unlisted = matches.length - this.#listed.filter(({ id }) => open.has(id)).length;
    const more = unlisted > 0 && `And ${unlisted} more.`;
    patch(byId("match-more", HTMLElement), [matches.length === 0 ? "None is open yet." : more]);
  }
}

/**
 * @param {ListedMatch} match
 * @param {boolean} isOpen
 * @param {string} verb
 */
function row({ id, world, players, free_places, status }, isOpen, verb) {
  const disabled = isOpen ? undefined : "";
  const button = { name: "match", value: id, "aria-label": `${verb} ${id}`, disabled };
  return h(
    "tr",
    {},
    h("td", {}, capital(spaced(world)), " ", h("small", {}, id)),
    h("td", {}, players),
    h("td", {}, free_places === 0 ? "none" : (free_places ?? "any")),
    h("td", {}, isOpen ? (STATUSES[status] ?? spaced(status)) : "closed"),
    h("td", {}, h("button", button, verb)),
  );
}
