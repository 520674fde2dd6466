// The list of events.

/** @param {EventRecord} record */
const textOf = (record) =>
  sentence(record)
    .map(({ text }) => text)
    .join("");

/**
 * Drops each `left` that a `disconnected` explains, since that player did not choose to leave.
 * @param {EventRecord[]} records
 * @returns {EventRecord[]}
 */
function withoutExplainedLeaves(records) {
  const key = ({ tick, player }) => `${tick} ${player}`;
  const explained = new Set(records.filter(({ event }) => event === "disconnected").map(key));
  return records.filter((record) => record.event !== "left" || !explained.has(key(record)));
}

class Feed {
  /** Called with the record of a line that is picked. Without it, lines are only text. */
  onpick = null;
  /** The time, in ticks, that a record's line shows. */
  timeOf = (record) => record.tick;
  /** How many lines are listed. The rest are counted, and a search finds them. */
  mostLines = Infinity;
  #records = [];
  #missing = "";
  /** The records that are listed, newest first. */
  #listed = [];
  #lines = new WeakMap();
  /** In a report: the time that the map shows, and the first line that is not after it. */
  #now = null;
  #present = 0;
  #isPointedAt = watchPointer(byId("feed"));

  constructor() {
    const all = byId("all-events");
    all.onclick = () => {
      all.ariaPressed = !isPressed(all);
      this.#list();
    };
    byId("search").addEventListener("input", () => this.#list());
  }

  /**
   * `missing` is a sentence about the events from before these.
   * @param {EventRecord[]} records
   * @param {string} [missing]
   */
  show(records, missing = "") {
    [this.#records, this.#missing] = [withoutExplainedLeaves(records), missing];
    this.#list();
  }

  /**
   * Dims what has yet to happen at `time`, and scrolls to what happened last.
   * @param {number} time
   */
  showTime(time) {
    this.#now = time;
    const [list, before] = [byId("feed"), this.#present];
    const found = this.#listed.findIndex((record) => this.timeOf(record) <= time);
    this.#present = found < 0 ? this.#listed.length : found;
    if (this.#present === before) return;
    const changed = [before, this.#present].sort((a, b) => a - b);
    for (const record of this.#listed.slice(...changed)) {
      this.#line(record).classList.toggle("later", this.#present > before);
    }
    // Scrolling would move a line out from under a click, or the keyboard's focus out of sight.
    if (this.#isPointedAt() || list.querySelector(":focus-visible")) return;
    const line = list.children[this.#present] ?? list.lastChild;
    list.scrollTop = line.offsetTop - list.clientHeight / 3;
  }

  /** Lists the newest of the records that are wanted. Lines that stay are not touched. */
  #list() {
    const all = isPressed(byId("all-events"));
    const wanted = this.#records.filter(
      (record) => (all || isNotable(record)) && (!searched() || isFound(textOf(record))),
    );
    this.#listed = wanted.slice(-this.mostLines).reverse();
    const lines = this.#listed.map((record) => this.#line(record));
    arrange(byId("feed"), lines);

    const unlisted = wanted.length - lines.length;
    const notes = [
      lines.length === 0 && (searched() ? "No event matches." : "No events yet."),
      unlisted > 0 && `${lines.length} listed, and ${unlisted} earlier that a search can find.`,
      this.#missing,
    ];
    showText(byId("feed-more"), notes.filter(Boolean).join(" "));
    if (this.#now !== null) {
      lines.forEach((line) => line.classList.remove("later"));
      this.#present = 0;
      this.showTime(this.#now);
    }
  }

  /**
   * @param {EventRecord} record
   * @returns {HTMLElement}
   */
  #line(record) {
    if (!this.#lines.has(record)) {
      const pieces = sentence(record).map(({ text, nameField }) =>
        nameField ? element("b", nameField, text) : text,
      );
      const body = element(
        this.onpick ? "button" : "div",
        "",
        element("time", "", clock(this.timeOf(record))),
        element("i", ""),
        element("span", "", ...pieces),
      );
      if (this.onpick) {
        // A scenario's author needs the event as `expect` spells it.
        body.title = JSON.stringify(record);
        body.onclick = () => this.onpick(record);
      }
      this.#lines.set(record, element("li", toneOf(record), body));
    }
    return this.#lines.get(record);
  }
}

const feed = new Feed();
