// The screen of a player who is down: their timer, who is coming, and what they can still do.

import { GIVE_UP_SECONDS } from "../controls/actions.js";
import { bleedOut, helpFor, progressOf } from "../game/timers.js";
import { distance, dot, floorOf, subtract } from "../game/vector.js";
import { h } from "./dom.js";
import { bar, icon, key, ring, rounded } from "./widgets.js";
import { workText } from "./words.js";

/** @import { View } from "../game/view.js" */
/** @import { Hud } from "./hud.js" */

/** A teammate who nears by at least this many blocks in a tick is said to be coming. */
const COMING_SPEED = 0.08;
/** A rescuer who is nearer than this has arrived. */
const BESIDE_BLOCKS = 1.5;

/** @param {Hud} hud */
export function downedPanel({ view, input }) {
  if (!view.isDown) return null;
  const timer = bleedOut(view, view.me);
  const help = helpFor(view.me);
  const pool = view.me?.mate?.marker?.pool ?? null;
  const title = view.isInLimbo
    ? "You are in limbo"
    : view.me?.mate?.vitals
      ? "You are unconscious"
      : "You are down";
  const givingUp = rounded(input.secondsHeld("giveUp") / GIVE_UP_SECONDS);
  return h(
    "section.downed-panel",
    { class: [timer?.isEnding && "ending", view.isInLimbo && "limbo"].filter(Boolean).join(" ") },
    view.isInLimbo && stars(view),
    ring(timer?.share ?? 1, icon("heart"), timer && h("b", { role: "timer" }, timer.seconds)),
    h(
      ".lines",
      {},
      h("h2", {}, title, timer?.isPaused && h("small", {}, " timer held")),
      help ? h("p.good", {}, workText(view, help, "you")) : h("p", {}, whoIsComing(view)),
      help && help.kind !== "drag" && bar(progressOf(view, help), "good"),
      pool !== null && h("p", {}, `You can take ${Math.ceil(pool)} more damage`),
      h(
        "p.keys",
        {},
        h("span", {}, key("call"), "Call for help"),
        view.status?.page?.give_up &&
          h("span.give-up", { "--share": givingUp }, key("giveUp"), "Hold to give up"),
      ),
    ),
  );
}

/**
 * The stun cue goes round once in every three pulses, as it does over the gravestone.
 * @param {View} view
 */
function stars(view) {
  const stun = view.me?.stun;
  if (!stun) return null;
  const pulses = (view.clock.moment - stun.since) / Math.max(stun.period, 1);
  const turns = [0, 1, 2].map((star) => `${((pulses + star) / 3).toFixed(3)}turn`);
  return h(
    ".stars",
    {},
    turns.map((turn) => h("span", { "--turn": turn }, icon("star"))),
  );
}

/** @param {View} view */
function whoIsComing(view) {
  const marker = view.me?.mate?.marker;
  const here = marker?.limbo ? floorOf(marker.at) : view.position;
  const rescuers = [];
  for (const card of view.squad) {
    const place = card.state === "alive" && card.online && view.placeOf(card.id);
    if (!place) continue;
    const far = distance(place, here);
    const isComing = dot(view.velocityOf(card.id), subtract(here, place)) > COMING_SPEED * far;
    rescuers.push({ name: view.label(card.id), far, isComing });
  }
  const first = rescuers
    .sort((a, b) => Number(b.isComing) - Number(a.isComing) || a.far - b.far)
    .at(0);
  if (!first) return "No teammate is standing";
  if (first.far < BESIDE_BLOCKS) return `${first.name} is beside you`;
  const far = `${Math.round(first.far)} m`;
  return first.isComing ? `${first.name} is coming: ${far}` : `${first.name} is nearest: ${far}`;
}
