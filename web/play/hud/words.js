// The protocol's words, as a player should read them.

/** @import { View } from "../game/view.js" */
/** @import * as Wire from "../wire/types.js" */

/** @type {(name: string) => string} */
export const spaced = (name) => name.replaceAll("_", " ");

/** @type {(text: string) => string} */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
/** @type {Record<string, string>} */
const SUFFIXES = { one: "st", two: "nd", few: "rd", other: "th" };

/** @type {(place: number) => string} */
export const ordinal = (place) => place + SUFFIXES[ORDINALS.select(place)];

/**
 * A time as `m:ss`. It is rounded up, so that it reads 0:00 only when none is left.
 * @param {number} seconds
 */
export function minutes(seconds) {
  const whole = Math.ceil(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** @type {Record<Wire.Refusal, string>} */
const REFUSALS = {
  out_of_bounds: "That is outside the world",
  out_of_reach: "Too far, or out of sight",
  downed: "Not while down",
  dead: "Not while dead",
  busy: "Someone else is already doing that",
  revives_disabled: "Revives are off",
  not_downed: "Only for someone who is down",
  bleeding: "Stop the bleeding first",
  too_weak: "Too weak for that: heal them first",
  dose_active: "The last dose is still working",
  not_teammate: "Only for a teammate",
  no_item: "You lack the item for that",
  no_charges: "No self-revives left",
  not_allowed: "The rules do not allow that",
  not_operator: "Only an operator may do that",
  cooldown: "Not ready yet",
  no_target: "There is nothing there",
  occupied: "Something is in the way",
  round_full: "This round has no place left",
  unknown_request: "This server does not know that request",
  round_underway: "The round has already started",
  team_full: "That team is full",
  helpless: "You are helpless for now",
};

/** @type {Record<Wire.Interruption, string>} */
const INTERRUPTIONS = {
  damaged: "Interrupted by a hit",
  released: "Stopped",
  out_of_range: "Interrupted: too far apart",
  rescuer_lost: "Interrupted: the rescuer is out of action",
  revives_disabled: "Interrupted: revives are off",
  suppressed: "Interrupted by suppressing fire",
  moot: "No longer needed, or no longer possible",
};

/** @type {Record<Wire.EndReason, string>} */
export const END_REASONS = {
  all_dead: "Everyone died",
  no_lives: "The shared lives ran out",
  all_down: "Nobody was left standing",
  left_behind: "Someone was left behind",
  all_unconscious: "Everyone stayed unconscious",
  admission_exhausted: "No places were left",
  abandoned: "The mission was abandoned",
  objective: "The last objective is done",
  last_team: "One team is left",
  time_limit: "Time ran out",
};

/** @typedef {Partial<Pick<Wire.Offer, "item" | "reason">>} Particulars Of what was asked for. */

/** @type {(refusal: Wire.Refusal, particulars?: Particulars) => string} */
export const refusalText = (refusal, { item, reason } = {}) =>
  reason || (refusal === "no_item" && item ? `You have no ${spaced(item)}` : REFUSALS[refusal]);

/** @type {(reason: Wire.Interruption) => string} */
export const interruptionText = (reason) => INTERRUPTIONS[reason];

/**
 * What taking up an offer would do.
 * @param {View} view
 * @param {Wire.Offer} offer
 */
export function offerText(view, { kind, target, item, request }) {
  const who = target === view.me?.id ? "yourself" : view.label(target);
  if (request.is === "Break") return `Dig ${who} out`;
  if (kind === "beacon") return `Call ${who} back`;
  if (kind === "drag") return `Drag ${who}`;
  if (kind === "free") return `Free ${who}`;
  if (kind === "finish") return `Finish ${who}`;
  return `${kind === "treat" ? "Treat" : "Revive"} ${who}${item ? ` with ${spaced(item)}` : ""}`;
}

/** @type {Record<Wire.WorkKind, string>} */
export const DOING = {
  dig: "digging",
  revive: "reviving",
  self_revive: "getting up",
  treat: "treating",
  finish: "finishing",
  beacon: "calling back",
  drag: "dragging",
  pin: "pinning",
  free: "freeing",
};

/**
 * Such as "Bo is reviving you".
 * @param {View} view
 * @param {Wire.Work} work
 * @param {string} patient
 */
export function workText(view, { kind, by }, patient) {
  const who = by === view.me?.id ? "You are" : `${view.label(by)} is`;
  return kind === "self_revive" ? `${who} getting up` : `${who} ${DOING[kind]} ${patient}`.trim();
}
