// Unpacks a raw LZ4 block, in which terrain is sent.

import { Reader } from "./bytes.js";

/** The shortest repeat that the format can say. */
const SHORTEST_MATCH = 4;

/**
 * @param {Uint8Array} packed
 * @param {number} mostBytes
 */
export function unpackLz4(packed, mostBytes) {
  const from = new Reader(packed);
  const out = new Uint8Array(mostBytes);
  let size = 0;
  while (!from.isEmpty) {
    const token = from.u8();
    const literals = from.take(readLength(from, token >> 4));
    out.set(literals, size);
    size += literals.length;
    if (from.isEmpty) break;

    const back = from.fixed16();
    const end = size + readLength(from, token & 15) + SHORTEST_MATCH;
    if (back === 0 || back > size || end > mostBytes) throw new RangeError("damaged LZ4");
    // A repeat may overlap the bytes that it writes, so they are copied one at a time.
    for (; size < end; size++) out[size] = out[size - back];
  }
  return out.subarray(0, size);
}

/**
 * A length of 15 goes on in the following bytes, up to the first that is not 255.
 * @param {Reader} from
 * @param {number} length
 */
function readLength(from, length) {
  if (length < 15) return length;
  let byte;
  do {
    byte = from.u8();
    length += byte;
  } while (byte === 255);
  return length;
}
