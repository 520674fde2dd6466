// How a round ended, and what each of the squad did in it.

import { hasLobby } from "../game/briefing.js";
import { h } from "./dom.js";
import { END_REASONS, capital } from "./words.js";

/** @import { Hud } from "./hud.js" */

const COLUMNS = /** @type {const} */ (["kills", "revives", "downs", "deaths"]);
const MOST_ROWS = 10;

/** @param {Hud} hud */
export function summaryPanel({ view, ending }) {
  const { round } = view;
  if (round?.status !== "won" && round?.status !== "failed") return null;
  const winner = ending?.team ?? null;
  // A page that was loaded after the end does not know which of several teams won.
  const isUnknown = !ending && view.rules.round.last_team;
  const isOurs = round.status === "won" && (ending ? winner === view.me?.team : !isUnknown);
  const isOnCount = ending?.reason === "time_limit" && view.rules.round.last_team;
  const unwon = isOnCount || ending?.reason === "last_team" ? "Nobody wins" : "Defeat";
  const lost = isUnknown ? "The round is over" : winner ? `Team ${winner} wins` : unwon;
  const title = isOurs ? "Victory" : lost;
  const next = hasLobby(view.rules) ? "Back to the lobby" : "Next round";
  // The player comes first, so that a large squad never pushes them off their own summary.
  const squad = view.squad.sort((a, b) => Number(b === view.me) - Number(a === view.me));
  const rows = squad.slice(0, MOST_ROWS).map(({ id, score }) =>
    h(
      "tr",
      {},
      h("th", {}, view.label(id)),
      COLUMNS.map((column) => h("td", {}, score?.[column] ?? 0)),
    ),
  );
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
    round.ends !== null &&
      h("p.next", {}, `${next} in ${Math.ceil(view.secondsUntil(round.ends))} s`),
  );
}
