import assert from "node:assert/strict";
import { test } from "node:test";
import { BEASTS, addBeast } from "../../play/render/figures.js";

test("a hound stands on four legs, lower than a person's chest", () => {
  const heights = [];
  const add = (frame, [x, y, z]) => heights.push(frame.moved(x, y, z).origin[1]);
  const boxes = { add, addAll: (frame, parts) => parts.forEach((part) => add(frame, part)) };
  addBeast(boxes, { pos: [0, 0, 0], yaw: 0, stride: 0, swing: 0 }, BEASTS.get("hound"));
  assert.equal(heights.filter((height) => height < 0.3).length, 4);
  assert.ok(Math.max(...heights) < 1.2);
});
