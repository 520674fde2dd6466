// Reads datagrams from the server. Snapshots are packed by hand, so they are not in the schema.

import { Reader } from "./bytes.js";
import { STAND_IN_STEP, decode } from "./codec.js";
import { wordsOf } from "./schema.js";

/** @import { Cues, DVec3, Stance, Teammates, WorkKind } from "./types.js" */

/**
 * @typedef {{ pos: DVec3, rise: number, fallen: number }} Body
 * @typedef {{ walk: number, sprint: number, jumps: boolean }} Gait
 * @typedef {{ teleport: number, input: number, queued: number, gait: Gait | null, body: Body,
 *   early: number, dropped: number }} Own
 * @typedef {ReturnType<typeof readHead>} Head
 * @typedef {{ head: Head, entities: Entity[] }} Snapshot
 * @typedef {{ is: "Snapshot", value: Snapshot }
 *   | { is: "Cues", value: Cues }
 *   | { is: "Teammates", value: Teammates }} Datagram
 */

/**
 * @typedef {object} Entity
 * @property {number} id
 * @property {typeof LOOKS[number]} look
 * @property {number} kind The place in the briefing of an NPC's kind, or of an item on the ground.
 * @property {DVec3} pos
 * @property {number} amount A body's health, or the size of a stack.
 * @property {number} yaw In 65,536ths of a turn.
 * @property {number} pitch From -127 to 127.
 * @property {number} teleports
 * @property {number | null} held A place among the briefing's items.
 * @property {Stance} stance
 * @property {WorkKind | null} work
 * @property {{ weapon: number, owner: number, speed: number } | null} flight
 */

const LOOKS = /** @type {const} */ (["player", "npc", "item", "projectile"]);
const FLAGS = { complete: 1, own: 2, gait: 4, jumps: 8 };
/** A packed record leaves out the zeros at its end, and adding this many always restores them. */
const PADDING = 96;

/**
 * @param {Uint8Array} bytes
 * @returns {Datagram | null} Null for a kind that this page does not know.
 */
export function decodeDatagram(bytes) {
  const rest = bytes.subarray(1);
  switch (bytes[0]) {
    case 0:
      return { is: "Snapshot", value: readSnapshot(new Reader(rest)) };
    case 1:
      return { is: "Cues", value: decode("Cues", rest) };
    case 2:
      return { is: "Teammates", value: decode("Teammates", rest) };
    default:
      return null;
  }
}

/** @param {Reader} from */
function readSnapshot(from) {
  const head = readHead(unpack(from));
  const near = head.own?.body.pos ?? [0, 0, 0];
  const entities = [];
  while (!from.isEmpty) {
    const look = LOOKS[from.unsigned() % STAND_IN_STEP];
    const record = unpack(from);
    if (look) entities.push(readEntity(look, record, near));
  }
  return { head, entities };
}

/** @param {Reader} from */
function unpack(from) {
  const packed = from.bytes();
  const whole = new Uint8Array(packed.length + PADDING);
  whole.set(packed);
  return new Reader(whole);
}

/** @param {Reader} from */
function readHead(from) {
  const counts = {
    number: from.unsigned(),
    tick: from.unsigned(),
    control_frames: from.unsigned(),
    terrain_frames: from.unsigned(),
    requests: from.unsigned(),
  };
  const flags = from.u8();
  const own = flags & FLAGS.own ? readOwn(from, flags) : null;
  return { ...counts, complete: Boolean(flags & FLAGS.complete), own };
}

/**
 * @param {Reader} from
 * @param {number} flags
 * @returns {Own}
 */
function readOwn(from, flags) {
  const jumps = Boolean(flags & FLAGS.jumps);
  return {
    teleport: from.unsigned(),
    input: from.unsigned(),
    queued: from.u8(),
    gait: flags & FLAGS.gait ? { walk: from.f32(), sprint: from.f32(), jumps } : null,
    body: { pos: [from.f64(), from.f64(), from.f64()], rise: from.f64(), fallen: from.f64() },
    early: from.unsigned(),
    dropped: from.unsigned(),
  };
}

/**
 * @param {Entity["look"]} look
 * @param {Reader} from
 * @param {number[]} near The player's own position.
 */
function readEntity(look, from, near) {
  /** @type {Entity} */
  const entity = {
    id: from.unsigned(),
    look,
    kind: 0,
    pos: [coordinate(from, near[0]), coordinate(from, near[1]), coordinate(from, near[2])],
    amount: 0,
    yaw: 0,
    pitch: 0,
    teleports: 0,
    held: null,
    stance: "standing",
    work: null,
    flight: null,
  };
  if (look === "npc" || look === "item") entity.kind = from.unsigned();
  if (look === "item") {
    entity.amount = from.unsigned();
  } else if (look === "projectile") {
    entity.flight = { weapon: from.unsigned(), owner: from.unsigned(), speed: from.u8() };
    entity.yaw = from.fixed16();
    entity.pitch = from.i8();
  } else {
    entity.amount = from.f32();
    entity.yaw = from.fixed16();
    entity.teleports = from.u8();
    const held = from.unsigned();
    entity.held = held === 0 ? null : held - 1;
    const pose = from.u8();
    entity.stance = word("Stance", pose & 15) ?? "standing";
    entity.work = word("WorkKind", (pose >> 4) - 1) ?? null;
    entity.pitch = from.i8();
  }
  return entity;
}

/**
 * @param {string} type
 * @param {number} number
 * @returns {any}
 */
function word(type, number) {
  return wordsOf(type).find((known) => known.number === number)?.name;
}

/**
 * Only the low 16 bits of a coordinate are sent. This finds the one that is nearest to `near`.
 * @param {Reader} from
 * @param {number} near
 */
function coordinate(from, near) {
  const origin = Math.round(near * 256);
  return (origin + ((from.fixed16() - origin + 32768) & 65535) - 32768) / 256;
}
