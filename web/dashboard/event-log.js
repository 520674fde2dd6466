// The events that a live page has been sent, across restarts of the server and resets of the game.

// This many notable events are kept for searches, and as many of the newest of any kind.
const MOST_RECORDS = 2000;

/**
 * Where the server's events of a game begin. Times are since the Unix epoch.
 * @typedef {{ game: number, was_reset: boolean, at_ms: number, server_started_ms: number }} Beginning
 */

/** @param {number} ms */
const timeOfDay = (ms) =>
  new Date(ms).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium" });

/**
 * @param {EventRecord[]} records
 * @returns {EventRecord[]}
 */
function newestOf(records) {
  const notable = records.filter(isNotable).slice(-MOST_RECORDS);
  const kept = new Set([...notable, ...records.slice(-MOST_RECORDS)]);
  return records.filter((record) => kept.has(record));
}

class EventLog {
  /** @type {Beginning | null} */
  #beginning = null;
  /** The events of earlier games, which the server no longer has, and a line after each game. */
  #earlier = [];
  /** The events of the game that is being played. */
  #current = [];
  /** Says why there are no events from before the first. */
  #missing = "";

  clear() {
    [this.#beginning, this.#earlier, this.#current, this.#missing] = [null, [], [], ""];
    this.add([]);
  }

  /**
   * Starts on a new stream, which sends its game's events from the first that the server has.
   * @param {Beginning} beginning
   * @param {number} tick The game's time, for a line that says that the game is a new one.
   * @param {boolean} isOnlyGame Whether the server runs one game, and so has no matches that sleep.
   */
  begin(beginning, tick, isOnlyGame) {
    const before = this.#beginning;
    if (!before) {
      const opened = isOnlyGame ? "the server started" : "the match opened or woke";
      const why = beginning.was_reset ? "the game was reset" : opened;
      this.#missing = `Events begin on ${timeOfDay(beginning.at_ms)}, when ${why}.`;
    } else if (before.server_started_ms !== beginning.server_started_ms) {
      this.#endGame("server_restarted", tick, beginning.server_started_ms);
    } else if (before.game !== beginning.game) {
      this.#endGame(beginning.was_reset ? "game_reset" : "match_opened", tick, beginning.at_ms);
    }
    [this.#beginning, this.#current] = [beginning, []];
    this.add([]);
  }

  /** @param {EventRecord[]} records */
  add(records) {
    const all = [...this.#current, ...records];
    this.#current = newestOf(all);
    if (this.#current.length < all.length) this.#missing = "The oldest events are no longer kept.";
    feed.show([...this.#earlier, ...this.#current], this.#missing);
  }

  /**
   * @param {string} event
   * @param {number} tick
   * @param {number} ms
   */
  #endGame(event, tick, ms) {
    const line = { tick, event, time: timeOfDay(ms) };
    this.#earlier = newestOf([...this.#earlier, ...this.#current, line]);
  }
}

const eventLog = new EventLog();
