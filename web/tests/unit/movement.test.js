import assert from "node:assert/strict";
import { test } from "node:test";
import { step } from "../../play/game/movement.js";
import { Prediction } from "../../play/game/prediction.js";
import { firstBlock } from "../../play/game/sight.js";
import { BLOCK } from "../../play/game/terrain.js";
import { walk } from "./vectors.js";

const course = {
  blockAt(...point) {
    const cell = point.map(Math.floor);
    const holds = ([low, high]) => cell.every((it, axis) => low[axis] <= it && it <= high[axis]);
    return BLOCK[walk.boxes.findLast(holds)?.[2] ?? "air"];
  },
};

test("the walk ends each of its legs on the same bits as the server's", () => {
  let body = walk.start;
  assert.ok(walk.steps.length > 0);
  for (const leg of walk.steps) {
    for (let tick = 0; tick < leg.ticks; tick++) body = step(course, body, leg.input, walk.gait);
    assert.deepEqual(body, leg.body);
  }
});

const EAST = { x: 127, z: 0, jump: false, sprint: false };
const own = (x, input, teleport = 1) => ({
  teleport,
  input,
  queued: 0,
  early: 0,
  gait: { walk: 5, sprint: 6, jumps: true },
  body: { pos: [x, 10, 0.5], rise: 0, fallen: 0 },
});

function afterThreeSteps() {
  const prediction = new Prediction(course);
  prediction.reconcile(own(-2, 0));
  for (let tick = 0; tick < 3; tick++) prediction.push(EAST);
  return prediction;
}

test("inputs move the body at once, and are replayed on top of the server's correction", () => {
  const prediction = afterThreeSteps();
  assert.equal(prediction.body.pos[0], -1.25);
  assert.equal(prediction.lastMove(), 3);

  prediction.reconcile(own(-2, 1));
  assert.equal(prediction.body.pos[0], -1.5);
  assert.deepEqual(prediction.batch(), { teleport: 1, newest: 3, inputs: [EAST, EAST] });
  assert.equal(prediction.drawnAt(1)[0], -1.25, "the picture does not jump");
  prediction.fadeCorrections(10);
  assert.equal(prediction.drawnAt(1)[0], -1.5);
});

test("a teleport drops the inputs, and a snapshot from before it is ignored", () => {
  const prediction = afterThreeSteps();
  prediction.teleport(2, [2.5, 10, 0.5]);
  prediction.reconcile(own(-2, 1));
  assert.deepEqual(prediction.body.pos, [2.5, 10, 0.5]);
  assert.deepEqual(prediction.batch(), { teleport: 2, newest: 3, inputs: [] });
});

test("a line of sight passes through water and stops at the first block", () => {
  const hit = firstBlock(course, [7.5, 8, 0.5], [0, -1, 0], 10);
  assert.deepEqual(hit, { far: 5, cell: { x: 7, y: 2, z: 0 }, before: { x: 7, y: 3, z: 0 } });
  assert.equal(firstBlock(course, [7.5, 8, 0.5], [0, -1, 0], 4), null);
});
