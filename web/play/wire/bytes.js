// Reads and writes the protocol's primitives. docs/program/protocol-reference.md describes them under "Bytes".

const utf8 = { decoder: new TextDecoder("utf-8", { ignoreBOM: true }), encoder: new TextEncoder() };

export class Reader {
  #bytes;
  #numbers;
  #at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
    this.#numbers = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get isEmpty() {
    return this.#at === this.#bytes.length;
  }

  /**
   * Moves past `count` bytes, and returns where they began.
   * @param {number} count
   */
  #pass(count) {
    if (this.#at + count > this.#bytes.length) throw new RangeError("a message ends too soon");
    this.#at += count;
    return this.#at - count;
  }

  /** @param {number} count */
  take(count) {
    return this.#bytes.subarray(this.#pass(count), this.#at);
  }

  u8() {
    return this.#bytes[this.#pass(1)];
  }

  i8() {
    return this.#numbers.getInt8(this.#pass(1));
  }

  bool() {
    return this.u8() !== 0;
  }

  fixed16() {
    return this.#numbers.getUint16(this.#pass(2), true);
  }

  fixed32() {
    return this.#numbers.getUint32(this.#pass(4), true);
  }

  /** A u16, u32 or u64. Only ticks are u64, and a number holds 14 million years of those. */
  unsigned() {
    const first = this.u8();
    if (first < 251) return first;
    if (first === 251) return this.fixed16();
    if (first === 252) return this.fixed32();
    if (first === 253) return this.fixed32() + this.fixed32() * 2 ** 32;
    throw new RangeError(`no number starts with ${first}`);
  }

  i32() {
    const folded = this.unsigned();
    return folded % 2 === 0 ? folded / 2 : -(folded + 1) / 2;
  }

  f32() {
    return this.#numbers.getFloat32(this.#pass(4), true);
  }

  f64() {
    return this.#numbers.getFloat64(this.#pass(8), true);
  }

  bytes() {
    return this.take(this.unsigned());
  }

  text() {
    return utf8.decoder.decode(this.bytes());
  }
}

export class Writer {
  /** @type {number[]} */
  #bytes = [];

  finish() {
    return Uint8Array.from(this.#bytes);
  }

  /** @param {Iterable<number>} bytes */
  put(bytes) {
    for (const byte of bytes) this.#bytes.push(byte);
  }

  /** @param {number} value A u8 or an i8. */
  u8(value) {
    this.#bytes.push(value & 255);
  }

  /**
   * @param {number} value
   * @param {number} size How many bytes to write, lowest first.
   */
  fixed(value, size) {
    for (let byte = 0; byte < size; byte++) this.u8(Math.floor(value / 256 ** byte) % 256);
  }

  /** @param {number} value */
  unsigned(value) {
    if (value < 251) return this.u8(value);
    const [first, size] = value < 2 ** 16 ? [251, 2] : value < 2 ** 32 ? [252, 4] : [253, 8];
    this.u8(first);
    this.fixed(value, size);
  }

  /** @param {number} value */
  i32(value) {
    this.unsigned(value < 0 ? -2 * value - 1 : 2 * value);
  }

  /** @param {number} value */
  f32(value) {
    const bytes = new Uint8Array(4);
    new DataView(bytes.buffer).setFloat32(0, value, true);
    this.put(bytes);
  }

  /** @param {number} value */
  f64(value) {
    const bytes = new Uint8Array(8);
    new DataView(bytes.buffer).setFloat64(0, value, true);
    this.put(bytes);
  }

  /** @param {Uint8Array} bytes */
  bytes(bytes) {
    this.unsigned(bytes.length);
    this.put(bytes);
  }

  /** @param {string} text */
  text(text) {
    this.bytes(utf8.encoder.encode(text));
  }
}
