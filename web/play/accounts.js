// The accounts that this browser plays under, and the link that takes one to another browser.

import { clearFragment, fragment } from "./address.js";
import { load, save } from "./storage.js";
import { limits } from "./wire/schema.js";

/** @typedef {{ name: string, secret: number[] }} Account */

/** @type {Map<string, Account>} */
const accounts = new Map();

/** @type {{ typed: string, account: Account } | null} From a link, and not yet known to work. */
let offered = null;

/** @type {(typed: string) => Account | undefined} Another tab may have stored a newer one. */
const stored = (typed) => load("localStorage", `account.${typed}`) ?? accounts.get(typed);

/** @type {(typed: string, account: Account) => void} */
function store(typed, account) {
  accounts.set(typed, account);
  save("localStorage", `account.${typed}`, account);
}

/**
 * The account that goes with what the player typed. It is made on first use.
 * @param {string} typed
 * @returns {Account}
 */
export function accountFor(typed) {
  if (offered?.typed === typed) return offered.account;
  const account = stored(typed) ?? { name: accountName(typed), secret: randomBytes(32) };
  store(typed, account);
  return account;
}

/**
 * The address at which another browser takes up an account.
 * @param {string} typed
 * @param {Account} account
 */
export function accountLink(typed, { name, secret }) {
  const fields = new URLSearchParams({ name: typed, account: name, secret: hex(secret) });
  return `${location.origin}${location.pathname}#${fields}`;
}

export const hasAccountLink = () => fragment().has("account");

/**
 * Takes an account out of the address. Returns the name to join under, or null if the link is not whole.
 */
export function takeAccountLink() {
  const fields = fragment();
  clearFragment();
  const [typed, name, digits] = ["name", "account", "secret"].map((key) => fields.get(key));
  if (!typed || !name || !digits || !/^[0-9a-f]{64}$/.test(digits)) return null;
  if (isPlain(typed) && name !== typed) return null;
  const secret = (digits.match(/../g) ?? []).map((pair) => parseInt(pair, 16));
  offered = { typed, account: { name, secret } };
  return typed;
}

/**
 * Forgets the account from a link, which the server has refused. Says whether there was one.
 * @param {string} typed
 */
export function dropOffered(typed) {
  if (offered?.typed !== typed) return false;
  offered = null;
  return true;
}

/**
 * Keeps the account from a link, now that the server has let it in. A wrong link thus costs nothing.
 * @param {string} typed
 */
export function keepOffered(typed) {
  if (offered?.typed !== typed) return;
  // Another account that went by this name can still be reached under its own.
  const other = stored(typed);
  if (other && other.name !== offered.account.name) store(other.name, other);
  store(typed, offered.account);
  offered = null;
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
  if (isPlain(typed)) return typed;
  const letters = typed.normalize("NFKD").replace(/\W/g, "").slice(0, 12);
  return `${letters || "player"}-${hex(randomBytes(3))}`;
}

/** @type {(count: number) => number[]} */
const randomBytes = (count) => [...crypto.getRandomValues(new Uint8Array(count))];

/** @type {(typed: string) => boolean} */
const isPlain = (typed) =>
  /^\w[\w-]*$/.test(typed) && typed !== "none" && typed.length <= limits.NAME_CHARS;

/** @type {(bytes: number[]) => string} */
const hex = (bytes) => bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
