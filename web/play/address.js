// What the page's own address says: whether to watch, which match to join, and a ticket.

import { tab } from "./storage.js";

/** @type {(name: string) => string | null} */
const queried = (name) => new URLSearchParams(location.search).get(name);

export const isSpectator = queried("spectate") !== null;

/** The code in `?match=CODE`. */
export const linkedMatch = () => queried("match")?.trim() || null;

/**
 * Puts a match in the address, so that a reload comes back to it, or with null takes it out.
 * @param {string | null} code
 */
export function setLinkedMatch(code) {
  if (code === linkedMatch()) return;
  const address = new URL(location.href);
  if (code === null) address.searchParams.delete("match");
  else address.searchParams.set("match", code);
  history.replaceState(history.state, "", address);
}

/** Gives playing an entry of its own in the tab's history, so that Back leads to the join screen. */
export function addHistoryEntry() {
  if (!history.state?.isGame) history.pushState({ isGame: true }, "");
}

/**
 * The address at which a friend joins a match.
 * @param {string} code
 */
export const linkTo = (code) => new URL(`?match=${encodeURIComponent(code)}`, location.href).href;

/**
 * The address at which anyone watches a match, or with null a server's one game.
 * @param {string | null} code
 */
export const linkToWatch = (code) =>
  code === null ? new URL("?spectate", location.href).href : `${linkTo(code)}&spectate`;

/** No match has a longer code. */
const CODE_CHARS = 64;

/**
 * The code in what a player has typed or pasted, which is a code or a link. Any other link
 * gives none, since it may hold a secret.
 * @param {string} text
 */
export function codeIn(text) {
  const isLink = /[/?#]/.test(text);
  const code = isLink ? new URLSearchParams(text.split(/[?#]/)[1]).get("match") : text;
  return (code ?? "").trim().slice(0, CODE_CHARS);
}

/** What follows the `#`, which is never sent to a server. */
export const fragment = () => new URLSearchParams(location.hash.slice(1));

/** A secret must not stay in the address, where it would show in screenshots and shared links. */
export function clearFragment() {
  history.replaceState(history.state, "", location.pathname + location.search);
}

/** Moves a ticket from the address to the tab's storage. Says whether there was one. */
export function takeTicket() {
  const ticket = fragment().get("ticket");
  if (!ticket) return false;
  tab.ticket = ticket;
  clearFragment();
  return true;
}

/** Whether the tab's ticket chooses the match. Only the server can tell whether it is genuine. */
export function ticketNamesMatch() {
  try {
    const claims = tab.ticket?.split(".")[1].replaceAll("-", "+").replaceAll("_", "/");
    return Boolean(claims && JSON.parse(atob(claims)).match);
  } catch {
    return false;
  }
}
