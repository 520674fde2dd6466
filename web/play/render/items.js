// A model for each item, with its grip at the origin. A world may add items, so a model goes by
// what the item does and not by its name.

import { BLOCK_COLOURS } from "./tiles.js";

/** @import { Briefing, Weapon } from "../game/briefing.js" */
/** @import { Block } from "../wire/types.js" */
/** @import { Part } from "./boxes.js" */

const [IRON, STEEL, BLADE, WOOD] = [0x3d4450, 0x717b8a, 0xdbe3ec, 0x9a6336];
const [WHITE, RED, OLIVE, BRASS] = [0xf3f1ea, 0xe0433f, 0x667a44, 0xd9aa45];

/** @type {Part[]} */
const RIFLE = [
  [0.12, 0.07, 0, 0.36, 0.09, 0.06, IRON],
  [0.38, 0.075, 0, 0.2, 0.07, 0.07, WOOD],
  [0.56, 0.085, 0, 0.2, 0.03, 0.03, STEEL],
  [0.6, 0.115, 0, 0.02, 0.04, 0.012, IRON],
  [0.06, 0.125, 0, 0.1, 0.025, 0.03, STEEL],
  [-0.17, 0.045, 0, 0.22, 0.11, 0.05, WOOD],
  [0, -0.02, 0, 0.06, 0.12, 0.045, WOOD],
  [0.17, -0.03, 0, 0.07, 0.14, 0.04, STEEL],
];

/** @satisfies {Record<string, Part[]>} */
const MODELS = {
  rifle: RIFLE,
  machineGun: [
    ...RIFLE,
    [0.18, -0.04, 0, 0.17, 0.15, 0.13, OLIVE],
    [0.56, 0.085, 0, 0.18, 0.06, 0.06, IRON],
  ],
  pistol: [
    [0.09, 0.08, 0, 0.27, 0.065, 0.05, STEEL],
    [0.2, 0.12, 0, 0.02, 0.02, 0.012, IRON],
    [0, -0.01, 0, 0.075, 0.14, 0.045, IRON],
  ],
  bow: [
    [0.04, 0, 0, 0.05, 0.3, 0.04, WOOD],
    [0, 0.22, 0, 0.045, 0.18, 0.035, WOOD],
    [0, -0.22, 0, 0.045, 0.18, 0.035, WOOD],
    [-0.06, 0.34, 0, 0.1, 0.07, 0.03, WOOD],
    [-0.06, -0.34, 0, 0.1, 0.07, 0.03, WOOD],
    [-0.1, 0, 0, 0.012, 0.66, 0.008, WHITE],
    [0.1, 0.03, 0, 0.42, 0.015, 0.015, BLADE],
  ],
  grenade: [
    [0.03, 0.05, 0, 0.13, 0.16, 0.13, OLIVE],
    [0.03, 0.15, 0, 0.06, 0.05, 0.06, STEEL],
    [0.03, 0.07, 0, 0.135, 0.025, 0.135, BRASS],
  ],
  sword: [
    [0, 0, 0, 0.045, 0.18, 0.045, WOOD],
    [0, 0.1, 0, 0.22, 0.04, 0.06, BRASS],
    [0, 0.4, 0, 0.08, 0.56, 0.02, BLADE],
    [0, 0.7, 0, 0.04, 0.05, 0.02, BLADE],
  ],
  ammunition: [-0.07, 0, 0.07].map((x) => [x, 0.06, 0, 0.045, 0.18, 0.045, BRASS]),
  armour: [
    [0, 0.05, 0, 0.22, 0.22, 0.1, STEEL],
    [0, 0.14, 0, 0.34, 0.08, 0.12, IRON],
  ],
  bandage: kit(WHITE, RED),
  supply: kit(0x3fae7c, WHITE),
  drip: [
    [0.03, 0.1, 0, 0.16, 0.22, 0.06, 0x9fd8f2],
    [0.03, 0.12, 0, 0.1, 0.07, 0.07, WHITE],
    [0.03, -0.04, 0, 0.03, 0.08, 0.03, WHITE],
  ],
  dose: syringe(0xf5c542),
  reviver: syringe(0x4ade9b),
};

/** @type {(box: number, cross: number) => Part[]} */
function kit(box, cross) {
  return [
    [0.04, 0.07, 0, 0.22, 0.18, 0.12, box],
    [0.04, 0.07, 0, 0.13, 0.04, 0.13, cross],
    [0.04, 0.07, 0, 0.04, 0.13, 0.13, cross],
  ];
}

/** @type {(colour: number) => Part[]} */
function syringe(colour) {
  return [
    [0.06, 0.06, 0, 0.2, 0.06, 0.06, colour],
    [-0.06, 0.06, 0, 0.03, 0.11, 0.08, WHITE],
    [0.21, 0.06, 0, 0.11, 0.015, 0.015, BLADE],
  ];
}

/** @param {Weapon} weapon */
export function weaponModel({ shot, sidearm, suppresses, ammo }) {
  if (!shot) return MODELS.sword;
  if (shot.blast_radius) return MODELS.grenade;
  if (ammo === "arrow") return MODELS.bow;
  if (sidearm) return MODELS.pistol;
  return suppresses ? MODELS.machineGun : MODELS.rifle;
}

/**
 * @param {Briefing} briefing
 * @param {string} name
 * @returns {Part[]}
 */
export function itemModel({ items }, name) {
  const { weapon, armour, treatment, revive } = items[name] ?? {};
  if (weapon) return weaponModel(weapon);
  if (armour) return MODELS.armour;
  if (revive) return MODELS.reviver;
  if (treatment?.resilience) return MODELS.dose;
  if (treatment) return treatment.blood ? MODELS.drip : MODELS.bandage;
  if (Object.hasOwn(BLOCK_COLOURS, name)) {
    return [[0.05, 0.1, 0, 0.2, 0.2, 0.2, BLOCK_COLOURS[/** @type {Block} */ (name)]]];
  }
  const isAmmunition = Object.values(items).some((item) => item.weapon?.ammo === name);
  return isAmmunition ? MODELS.ammunition : MODELS.supply;
}
