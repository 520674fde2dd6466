// What the browser remembers: the player's settings, their accounts, and this tab's login.

import { limits } from "./wire/schema.js";

/**
 * A browser may refuse to store anything. The page then works until it is closed.
 * @param {"localStorage" | "sessionStorage"} store
 * @param {string} key
 */
function load(store, key) {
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
function save(store, key, value) {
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
};

/** @type {typeof DEFAULTS} */
export const settings = { ...DEFAULTS, ...load("localStorage", "settings") };

/** @param {Partial<typeof DEFAULTS>} changes */
export function changeSettings(changes) {
  save("localStorage", "settings", Object.assign(settings, changes));
}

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
  /** @returns {string | null} The name that it was playing under at this address. */
  get playingAs() {
    return load("sessionStorage", `playing${location.search}`);
  },
  set playingAs(name) {
    save("sessionStorage", `playing${location.search}`, name);
  },
};

/** @typedef {{ name: string, secret: number[] }} Account */

/** @type {Map<string, Account>} */
const accounts = new Map();

/**
 * The account that goes with what the player typed. It is made on first use.
 * @param {string} typed
 * @returns {Account}
 */
export function accountFor(typed) {
  const key = `account.${typed}`;
  const account = accounts.get(key) ??
    load("localStorage", key) ?? { name: accountName(typed), secret: randomBytes(32) };
  accounts.set(key, account);
  save("localStorage", key, account);
  return account;
}

/**
 * For the holder of a ticket, or a spectator who has never played here.
 * @returns {Account}
 */
export const noAccount = () => ({ name: "", secret: randomBytes(32) });

/**
 * An account's name must be plain ASCII. Anything else becomes a display name, over an account
 * with a name made up from it.
 * @param {string} typed
 */
function accountName(typed) {
  const isPlain = /^\w[\w-]*$/.test(typed) && typed !== "none";
  if (isPlain && typed.length <= limits.NAME_CHARS) return typed;
  const letters = typed.normalize("NFKD").replace(/\W/g, "").slice(0, 12);
  const digits = randomBytes(3).map((byte) => byte.toString(16).padStart(2, "0"));
  return `${letters || "player"}-${digits.join("")}`;
}

/** @type {(count: number) => number[]} */
const randomBytes = (count) => [...crypto.getRandomValues(new Uint8Array(count))];
