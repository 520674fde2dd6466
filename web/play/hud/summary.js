// How a round ended: who won, where each team came, and what each of the squad did.

import { hasLobby } from "../game/briefing.js";
import { h } from "./dom.js";
import { END_REASONS, ordinal, spaced } from "./words.js";

/** @import { View } from "../game/view.js" */
/** @import { Placing, RoundResult } from "../wire/types.js" */

const COLUMNS = /** @type {const} */ (["kills", "revives", "downs", "deaths"]);
const MOST_ROWS = 10;
const MOST_PLACINGS = 5;

/** @param {View} view */
export function summaryPanel(view) {
  const { round } = view;
  if (!round?.result) return null;
  const { result } = round;
  const { winner, placings } = result;
  // Someone who had no place in the round has neither won nor lost it.
  const team = view.status?.watching ? undefined : view.me?.team;
  const isOurs = winner === team;
  const hasRivals = placings.length > 1;
  const isOnCount = result.reason === "time_limit" && hasRivals && view.rules.round.last_team;
  const next = hasLobby(view.rules) ? "Back to the lobby" : "Next round";
  return h(
    "section.summary",
    { class: isOurs ? "good" : team === undefined ? "team" : "bad" },
    h("h2", {}, isOurs ? "Victory" : title(result, round.status === "won")),
    h("p", {}, END_REASONS[result.reason]),
    isOnCount &&
      h("p", {}, winner ? `Team ${spaced(winner)} had the most standing` : "No team was ahead"),
    hasRivals
      ? placingList(view, placings, team)
      : placings[0]?.team === winner && h("p.winners", {}, `Won by ${names(view, placings[0])}`),
    !hasRivals &&
      result.left_behind.length > 0 &&
      h("p", {}, `Left behind: ${result.left_behind.map((name) => view.label(name)).join(", ")}`),
    scores(view),
    round.ends !== null &&
      h("p.next", {}, `${next} in ${Math.ceil(view.secondsUntil(round.ends))} s`),
  );
}

/**
 * What anyone but a winner is told.
 * @type {(result: RoundResult, isWon: boolean) => string}
 */
function title({ winner, placings }, isWon) {
  const hasRivals = placings.length > 1;
  if (!hasRivals && placings[0]?.team === winner) return "The squad wins";
  if (winner) return `Team ${spaced(winner)} wins`;
  // A result from an older save does not say who won.
  if (isWon) return "The round is over";
  return hasRivals ? "Nobody wins" : "Defeat";
}

/** @type {(view: View, placing: Placing) => string} */
function names(view, { players, size }) {
  const more = size > players.length ? ` and ${size - players.length} more` : "";
  return players.map((name) => view.label(name)).join(", ") + more;
}

/**
 * The best few teams, and the player's own wherever it came.
 * @param {View} view
 * @param {Placing[]} placings
 * @param {string | undefined} own
 */
function placingList(view, placings, own) {
  const shown = placings.filter(({ team }, at) => at < MOST_PLACINGS || team === own);
  const rows = shown.map((placing) =>
    h(
      "li",
      { "aria-current": placing.team === own ? "true" : undefined },
      h("b", {}, ordinal(placing.place)),
      h("span", {}, spaced(placing.team)),
      h("bdi", {}, names(view, placing)),
    ),
  );
  return h("ol.placings", {}, rows);
}

/**
 * The player comes first, so that a large squad never pushes them off their own summary.
 * @param {View} view
 */
function scores(view) {
  const squad = view.squad.sort((a, b) => Number(b === view.me) - Number(a === view.me));
  const rows = squad.slice(0, MOST_ROWS).map(({ id, score }) =>
    h(
      "tr",
      {},
      h("th", {}, view.label(id)),
      COLUMNS.map((column) => h("td", {}, score?.[column] ?? 0)),
    ),
  );
  const heads = COLUMNS.map((column) => h("th", {}, column));
  return [
    rows.length > 0 && h("table", {}, h("tr", {}, h("td"), heads), rows),
    squad.length > MOST_ROWS && h("p", {}, `and ${squad.length - MOST_ROWS} more`),
  ];
}
