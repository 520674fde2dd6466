// The middle of the screen: the crosshair, where hits came from, prompts, and work under way.

import { bleedOut, helpFor, pinOn, progressOf } from "../game/timers.js";
import { aimOf } from "../game/vector.js";
import { h } from "./dom.js";
import { icon, keyForWork, ring, rounded } from "./widgets.js";
import { DOING, capital, offerText, refusalText, workText } from "./words.js";

/** @import { View } from "../game/view.js" */
/** @import { Offer, Work } from "../wire/types.js" */
/** @import { Hud } from "./hud.js" */

/** @param {Hud} hud */
export function centrePanel(hud) {
  const { view, news, actions, camera } = hud;
  const work = view.status?.work;
  const aimedAt = view.hasBody ? actions.target.body : null;
  const arcs = news.hurts.shown().map(({ direction, left }) => {
    if (!direction) return null;
    const turn = `${(aimOf(direction).yaw - camera.aim.yaw).toFixed(2)}rad`;
    return h(".hurt", { "--turn": turn, "--left": rounded(left) });
  });
  const { help, haul } = actions.prompts;
  // A prompt that is refused gives its own reason, which need not be said twice.
  const reasons = [help, haul].map(
    (offer) => !work && !view.isDown && offer?.refusal && refusalText(offer.refusal, offer),
  );
  const failures = news.failure.shown().filter(({ text }) => !reasons.includes(text));
  return h(
    "section.centre",
    {},
    h(".hurts", {}, arcs),
    view.hasBody &&
      !view.isInLimbo &&
      h(".crosshair", { class: news.hits.shown().length > 0 ? "hit" : "" }),
    work && work.ends !== null && ring(progressOf(view, work)),
    aimedAt !== null && !view.cards.get(aimedAt)?.mate && h("p.aimed-at", {}, view.label(aimedAt)),
    h(
      ".prompts",
      {},
      pinned(view),
      work ? working(view, work) : [prompt(hud, "help", help), prompt(hud, "haul", haul)],
      failures.map(({ text }) => h("p.failure", { role: "alert" }, icon("warning"), text)),
    ),
  );
}

/** @type {(view: View) => ReturnType<typeof h> | null} */
function pinned(view) {
  const [pin, help] = [pinOn(view.me), helpFor(view.me)];
  if (!pin) return null;
  const hope = help?.kind === "free" ? workText(view, help, "you") : "Only a teammate can free you";
  return h(
    "p.prompt.working.pinned",
    { role: "alert" },
    `Pinned by ${view.label(pin.by)}`,
    h("small", {}, hope),
  );
}

/** @type {(view: View, work: Work) => ReturnType<typeof h> | null} */
function working(view, { kind, target, ends }) {
  if (kind === "dig") return null;
  const isOwn = target === null || target === view.me?.id;
  const whom = kind === "self_revive" ? "" : isOwn ? " yourself" : ` ${view.label(target)}`;
  const left = ends !== null && h("small", {}, `${view.secondsUntil(ends).toFixed(1)} s`);
  return h("p.prompt.working", {}, `${capital(DOING[kind])}${whom}`, left);
}

/** @type {(hud: Hud, command: "help" | "haul", offer: Offer | undefined) => ReturnType<typeof h> | null} */
function prompt({ view, actions }, command, offer) {
  if (!offer) return null;
  // A self-revive that the player lacks the means for would only taunt them until they get up.
  if (view.isDown && (offer.refusal === "no_item" || offer.refusal === "no_charges")) return null;
  const text = offerText(view, offer);
  if (offer.refusal) {
    return h(
      "p.prompt.refused",
      {},
      h("s", {}, text),
      h("small", {}, h("bdi", {}, refusalText(offer.refusal, offer))),
    );
  }
  const patient = view.cards.get(offer.target);
  const kept = offer.kind === "revive" && patient?.mate?.marker?.progress_kept;
  const timer = command === "help" && !view.isDown && bleedOut(view, patient);
  return h(
    "p.prompt.ready",
    {},
    keyForWork(actions, command, offer.kind),
    text,
    kept ? h("small", {}, `${Math.round(100 * kept)}% done`) : null,
    timer && h("small", {}, `${timer.seconds} s left`),
  );
}
