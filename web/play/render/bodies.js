// Adds every entity to the scene: players, NPCs, items on the ground and projectiles.

import { dragOn } from "../game/timers.js";
import { aimOf, clamp, distance, raised } from "../game/vector.js";
import { GLOW } from "./boxes.js";
import { BEASTS, addBeast, addPerson } from "./figures.js";
import { Frame } from "./frame.js";
import { itemModel, weaponModel } from "./items.js";
import { npcOutfit, playerOutfit } from "./outfits.js";

/** @import { Pose, Track } from "../game/track.js" */
/** @import { Vec } from "../game/vector.js" */
/** @import { Scene } from "./renderer.js" */

const FLASH_SECONDS = 0.08;
const SWING_SECONDS = 0.3;
/** Beyond this many blocks a health bar is too small to read. */
const HEALTH_BAR_RANGE = 30;
/** A figure's limbs reach about this many blocks from its spine, or from its hips while it lies or kneels. */
const REACH = { standing: 0.65, low: 1.2 };

/** @param {Scene} scene */
export function addEntities(scene) {
  const { view, lens } = scene;
  for (const track of view.tracks.values()) {
    const pose = track.poseAt(view.clock.moment);
    if (!lens.sees(raised(pose.pos, 1), 2)) continue;
    if (track.entity.look === "item") addItem(scene, track, pose);
    else if (track.entity.look === "projectile") addProjectile(scene, track, pose);
    else addBody(scene, track, pose);
  }
}

/**
 * Bodies pass through each other, so one may be around the eye. Whoever drags the player always is,
 * though the two are drawn a little apart while they move.
 * @type {(scene: Scene, entity: Track["entity"], feet: Vec) => boolean}
 */
function hidesTheWorld({ view, lens }, { id, stance, work }, feet) {
  if (dragOn(view.me)?.by === id) return true;
  const eye = lens.frame.origin;
  const isLow = stance !== "standing" || work === "revive" || work === "treat";
  if (isLow) return distance(feet, eye) < REACH.low;
  return distance(raised(feet, clamp(eye[1] - feet[1], 0, 1.3)), eye) < REACH.standing;
}

/** @type {(scene: Scene, track: Track, pose: Pose) => void} */
function addBody(scene, { entity, velocity }, pose) {
  const { view, solid, effects, seconds } = scene;
  const { briefing } = view;
  const card = view.cards.get(entity.id);
  if (hidesTheWorld(scene, entity, pose.pos)) return;

  const speed = view.clock.isFrozen ? 0 : Math.hypot(velocity[0], velocity[2]);
  const isDown = entity.stance !== "standing";
  const sinceAttack = effects.secondsSinceAttack(entity.id);
  const motion = {
    ...pose,
    stance: entity.stance,
    work: entity.work,
    stride:
      Math.sin(seconds * (isDown ? 5 : 10) + entity.id) * Math.min(speed * (isDown ? 20 : 5), 1),
    swing: Math.max(1 - sinceAttack / SWING_SECONDS, 0),
    seconds,
  };
  const npc = entity.look === "npc" ? briefing.npcs[briefing.npcNames[entity.kind]] : null;
  const item = entity.held === null ? null : briefing.itemNames[entity.held];
  const weapon = npc ? npc.weapon : item && briefing.items[item].weapon;
  const model = item ? itemModel(briefing, item) : weapon && weaponModel(weapon);
  const isRanged = Boolean(weapon && weapon.shot);
  const held = model
    ? { model, isRanged, isFiring: isRanged && sinceAttack < FLASH_SECONDS }
    : null;

  const beast = npc && BEASTS.get(briefing.npcNames[entity.kind]);
  if (beast) addBeast(solid, motion, beast);
  else addPerson(solid, motion, npc ? npcOutfit(npc) : playerOutfit(view, card), held);
  addShadow(scene, pose, isDown ? 1.7 : 0.7);
  const full = npc?.health ?? view.rules.player.health;
  if (!card?.mate && !isDown) addHealthBar(scene, pose, entity.amount / full);
}

/** @type {(scene: Scene, pose: Pose, long: number) => void} */
function addShadow({ view, clear }, { pos: [x, y, z], yaw }, long) {
  const ground = Math.floor(y + 0.01);
  if (!view.terrain.isSolidAt(x, ground - 1, z)) return;
  const frame = new Frame([x, ground, z]).turned(yaw);
  clear.add(frame, [0, 0.005, 0, long, 0.02, 0.7, 0x0a1020], 0.14);
}

/** @type {(scene: Scene, pose: Pose, share: number) => void} */
function addHealthBar({ solid, lens }, { pos }, share) {
  if (share >= 1 || distance(pos, lens.frame.origin) > HEALTH_BAR_RANGE) return;
  const { x, y, z } = lens.frame;
  const frame = new Frame(raised(pos, 2.2), x, y, z);
  const wide = 0.8 * clamp(share, 0.02, 1);
  solid.add(frame, [0, 0, 0, 0.01, 0.11, 0.85, GLOW + 0x161a22]);
  solid.add(frame, [-0.02, 0, (wide - 0.8) / 2, 0.01, 0.06, wide, GLOW + 0xff6a55]);
}

/** @type {(scene: Scene, track: Track, pose: Pose) => void} */
function addItem(scene, { entity }, pose) {
  const { view, solid, seconds } = scene;
  const height = 0.3 + 0.06 * Math.sin(2 * seconds + entity.id);
  const frame = new Frame(raised(pose.pos, height)).turned(seconds + entity.id).scaled(1.6);
  solid.addAll(frame, itemModel(view.briefing, view.briefing.itemNames[entity.kind]));
  addShadow(scene, pose, 0.7);
}

/** @type {(scene: Scene, track: Track, pose: Pose) => void} */
function addProjectile({ view, solid, seconds, lens }, { entity: { flight }, velocity }, { pos }) {
  if (!flight || distance(pos, lens.frame.origin) < 1) return;
  const { items, itemNames, npcs, npcNames } = view.briefing;
  const place = flight.weapon >> 1;
  const weapon = (flight.weapon & 1 ? npcs[npcNames[place]] : items[itemNames[place]])?.weapon;
  if (weapon?.shot?.blast_radius) {
    solid.addAll(new Frame(pos).tilted(8 * seconds).scaled(1.4), weaponModel(weapon));
  } else if (flight.owner !== view.me?.id) {
    // The player's own shot was drawn as a tracer when they fired it.
    const colour = flight.weapon & 1 ? 0xff7b4d : 0xfff0b8;
    const long = flight.speed / 50;
    solid.add(new Frame(pos).aimed(aimOf(velocity)), [0, 0, 0, long, 0.04, 0.04, GLOW + colour]);
  }
}
