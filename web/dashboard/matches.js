// The list of matches, which a server of many shows until one of them is opened.

/**
 * A match, as `server/src/router/news.rs` describes one.
 * @typedef {object} ListedMatch
 * @property {string} id
 * @property {string} world
 * @property {boolean} private
 * @property {number} players
 * @property {number | null} free_places
 * @property {string} status
 * @property {number} tick
 */

/**
 * @typedef {object} Listing
 * @property {number} limit
 * @property {boolean} draining
 * @property {ListedMatch[]} matches
 * @property {ListedMatch[]} sleeping
 */

const MOST_MATCH_ROWS = 200;

/** @param {ListedMatch} match */
const statusOf = (match) => phrase("status", match.status);
/** @param {ListedMatch} match */
const entryOf = (match) => (match.private ? "private" : "public");

class MatchList {
  /** @type {Listing | null} */
  #listing = null;
  /** @type {Map<string, HTMLElement>} The rows that are shown, by code. */
  #rows = new Map();
  #usualHint = byId("command").placeholder;

  constructor() {
    byId("match-filter").oninput = () => this.#listing && this.show(this.#listing);
  }

  /** Whether the page shows this list in place of a game. */
  get isOpen() {
    return !byId("matches").hidden;
  }

  open() {
    byId("matches").hidden = false;
    byId("command").placeholder = "Admin command: match create WORLD, match close ID, list, help";
    document.title = "Matches · Secondwind";
    setText(byId("world"), "Matches");
  }

  close() {
    byId("matches").hidden = true;
    byId("command").placeholder = this.#usualHint;
  }

  /** @param {Listing} listing */
  show(listing) {
    this.#listing = listing;
    const { matches, sleeping, limit, draining } = listing;
    const terms = byId("match-filter").value.toLowerCase().split(/\s+/);
    const wanted = matches.filter((match) => {
      const text = [match.id, match.world, statusOf(match), entryOf(match)].join(" ");
      return terms.every((term) => text.toLowerCase().includes(term));
    });
    const listed = wanted.slice(0, MOST_MATCH_ROWS);
    this.#rows = new Map(listed.map((match) => [match.id, this.#row(match)]));
    arrange(byId("match-rows"), [...this.#rows.values()]);

    const players = matches.reduce((sum, match) => sum + match.players, 0);
    const totals = [`${matches.length} of ${limit} matches`, `${players} online`];
    if (sleeping.length > 0) totals.push(`${sleeping.length} asleep`);
    if (draining) totals.push("draining");
    setText(byId("match-totals"), totals.join(" · "));
    const unlisted = wanted.length - listed.length;
    const none = matches.length === 0 ? "No match is running." : "The filter finds no match.";
    const more = unlisted > 0 && `And ${unlisted} more that the filter can find.`;
    showText(byId("match-more"), wanted.length === 0 ? none : more);
  }

  /**
   * @param {ListedMatch} match
   * @returns {HTMLElement}
   */
  #row(match) {
    const { id, world, players, free_places: free, status, tick } = match;
    const cells = [world, statusOf(match), players, free ?? "any", clock(tick), entryOf(match)];
    let row = this.#rows.get(id);
    if (!row) {
      const link = element("a", "", id);
      link.href = `#match=${encodeURIComponent(id)}`;
      row = element("tr", "", element("td", "", link), ...cells.map(() => element("td", "")));
    }
    cells.forEach((text, n) => setText(row.cells[n + 1], String(text)));
    row.cells[2].className = STATUS_TONES[status] ?? "warn";
    return row;
  }
}

const matchList = new MatchList();
