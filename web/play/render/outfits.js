// How each player and NPC is dressed. Every difference of colour has one of shape beside it.

import { GLOW } from "./boxes.js";

/** @import { Npc } from "../game/briefing.js" */
/** @import { View } from "../game/view.js" */
/** @import { Card } from "../wire/types.js" */
/** @import { Part } from "./boxes.js" */

/**
 * The head's parts are laid out from the neck, and the torso's from the hips.
 * @typedef {{ sleeves: number, legs: number, head: Part[], torso: Part[] }} Outfit
 */

export const SKIN = 0xd9a67e;
const DARK = 0x272c36;
const BONE = 0xeee6d2;
const FRIEND = 0x2f8ff0;
export const TEAM_COLOURS = new Map([
  ["red", 0xe0302e],
  ["blue", FRIEND],
  ["green", 0x4cc23a],
  ["gold", 0xf2d12e],
  ["violet", 0xb259e6],
  ["orange", 0xff8420],
  ["teal", 0x1fc7bd],
  ["white", 0xf2f2f2],
]);
/** The other teams take these in turn. Neighbours in the list are far apart in colour. */
const RIVALS = ["orange", "violet", "gold", "green", "red", "teal", "white"];

/**
 * A team that is named for a colour wears it. Otherwise the player's own is blue.
 * @param {View} view
 * @param {string} team
 */
export function teamColour(view, team) {
  const named = TEAM_COLOURS.get(team);
  if (named) return named;
  const teams = [...new Set([...view.cards.values()].map((card) => card.team))].sort();
  const own = view.me?.team ?? teams[0];
  if (team === own) return FRIEND;
  const place = teams.filter((other) => other !== own).indexOf(team);
  return TEAM_COLOURS.get(RIVALS[place % RIVALS.length]) ?? DARK;
}

/**
 * A teammate has a white cross on their pack and a lit visor. An enemy has a crest.
 * @param {View} view
 * @param {Card | undefined} card It may come a moment after the body.
 * @returns {Outfit}
 */
export function playerOutfit(view, card) {
  const colour = card ? teamColour(view, card.team) : DARK;
  /** @type {Part[]} */
  const head = [
    [0, 0.17, 0, 0.34, 0.34, 0.34, SKIN],
    [-0.01, 0.33, 0, 0.41, 0.15, 0.41, colour],
    [-0.11, 0.18, 0, 0.2, 0.2, 0.39, colour],
  ];
  /** @type {Part[]} */
  const torso = [
    [0, 0.33, 0, 0.27, 0.62, 0.46, colour],
    [0.02, 0.38, 0, 0.3, 0.34, 0.34, 0x39465a],
    [0, 0.04, 0, 0.29, 0.08, 0.48, DARK],
    [-0.21, 0.37, 0, 0.16, 0.4, 0.36, 0x39465a],
  ];
  if (card?.mate) {
    head.push([0.16, 0.205, 0, 0.06, 0.08, 0.3, GLOW + 0xbff3ff]);
    torso.push([-0.29, 0.38, 0, 0.02, 0.22, 0.07, BONE], [-0.29, 0.38, 0, 0.02, 0.07, 0.22, BONE]);
  } else {
    head.push([0.16, 0.205, 0, 0.06, 0.08, 0.3, DARK], [0, 0.46, 0, 0.38, 0.12, 0.06, DARK]);
  }
  return { sleeves: colour, legs: 0x39465a, head, torso };
}

/**
 * An NPC that finishes the downed has horns, one that shoots has a wide hat, and the rest have
 * hoods.
 * @param {Npc} npc
 * @returns {Outfit}
 */
export function npcOutfit({ finisher, weapon, health }) {
  const cloth = !weapon ? 0xcdb372 : finisher ? 0x5a2445 : weapon.shot ? 0xc9702a : 0xb5382f;
  const eyes = weapon ? GLOW + 0xffd34d : DARK;
  /** @type {Part[]} */
  const head = [
    [0, 0.18, 0, 0.37, 0.37, 0.37, cloth],
    [0.16, 0.17, 0, 0.07, 0.22, 0.28, DARK],
    [0.19, 0.2, 0.07, 0.03, 0.045, 0.07, eyes],
    [0.19, 0.2, -0.07, 0.03, 0.045, 0.07, eyes],
  ];
  /** @type {Part[]} */
  const torso = [
    [0, 0.29, 0, 0.28, 0.7, 0.46, cloth],
    [0, 0.1, 0, 0.3, 0.09, 0.48, DARK],
  ];
  if (weapon?.shot)
    head.push([0, 0.35, 0, 0.62, 0.04, 0.62, DARK], [0, 0.42, 0, 0.3, 0.12, 0.3, DARK]);
  for (const side of finisher ? [-1, 1] : []) {
    head.push(
      [0, 0.32, 0.25 * side, 0.08, 0.08, 0.16, BONE],
      [0, 0.45, 0.3 * side, 0.07, 0.26, 0.07, BONE],
    );
    torso.push([0, 0.62, 0.33 * side, 0.34, 0.14, 0.26, DARK]);
  }
  const isBoss = health >= 1000;
  if (isBoss) {
    head.push([0, 0.42, 0, 0.32, 0.14, 0.32, GLOW + 0xf2b93b]);
    torso.push([-0.19, 0.05, 0, 0.06, 1.15, 0.66, 0x8f1f2b]);
  }
  return { sleeves: cloth, legs: DARK, head, torso };
}
