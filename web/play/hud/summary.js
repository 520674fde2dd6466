// How a round ended, and what each of the squad did in it.

import { hasLobby } from "../game/briefing.js";
import { h } from "./dom.js";
import { END_REASONS, capital } from "./words.js";

/** @import { Hud } from "./hud.js" */

const COLUMNS = /** @type {const} */ (["kills", "revives", "downs", "deaths"]);
const MOST_ROWS = 10;

/** @param {Hud} hud */
export function summaryPanel({ view, tally }) {
  const { round } = view;
  if (round?.status !== "won" && round?.status !== "failed") return null;
  const { ending } = tally;
  const winner = ending?.team ?? null;
  const isOurs = round.status === "won" && (winner === null || winner === view.me?.team);
  const isOnCount = ending?.reason === "time_limit" && view.rules.round.last_team;
  const unwon = isOnCount ? "Nobody wins" : "Defeat";
  const title = isOurs ? "Victory" : round.status === "won" ? `Team ${winner} wins` : unwon;
  const next = hasLobby(view.rules) ? "Back to the lobby" : "Next round";
  // The player comes first, so that a large squad never pushes them off their own summary.
  const squad = view.squad.sort((a, b) => Number(b === view.me) - Number(a === view.me));
  const rows = squad.slice(0, MOST_ROWS).map((card) => {
    const counts = tally.of(card.name);
    return h(
      "tr",
      {},
      h("th", {}, view.label(card.id)),
      COLUMNS.map((column) => h("td", {}, counts[column])),
    );
  });
  const leftBehind = ending?.left_behind.map((name) => view.label(name)).join(", ");
  return h(
    "section.summary",
    { class: isOurs ? "good" : "bad" },
    h("h2", {}, title),
    h("p", {}, ending ? END_REASONS[ending.reason] : capital(round.why)),
    isOnCount && h("p", {}, winner ? `Team ${winner} had the most standing` : "No team was ahead"),
    isOurs && leftBehind && h("p", {}, `Left behind: ${leftBehind}`),
    h(
      "table",
      {},
      h(
        "tr",
        {},
        h("td"),
        COLUMNS.map((column) => h("th", {}, column)),
      ),
      rows,
    ),
    squad.length > MOST_ROWS && h("p", {}, `and ${squad.length - MOST_ROWS} more`),
    !tally.isWhole && h("small", {}, "Counted since you joined"),
    round.ends !== null &&
      h("p.next", {}, `${next} in ${Math.ceil(view.secondsUntil(round.ends))} s`),
  );
}
