// What the browser remembers: the player's settings, and this tab's login.

/**
 * A browser may refuse to store anything. The page then works until it is closed.
 * @param {"localStorage" | "sessionStorage"} store
 * @param {string} key
 */
export function load(store, key) {
  try {
    return JSON.parse(globalThis[store].getItem(`secondwind.${key}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {"localStorage" | "sessionStorage"} store
 * @param {string} key
 * @param {unknown} value
 */
export function save(store, key, value) {
  try {
    globalThis[store].setItem(`secondwind.${key}`, JSON.stringify(value));
  } catch {
    // The value is still held in memory.
  }
}

const DEFAULTS = {
  name: "",
  volume: 0.7,
  sensitivity: 1,
  tap_revive: false,
  extended_bleed_out: false,
  bots_go_ahead: false,
  /** @type {Record<string, string>} The key that was chosen for each command. */
  keys: {},
};

/** @type {typeof DEFAULTS} */
export const settings = { ...DEFAULTS, ...load("localStorage", "settings") };

/** @param {Partial<typeof DEFAULTS>} changes */
export function changeSettings(changes) {
  save("localStorage", "settings", Object.assign(settings, changes));
}

/** The server passes over at most this many matches. */
const MOST_LEFT = 8;

/** @type {string | null} */
let ticket = load("sessionStorage", "ticket");

/** What this tab needs to come back after a reload. */
export const tab = {
  get ticket() {
    return ticket;
  },
  set ticket(newer) {
    ticket = newer;
    save("sessionStorage", "ticket", ticket);
  },
  /** @returns {string[]} The codes of the matches that it has lately left, the latest first. */
  get leftMatches() {
    return load("sessionStorage", "left") ?? [];
  },
  set leftMatches(codes) {
    save("sessionStorage", "left", codes.slice(0, MOST_LEFT));
  },
  /** @returns {string | null} The name that it was playing under at this address. */
  get playingAs() {
    return load("sessionStorage", `playing${location.search}`);
  },
  set playingAs(name) {
    save("sessionStorage", `playing${location.search}`, name);
  },
};
