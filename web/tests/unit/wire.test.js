import assert from "node:assert/strict";
import { test } from "node:test";
import { aimFromWire, directionOf, distance, scale } from "../../play/game/vector.js";
import { decode, encode } from "../../play/wire/codec.js";
import { decodeDatagram } from "../../play/wire/datagram.js";
import { unpackLz4 } from "../../play/wire/lz4.js";
import { schema } from "../../play/wire/schema.js";
import { bytesOf, golden, hexOf } from "./vectors.js";

/** A decoded value, as the vectors' JSON writes it. */
function asJson(value, key) {
  if (key === "uuid") return hexOf(value).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  if (value === null || typeof value !== "object") return value;
  if (Symbol.iterator in value) return [...value].map((item) => asJson(item));
  if ("is" in value) return "value" in value ? { [value.is]: asJson(value.value) } : value.is;
  return Object.fromEntries(Object.entries(value).map(([name, it]) => [name, asJson(it, name)]));
}

test("every vector decodes to its value, also from a newer server, and encodes to its bytes", () => {
  const vectors = Object.entries(golden.vectors);
  assert.ok(vectors.length > 80);
  for (const [name, { hex, future, value }] of vectors) {
    const [type] = name.split("::");
    const decoded = decode(type, bytesOf(hex));
    assert.deepEqual(asJson(decoded), value, name);
    assert.deepEqual(decode(type, bytesOf(future)), decoded, name);
    assert.equal(hexOf(encode(type, decoded)), hex, name);
  }
});

test("the hello is encoded as the vector has it", () => {
  assert.equal(
    hexOf(encode({ tuple: ["Hello", "Profile"] }, golden.hello.value)),
    golden.hello.hex,
  );
});

test("every word and variant has its number", () => {
  // Looks are packed by hand, and the vectors of datagrams cover them.
  for (const [type, numbers] of Object.entries(golden.enums).filter(([it]) => it !== "Look")) {
    const { words, variants } = schema.types[type];
    const known = (words ?? variants).map(({ name, number }) => [name, number]);
    assert.deepEqual(Object.fromEntries(known), numbers, type);
  }
});

function assertIsEntity(entity, { look, flight, ...expected }) {
  const [name, kind] = typeof look === "string" ? [look, 0] : Object.entries(look)[0];
  if (!flight)
    return assert.deepEqual(entity, { ...expected, look: name.toLowerCase(), kind, flight });
  const { id, pos } = expected;
  const weapon = "Item" in flight.weapon ? 2 * flight.weapon.Item : 2 * flight.weapon.Npc + 1;
  assert.deepEqual([entity.look, entity.id, entity.pos], ["projectile", id, pos]);
  assert.deepEqual([entity.flight.weapon, entity.flight.owner], [weapon, flight.owner]);
  const velocity = scale(directionOf(aimFromWire(entity)), entity.flight.speed);
  assert.ok(distance(velocity, flight.velocity) < 1e-9);
}

test("every datagram decodes to its value, also from a newer server", () => {
  for (const [name, { hex, future, value }] of Object.entries(golden.datagrams)) {
    const datagram = decodeDatagram(bytesOf(hex));
    assert.deepEqual(decodeDatagram(bytesOf(future)), datagram, name);
    if (!value.head) {
      assert.deepEqual(datagram.value, value, name);
      continue;
    }
    assert.deepEqual(datagram.value.head, value.head, name);
    assert.equal(datagram.value.entities.length, value.entities.length, name);
    value.entities.forEach((entity, at) => assertIsEntity(datagram.value.entities[at], entity));
  }
});

test("a column is unpacked, and a damaged one is refused", () => {
  assert.equal(hexOf(unpackLz4(bytesOf(golden.column_lz4), 4096)), golden.vectors.Column.hex);
  assert.throws(() => unpackLz4(bytesOf(golden.column_lz4), 100), RangeError);
  assert.throws(() => unpackLz4(bytesOf("10ff0500"), 100), /damaged/);
});

test("what is too new is read as its stand-in, left out of its list, or skipped", () => {
  assert.equal(decode("Refusal", bytesOf("d5")), "not_allowed");
  assert.equal(decode("Message", bytesOf("6300")), null);
  assert.equal(decodeDatagram(bytesOf("6300")), null);
  const { hex, value } = golden.datagrams.cues;
  const withUnknownCue = bytesOf(hex.replace("020f00", "020f63"));
  assert.deepEqual(decodeDatagram(withUnknownCue).value.cues, value.cues.slice(1));
});

test("a message that is cut short is an error", () => {
  assert.throws(
    () => decode("Message", bytesOf(golden.vectors["Message::Status"].hex.slice(0, -2))),
    RangeError,
  );
});
