// Adds the player's own hands, and what they hold.

import { GLOW } from "./boxes.js";
import { itemModel } from "./items.js";
import { SKIN, teamColour } from "./outfits.js";

/** @import { Boxes } from "./boxes.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Scene } from "./renderer.js" */

const RECOIL_SECONDS = 0.22;
const FLASH_SECONDS = 0.06;

/** @param {Scene} scene */
export function addHands({ view, hands, lens, effects, seconds }) {
  if (!view.me || !view.hasBody || view.isInLimbo) return;
  const sleeve = teamColour(view, view.me.team);
  const { stride } = view.prediction;
  const pace = Math.min(Math.hypot(stride[0], stride[2]) * 5, 1.3);
  const sway = Math.sin(seconds * 7) * pace;
  const chest = lens.frame.moved(0, -0.012 * Math.abs(sway), 0.008 * sway);
  const work = view.status?.work?.kind;
  const weapon = view.briefing.items[view.held?.item ?? ""]?.weapon;

  const isArmed = !view.isDown || (view.rules.down.last_stand && weapon?.sidearm);
  if ((work && work !== "dig") || !isArmed) {
    const busy = work ? 0.025 * Math.sin(seconds * 9) : 0.05 * sway;
    for (const side of [-1, 1]) {
      const wrist = chest.moved(0.8 + side * busy, -0.46, 0.5 * side);
      addArm(hands, wrist.turned(-0.3 * side).tilted(0.35), sleeve);
    }
    return;
  }

  const sinceAttack = effects.secondsSinceAttack(view.me.id);
  const recoil = Math.max(1 - sinceAttack / RECOIL_SECONDS, 0);
  const isGun = weapon?.shot && !weapon.shot.blast_radius;
  const swing = work ? Math.abs(Math.sin(seconds * 9)) : isGun ? 0 : Math.sin(recoil * Math.PI);
  const kick = isGun ? recoil * recoil : 0;
  const grip = chest
    .moved(0.88 - 0.08 * kick + 0.15 * swing, -0.46, 0.48 - 0.2 * swing)
    .turned(isGun ? -0.04 : -0.5)
    .tilted(0.08 * kick - 0.9 * swing);
  addArm(
    hands,
    grip
      .moved(0, isGun ? -0.045 : 0, 0)
      .turned(isGun ? -0.25 : 0.25)
      .tilted(0.45),
    sleeve,
  );
  if (!view.held) return;
  const model = itemModel(view.briefing, view.held.item);
  hands.addAll(weapon && !weapon.shot ? grip.tilted(-0.45).scaled(0.8) : grip, model);
  if (isGun && weapon.ammo !== "arrow" && sinceAttack < FLASH_SECONDS) {
    const muzzle = Math.max(...model.map(([x, , , long]) => x + long / 2));
    hands.add(grip.moved(muzzle + 0.08, 0.085, 0).rolled(seconds * 40), [
      0,
      0,
      0,
      0.16,
      0.1,
      0.1,
      GLOW + 0xffe9a3,
    ]);
  }
}

/** @type {(boxes: Boxes, wrist: Frame, sleeve: number) => void} */
function addArm(boxes, wrist, sleeve) {
  boxes.addAll(wrist, [
    [0, -0.01, 0, 0.11, 0.085, 0.085, SKIN],
    [-0.07, -0.01, 0, 0.04, 0.105, 0.105, 0x39465a],
    [-0.39, -0.01, 0, 0.6, 0.1, 0.1, sleeve],
  ]);
}
