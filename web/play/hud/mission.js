// The top of the screen: the objective, and the warnings that concern the whole squad.

import { finisherOn, progressOf } from "../game/timers.js";
import { h } from "./dom.js";
import { bar, icon } from "./widgets.js";
import { capital } from "./words.js";

/** @import { View } from "../game/view.js" */

/**
 * @param {View} view
 * @param {boolean} isStalled
 */
export function missionPanel(view, isStalled) {
  return h(
    "section.mission",
    {},
    objective(view),
    isStalled && banner("warn", "Waiting for the server…"),
    !isStalled && view.clock.isFrozen && banner("warn", "The game is paused"),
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
