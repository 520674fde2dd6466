// Turns bytes into values and back, by following the schema.
//
// A word becomes a string, an option its value or null, and a variant `{ is: name, value }`.

import { Reader, Writer } from "./bytes.js";
import { schema } from "./schema.js";

/** @import { Choice, Shape } from "./schema.js" */

/** A word or variant that is newer than this page, and has no stand-in that the page knows. */
export class Unknown extends Error {}

/** A list of these loses only the item that has something unknown in it. */
const LEFT_OUT_ALONE = new Set(["Offer", "Cue"]);

/** The number of a newer word, modulo this, is that of an older one that can stand in for it. */
export const STAND_IN_STEP = 100;

/** @type {Record<string, [(from: Reader) => unknown, (to: Writer, value: any) => void]>} */
const PRIMITIVES = {
  bool: [(from) => from.bool(), (to, value) => to.u8(value ? 1 : 0)],
  u8: [(from) => from.u8(), (to, value) => to.u8(value)],
  i8: [(from) => from.i8(), (to, value) => to.u8(value)],
  u16: [(from) => from.unsigned(), (to, value) => to.unsigned(value)],
  u32: [(from) => from.unsigned(), (to, value) => to.unsigned(value)],
  u64: [(from) => from.unsigned(), (to, value) => to.unsigned(value)],
  i32: [(from) => from.i32(), (to, value) => to.i32(value)],
  f32: [(from) => from.f32(), (to, value) => to.f32(value)],
  f64: [(from) => from.f64(), (to, value) => to.f64(value)],
  text: [(from) => from.text(), (to, value) => to.text(value)],
  bytes: [(from) => from.bytes(), (to, value) => to.bytes(value)],
};

/**
 * The value at the start of `bytes`, or null if it is too new to read.
 * @param {string} type
 * @param {Uint8Array} bytes
 * @returns {any}
 */
export function decode(type, bytes) {
  return readIfKnown(type, new Reader(bytes));
}

/**
 * @param {Shape} shape
 * @param {unknown} value
 */
export function encode(shape, value) {
  const to = new Writer();
  write(shape, value, to);
  return to.finish();
}

/**
 * @param {Shape} shape
 * @param {Reader} from
 */
function readIfKnown(shape, from) {
  try {
    return read(shape, from);
  } catch (error) {
    if (error instanceof Unknown) return null;
    throw error;
  }
}

/**
 * @param {Shape} shape
 * @param {Reader} from
 * @returns {any}
 */
export function read(shape, from) {
  if (typeof shape === "string") {
    return shape in PRIMITIVES ? PRIMITIVES[shape][0](from) : read(schema.types[shape], from);
  }
  // A record has a reader of its own, so whatever a newer server adds to it is passed over.
  if ("record" in shape) return read(shape.record, new Reader(from.bytes()));
  if ("fields" in shape) {
    return Object.fromEntries(shape.fields.map(([name, field]) => [name, readField(field, from)]));
  }
  if ("option" in shape) return from.bool() ? read(shape.option, from) : null;
  if ("tuple" in shape) return shape.tuple.map((part) => read(part, from));
  if ("array" in shape) return Array.from({ length: shape.size }, () => read(shape.array, from));
  if ("list" in shape) return readList(shape.list, from);
  if ("map" in shape) return Object.fromEntries(readList({ tuple: shape.map }, from));
  if ("words" in shape) return numbered(shape.words, from.unsigned()).name;

  const { name, holds } = numbered(shape.variants, from.unsigned());
  const record = new Reader(from.bytes());
  return holds ? { is: name, value: read(holds, record) } : { is: name };
}

/**
 * An older server's record may end before an option, a flag or a list, which is then empty.
 * @param {Shape} field
 * @param {Reader} from
 */
function readField(field, from) {
  if (from.isEmpty && field === "bool") return false;
  if (from.isEmpty && typeof field !== "string" && "list" in field) return [];
  const isLeftOut = from.isEmpty && typeof field !== "string" && "option" in field;
  return isLeftOut ? null : read(field, from);
}

/**
 * @param {Shape} item
 * @param {Reader} from
 */
function readList(item, from) {
  const mayLoseItems = typeof item === "string" && LEFT_OUT_ALONE.has(item);
  const items = [];
  for (let left = from.unsigned(); left > 0; left--) {
    items.push(mayLoseItems ? readIfKnown(item, from) : read(item, from));
  }
  return mayLoseItems ? items.filter((known) => known !== null) : items;
}

/**
 * @param {Choice[]} choices
 * @param {number} number
 */
function numbered(choices, number) {
  const choice =
    choices.find((known) => known.number === number) ??
    choices.find((known) => known.number === number % STAND_IN_STEP);
  if (!choice) throw new Unknown();
  return choice;
}

/**
 * @param {Choice[]} choices
 * @param {string} name
 */
function named(choices, name) {
  const choice = choices.find((known) => known.name === name);
  if (!choice) throw new TypeError(`the protocol has no word or variant "${name}"`);
  return choice;
}

/**
 * @param {Shape} shape
 * @param {any} value
 * @param {Writer} to
 */
function write(shape, value, to) {
  if (typeof shape === "string") {
    if (shape in PRIMITIVES) PRIMITIVES[shape][1](to, value);
    else write(schema.types[shape], value, to);
  } else if ("record" in shape) {
    to.bytes(encode(shape.record, value));
  } else if ("fields" in shape) {
    for (const [name, field] of shape.fields) write(field, value[name], to);
  } else if ("option" in shape) {
    to.u8(value === null ? 0 : 1);
    if (value !== null) write(shape.option, value, to);
  } else if ("tuple" in shape) {
    shape.tuple.forEach((part, at) => write(part, value[at], to));
  } else if ("array" in shape) {
    for (const item of value) write(shape.array, item, to);
  } else if ("list" in shape) {
    to.unsigned(value.length);
    for (const item of value) write(shape.list, item, to);
  } else if ("map" in shape) {
    write({ list: { tuple: shape.map } }, Object.entries(value), to);
  } else if ("words" in shape) {
    to.unsigned(named(shape.words, value).number);
  } else {
    const { number, holds } = named(shape.variants, value.is);
    to.unsigned(number);
    to.bytes(holds ? encode(holds, value.value) : new Uint8Array());
  }
}
