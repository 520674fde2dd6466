// The top of the screen: how the round stands, its objective, and warnings.

import { survivors } from "../game/survivors.js";
import { finisherOn, progressOf } from "../game/timers.js";
import { h } from "./dom.js";
import { ringText, ringWarning } from "./ring.js";
import { bar, icon } from "./widgets.js";
import { capital, counted, minutes } from "./words.js";

/** @import { View } from "../game/view.js" */

/** The round's clock turns red with this many seconds left. */
const LAST_SECONDS = 30;

/**
 * @param {View} view
 * @param {boolean} isStalled
 */
export function missionPanel(view, isStalled) {
  const outside = ringWarning(view);
  return h(
    "section.mission",
    {},
    standing(view),
    objective(view),
    view.line && h("p.chip.line", {}, h("bdi", {}, view.line)),
    isStalled && banner("warn", "Waiting for the server…"),
    !isStalled && view.clock.isFrozen && banner("warn", "The game is paused"),
    outside && banner("bad outside", outside),
    roundWarnings(view),
    view.squad.map((card) => {
      const finisher = finisherOn(card);
      if (!finisher) return null;
      const who = capital(view.label(finisher.by));
      const text =
        card === view.me
          ? `${who} is finishing you`
          : `${who} is finishing ${view.label(card.id)}. Hit them!`;
      return h("p.banner.bad.finisher", {}, icon("skull"), text, bar(progressOf(view, finisher)));
    }),
  );
}

/** @type {(tone: string, text: string) => ReturnType<typeof h>} */
const banner = (tone, text) => h("p.banner", { class: tone }, icon("warning"), text);

/**
 * The time that is left, who is left, and the ring.
 * @param {View} view
 */
function standing(view) {
  const { round } = view;
  if (!round || ["waiting", "won", "failed"].includes(round.status)) return null;
  // During the grace period, `ends` is the end of that and not of the round.
  const left = round.ends !== null && round.status !== "grace" && view.secondsUntil(round.ends);
  const alive = view.rules.round.last_team && survivors(view.cards.values());
  const ring = ringText(view);
  const chips = [
    left !== false &&
      h(
        "p.chip.time-left",
        { class: left <= LAST_SECONDS ? "bad" : "" },
        icon("clock"),
        `${minutes(left)} left`,
      ),
    alive &&
      h(
        "p.chip.survivors",
        {},
        `${counted(alive.teams, "team")} · ${counted(alive.players, "player")}`,
      ),
    ring && h("p.chip.ring-phase", {}, icon("circle"), ring),
  ];
  return chips.some(Boolean) && h(".chips", {}, chips);
}

/** @param {View} view */
function objective(view) {
  if (!view.round?.objective) return null;
  const { stage, phase, goal } = view.round.objective;
  const left = goal.is === "Survive" ? ` · ${Math.ceil(view.secondsUntil(goal.value))} s` : "";
  return h(
    ".objective",
    {},
    h("small", {}, stage),
    h("b", {}, icon("goal"), capital(phase), left),
    goal.is === "Reach" && h("span", {}, "Everyone standing must be in the gold zone"),
  );
}

/** @param {View} view */
function roundWarnings(view) {
  if (!view.round) return [];
  const { revives, status, ends, why } = view.round;
  /** @type {(tick: number | null) => number} */
  const seconds = (tick) => Math.ceil(view.secondsUntil(tick ?? 0));
  return [
    revives.is === "Ending" && banner("warn", `Revives stop in ${seconds(revives.value)} s`),
    revives.is === "Off" && banner("bad", "No revives"),
    status === "grace" &&
      banner("bad", `Everyone is unconscious. The round fails in ${seconds(ends)} s`),
    status === "awaiting_reconnect" && banner("warn", capital(why)),
  ];
}
