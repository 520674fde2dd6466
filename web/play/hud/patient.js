// Under medical rules: the wounds of whoever is at hand, and what they need next.

import { distance } from "../game/vector.js";
import { h } from "./dom.js";
import { icon, rounded } from "./widgets.js";
import { refusalText, spaced } from "./words.js";

/** @import { View } from "../game/view.js" */
/** @import { BodyZone, Card, Vitals } from "../wire/types.js" */
/** @import { Hud } from "./hud.js" */

/** A teammate who is down is examined from this many blocks away. */
const EXAMINING_RANGE = 6;

/** @type {BodyZone[]} */
const ZONES = ["head", "torso", "left_arm", "right_arm", "left_leg", "right_leg"];

/** @param {Hud} hud */
export function patientPanel(hud) {
  const { view } = hud;
  const card = patientOf(hud);
  const vitals = card?.mate?.vitals;
  if (!card || !vitals) return null;
  const { medical, player } = view.rules;
  const isDown = card.state === "downed";
  const bleeding =
    vitals.bleeding > 0 ? `Bleeding ${vitals.bleeding.toFixed(1)} a second` : "Not bleeding";
  return h(
    "section.patient",
    { "aria-label": "Patient" },
    h(
      "h2",
      {},
      card === view.me ? "You" : view.label(card.id),
      h("small", {}, isDown ? " unconscious" : " conscious"),
    ),
    h(
      ".figure",
      {},
      ZONES.map((zone) => wound(zone, vitals, medical.zone_health)),
    ),
    h(
      ".gauges",
      {},
      gauge("Health", vitals.health, player.health, medical.weak_health),
      gauge(
        "Blood",
        vitals.blood,
        medical.blood,
        isDown ? medical.wake_blood : medical.faint_blood,
      ),
      gauge(
        "Resilience",
        vitals.resilience,
        medical.resilience,
        isDown ? medical.wake_resilience : medical.faint_resilience,
      ),
      h("p", { class: vitals.bleeding > 0 ? "bad" : "" }, icon("drop"), bleeding),
    ),
    h("p.next", {}, nextText(view, card, vitals)),
  );
}

/** @param {Hud} hud */
function patientOf({ view, actions }) {
  const helped = view.status?.work?.target ?? actions.prompts.help?.target;
  if (helped !== undefined) return view.cards.get(helped);
  if (!view.hasBody) return undefined;
  if (view.isDown) return view.me;
  const near = view.squad.find((card) => {
    const at = card.state === "downed" && view.placeOf(card.id);
    return at && distance(at, view.position) <= EXAMINING_RANGE;
  });
  return near ?? (actions.prompts.heal?.advised ? view.me : undefined);
}

/** @type {(zone: BodyZone, vitals: Vitals, full: number) => ReturnType<typeof h>} */
function wound(zone, vitals, full) {
  const health = vitals.zones[zone] ?? full;
  const tone = health >= full ? "" : health > full / 2 ? "warn" : "bad";
  return h("span", { class: `${zone} ${tone}`, title: spaced(zone) }, Math.ceil(health));
}

/**
 * A bar, with a mark at the level that matters now.
 * @type {(name: string, value: number, full: number, mark: number) => ReturnType<typeof h>}
 */
function gauge(name, value, full, mark) {
  const props = {
    class: value < mark ? "bad" : "good",
    "--share": rounded(value / full),
    "--mark": rounded(mark / full),
  };
  return h(
    ".gauge",
    {},
    h("span", {}, name),
    h("b", {}, Math.floor(value)),
    h(".bar.marked", props),
  );
}

/** @type {(view: View, card: Card, vitals: Vitals) => string} */
function nextText(view, card, { blood_due, dosed, wakes }) {
  const advice = view.offers.find((offer) => offer.target === card.id && offer.advised);
  if (wakes !== null && !dosed) {
    const sooner = advice?.item ? `, or sooner with ${spaced(advice.item)}` : "";
    return `Will wake unaided in ${Math.ceil(view.secondsUntil(wakes))} s${sooner}`;
  }
  if (advice) {
    const { item, refusal } = advice;
    const hindrance =
      refusal && refusal !== "out_of_reach" ? `. ${refusalText(refusal, advice)}` : "";
    return `Needs next: ${spaced(item ?? "a revive")}${hindrance}`;
  }
  if (dosed) return "A dose is raising resilience";
  if (blood_due > 0) return "Blood is being restored";
  return card === view.me && view.isDown ? "Wait for treatment" : "No treatment is needed now";
}
