// Who is still in a round that teams fight out.

/** @import { Card } from "../wire/types.js" */

/**
 * Downed and duelling players count as survivors, since they may yet return.
 * @param {Iterable<Card>} cards
 */
export function survivors(cards) {
  const left = [...cards].filter((card) => card.state !== "dead" || card.duel !== null);
  return { players: left.length, teams: new Set(left.map((card) => card.team)).size };
}
