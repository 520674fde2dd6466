import assert from "node:assert/strict";
import { test } from "node:test";
import { circleAt, wayInto } from "../../play/game/ring.js";
import { View } from "../../play/game/view.js";
import { minimap } from "../../play/hud/minimap.js";
import { ringText, ringWarning } from "../../play/hud/ring.js";

const RING = {
  phase: 2,
  phases: 3,
  from: { x: 0, z: 0, radius: 50 },
  to: { x: 20, z: 0, radius: 10 },
  closes: 1400,
  closed: 1600,
  damage: 4,
};

function viewAt(moment, place, card = {}, ring = RING) {
  const view = new View(false);
  const mate = { marker: null };
  view.receive({ is: "Status", value: { id: 1 } });
  view.receive({ is: "Player", value: { id: 1, state: "alive", duel: null, mate, ...card } });
  view.receive({ is: "Teleport", value: { number: 1, to: place } });
  view.receive({ is: "Ring", value: ring });
  view.clock.moment = moment;
  return view;
}

test("the ring waits, shrinks evenly and then stays", () => {
  assert.deepEqual(circleAt(RING, 0), RING.from);
  assert.deepEqual(circleAt(RING, 1500), { x: 10, z: 0, radius: 30 });
  assert.deepEqual(circleAt(RING, 9000), RING.to);
  assert.deepEqual(circleAt({ ...RING, closed: 1400 }, 1400), RING.to);
});

test("the way into a circle leads to its nearest point, at the same height", () => {
  assert.equal(wayInto(RING.to, [25, 64, 5]), null);
  assert.deepEqual(wayInto(RING.to, [20, 70, -40]), { at: [20, 70, -10], far: 30 });
  assert.deepEqual(wayInto({ x: 1, z: 2, radius: 0 }, [1, 64, 2]), { at: [1, 64, 2], far: 0 });
});

test("the HUD counts to the ring's next change", () => {
  const textAt = (moment) => ringText(viewAt(moment, [0, 64, 0]));
  assert.equal(textAt(1), "Ring 2 of 3 closes in 1:10");
  assert.equal(textAt(1500), "Ring 2 of 3 is closing: 0:05");
  assert.equal(textAt(1600), "Ring 2 of 3 has closed");
});

test("those whom the ring hurts are warned, and nobody else", () => {
  const [inside, outside] = [
    [0, 64, 0],
    [0, 64, 62],
  ];
  const warning = "Outside the ring by 12 m: 4 damage a second";
  assert.equal(ringWarning(viewAt(0, inside)), null);
  assert.equal(ringWarning(viewAt(0, outside)), warning);
  assert.equal(ringWarning(viewAt(0, outside, { state: "downed" })), warning);
  assert.equal(ringWarning(viewAt(0, outside, { state: "dead", duel: 2 })), null);
  const inLimbo = { state: "downed", mate: { marker: { limbo: true, at: { x: 0, y: 64, z: 0 } } } };
  assert.equal(ringWarning(viewAt(0, outside, inLimbo)), null);
  const last = { ...RING, to: { x: 0, z: 0, radius: 0 } };
  assert.match(ringWarning(viewAt(1600, inside, {}, last)), /^Nowhere is safe/);
});

test("the map turns with the player, so that ahead is up", () => {
  const ownPlace = (yaw) => {
    const map = minimap({ view: viewAt(0, [0, 64, 0]), camera: { aim: { yaw } } });
    const [, right, down] = /^M(\S+) (\S+)m/.exec(map.children.at(-1).props.d);
    return [right, down].map((value) => Math.sign(Number(value)) + 0);
  };
  // Facing the circle puts the player below it. After a turn to the right it is on their left.
  assert.deepEqual(ownPlace(0), [0, 1]);
  assert.deepEqual(ownPlace(Math.PI / 2), [1, 0]);
});
