// The screen of a spectator or a dead player: whom they watch, and how they come back.

import { watchable } from "../game/camera.js";
import { helpFor, progressOf } from "../game/timers.js";
import { TICKS_PER_SECOND } from "../wire/schema.js";
import { h } from "./dom.js";
import { bar, key } from "./widgets.js";
import { workText } from "./words.js";

/** @import { View } from "../game/view.js" */
/** @import { Hud } from "./hud.js" */

/** @param {Hud} hud */
export function watchingPanel({ view, camera, news }) {
  // The bar under a recording says whom it shows.
  if (view.hasBody || view.timeline) return null;
  const help = helpFor(view.me);
  const isWaiting = view.isSpectator || view.status?.watching;
  const nobody = isWaiting ? "Nobody is playing" : "There is no teammate to watch";
  const delay = view.playback?.delay ?? 0;
  return h(
    "section.watching",
    {},
    h("h2", {}, isWaiting ? "Spectating" : news.epitaph || "You are dead"),
    delay > 0 && h("p", {}, `Shown ${delay / TICKS_PER_SECOND} s late`),
    !view.isSpectator && h("p", {}, help ? workText(view, help, "you") : comebackText(view, news)),
    help && bar(progressOf(view, help), "good"),
    h(
      "p.keys",
      {},
      h("span", {}, camera.subject === null ? nobody : `Watching ${view.label(camera.subject)}`),
      watchable(view).length > 1 && h("span", {}, key("jump"), "Next player"),
    ),
  );
}

/**
 * @param {View} view
 * @param {Hud["news"]} news
 */
function comebackText(view, { whyNoPlace }) {
  if (view.status?.watching) {
    const why = whyNoPlace === "round_underway" ? "began before you came" : "is full";
    return `This round ${why}. You are in line for the next`;
  }
  const comeback = view.me?.mate?.comeback;
  if (comeback?.is === "At") return `Back in ${Math.ceil(view.secondsUntil(comeback.value))} s`;
  if (comeback?.is === "Beacon") return "A teammate can call you back at a pad";
  if (comeback?.is === "Duel") return "Waiting for a duel. Win it to return";
  return view.rules.round.enabled ? "You are back in the next round" : "There is no way back";
}
