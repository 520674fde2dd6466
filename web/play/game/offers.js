// Chooses which of the server's offers each key stands for. The rules stay on the server: an offer
// already says whether it would begin, and why not.

import { directionOf, distance, dot, floorOf, length, subtract } from "./vector.js";

/** @import { Offer, WorkKind } from "../wire/types.js" */
/** @import { Aim } from "./vector.js" */
/** @import { View } from "./view.js" */
/** @typedef {{ help?: Offer, haul?: Offer, heal?: Offer }} Prompts By the key that takes each up. */

/** @type {(offer: Offer, ...kinds: WorkKind[]) => boolean} */
const isOf = (offer, ...kinds) => kinds.includes(offer.kind);

/**
 * An offer that would begin, or else an offer that a script refuses with a reason.
 * @type {(offers: Offer[]) => Offer | undefined}
 */
const worthShowing = (offers) =>
  offers.find((offer) => !offer.refusal) ?? offers.find((offer) => offer.reason);

/**
 * @param {View} view
 * @param {Aim} aim
 * @param {number | null} aimedAt The body under the crosshair.
 * @returns {Prompts}
 */
export function promptsFor(view, aim, aimedAt) {
  const own = view.offers.filter((offer) => offer.target === view.me?.id);
  if (view.isDown) return { help: own[0] };

  const others = view.offers.filter((offer) => offer.target !== view.me?.id);
  const targets = [...new Set(others.map((offer) => offer.target))];
  const helps = targets.flatMap((target) => bestHelp(view, target, target === aimedAt) ?? []);
  const hauls = others.filter((offer) => isOf(offer, "drag", "finish"));
  return {
    help: foremost(view, aim, helps),
    haul: foremost(view, aim, hauls),
    heal: own.find((offer) => offer.advised) ?? worthShowing(own),
  };
}

/**
 * What to do for one player. A revive that is refused is still worth showing, for its reason.
 * @param {View} view
 * @param {number} target
 * @param {boolean} isAimedAt A teammate who is merely hurt gets a prompt only then.
 */
export function bestHelp(view, target, isAimedAt) {
  const offers = view.offers.filter((offer) => offer.target === target);
  const treatment = worthShowing(offers.filter((offer) => isOf(offer, "treat")));
  return (
    offers.find((offer) => offer.advised) ??
    offers.find((offer) => isOf(offer, "revive", "beacon", "free")) ??
    (isAimedAt ? treatment : undefined)
  );
}

/**
 * The best offer at hand: first one that would begin, then one for a fallen player, then the one
 * most in front.
 * @param {View} view
 * @param {Aim} aim
 * @param {Offer[]} offers
 */
function foremost(view, aim, offers) {
  const ranked = [];
  for (const offer of offers) {
    const place = offer.cell ? floorOf(offer.cell) : view.placeOf(offer.target);
    if (!place || offer.refusal === "out_of_reach") continue;
    if (offer.refusal && distance(place, view.position) > offer.range) continue;
    const way = subtract(place, view.position);
    const inFront = dot(way, directionOf(aim)) / (length(way) || 1);
    const isFallen = view.cards.get(offer.target)?.state !== "alive";
    ranked.push({ offer, rank: (offer.refusal ? 0 : 8) + (isFallen ? 4 : 0) + inFront });
  }
  return ranked.sort((a, b) => b.rank - a.rank).at(0)?.offer;
}
