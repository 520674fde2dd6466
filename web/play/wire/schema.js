// The layout of everything on the wire. A test generates schema.json from the Rust types.

/**
 * How a value is laid out. A string is a primitive, such as "u32", or the name of another type.
 * @typedef {string
 *   | { option: Shape }
 *   | { list: Shape }
 *   | { map: [Shape, Shape] }
 *   | { array: Shape, size: number }
 *   | { tuple: Shape[] }
 *   | { fields: [string, Shape][] }
 *   | { record: Shape }
 *   | { words: Choice[] }
 *   | { variants: Choice[] }} Shape
 */

/** @typedef {{ name: string, number: number, holds?: Shape }} Choice */

/**
 * @type {{
 *   version: number,
 *   limits: Record<string, number>,
 *   closes: string[],
 *   types: Record<string, Shape>,
 * }}
 */
export const schema = await (await fetch(new URL("../schema.json", import.meta.url))).json();

export const { limits } = schema;

export const TICKS_PER_SECOND = 20;

/**
 * The words of a type that has only words, such as `Block`.
 * @param {string} type
 */
export function wordsOf(type) {
  return /** @type {{ words: Choice[] }} */ (schema.types[type]).words;
}
