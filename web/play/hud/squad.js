// The list of the squad, with how each of them is.

import { bleedOut, helpFor, pinOn } from "../game/timers.js";
import { teamColour } from "../render/outfits.js";
import { h } from "./dom.js";
import { bar, cssColour, icon } from "./widgets.js";
import { counted, workText } from "./words.js";

/** @import { View } from "../game/view.js" */
/** @import { Card } from "../wire/types.js" */

const MOST_ROWS = 8;

/** @param {View} view */
export function squadPanel(view) {
  const { squad } = view;
  // Rows keep their places unless there are too many, and then players who need help come first.
  /** @type {(card: Card) => number} */
  const rank = (card) =>
    card === view.me ? 0 : squad.length > MOST_ROWS && card.state === "downed" ? 1 : 2;
  const listed = squad.sort((a, b) => rank(a) - rank(b) || a.id - b.id).slice(0, MOST_ROWS);
  const lives = view.round?.lives ?? null;
  const colour = squad[0] && cssColour(teamColour(view, squad[0].team));
  return h(
    "section.squad",
    { "aria-label": "Squad", "--team": colour },
    h(
      "ul",
      {},
      listed.map((card) => row(view, card)),
    ),
    squad.length > MOST_ROWS && h("p.chip", {}, `and ${squad.length - MOST_ROWS} more`),
    lives !== null &&
      h("p.chip.lives", {}, icon("heart"), counted(lives, "shared life", "shared lives")),
  );
}

/** @type {(view: View, card: Card) => ReturnType<typeof h>} */
function row(view, card) {
  const health = card.mate?.vitals?.health ?? view.healthOf(card.id) ?? 0;
  const share = {
    alive: health / view.rules.player.health,
    downed: bleedOut(view, card)?.share ?? 1,
    dead: 0,
  }[card.state];
  return h(
    "li",
    { class: card.state },
    icon(card.state === "alive" ? "friend" : card.state === "downed" ? "cross" : "skull"),
    h("b", {}, view.label(card.id)),
    h("span", {}, stateText(view, card, health)),
    bar(share),
  );
}

/** @type {(view: View, card: Card, health: number) => string} */
function stateText(view, card, health) {
  const help = helpFor(card);
  if (help && card.state !== "alive") return workText(view, help, "");
  if (card.state === "downed") {
    const timer = bleedOut(view, card);
    return timer ? `down ${timer.seconds} s` : "down";
  }
  if (pinOn(card)) return help ? workText(view, help, "") : "pinned!";
  if (!card.online) return "offline";
  if (card.state === "alive") return health > 0 ? String(Math.ceil(health)) : "";
  if (card.duel !== null) return "in a duel";
  const comeback = card.mate?.comeback;
  if (card === view.me && view.status?.watching) return "watching";
  // Someone who waits for the next round has never died, and their card looks the same.
  if (comeback?.is === "Never") return "out";
  return comeback?.is === "At"
    ? `back in ${Math.ceil(view.secondsUntil(comeback.value))} s`
    : "dead";
}
