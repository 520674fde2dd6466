// The test vectors that every client of the protocol is held to.

import { readFileSync } from "node:fs";

const read = (name) =>
  JSON.parse(readFileSync(new URL(`../../../protocol/tests/${name}`, import.meta.url)));

export const golden = read("golden.json");
export const walk = read("walk.json");
export const bytesOf = (hex) => Uint8Array.from(Buffer.from(hex, "hex"));
export const hexOf = (bytes) => Buffer.from(bytes).toString("hex");
