// The public matches of a server of many. They come over HTTP, since nobody has logged in yet.

/**
 * @typedef {object} ListedMatch
 * @property {string} id Its code.
 * @property {string} world
 * @property {number} players
 * @property {number | null} free_places Null if there is no limit.
 * @property {string} status Its round's status, or `starting`, `frozen` or `slow`.
 */

/**
 * @typedef {object} Listing
 * @property {number} free How many more matches could be started.
 * @property {boolean} draining Whether the server is waiting for its matches to end.
 * @property {boolean} tickets Whether a login needs a ticket.
 * @property {string[]} worlds Those that a player may start a match of.
 * @property {ListedMatch[]} matches The oldest comes first.
 */

const PATIENCE_MS = 10_000;

/**
 * Gives null if the server runs one game, and undefined if it did not answer.
 * @returns {Promise<Listing | null | undefined>}
 */
export async function fetchListing() {
  try {
    const response = await fetch("matches", { signal: AbortSignal.timeout(PATIENCE_MS) });
    return response.ok ? await response.json() : undefined;
  } catch {
    return undefined;
  }
}
