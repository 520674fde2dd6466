import assert from "node:assert/strict";
import { test } from "node:test";
import { BLOCK, FILLED_WITH, Terrain } from "../../play/game/terrain.js";
import { meshOf } from "../../play/render/mesh.js";

/** Nine columns of stone up to y = 16, with these blocks set in them. */
function ground(...edits) {
  const terrain = new Terrain();
  for (const x of [-1, 0, 1]) {
    for (const z of [-1, 0, 1]) {
      const sections = Array.from(
        { length: 20 },
        (_, at) => FILLED_WITH[at ? BLOCK.air : BLOCK.stone],
      );
      terrain.columns.set(`${x} ${z}`, { x, z, sections, needsMesh: false });
    }
  }
  terrain.apply({ is: "Edits", value: edits.map(([x, y, z, block]) => [{ x, y, z }, block]) });
  return terrain;
}

function faces(terrain) {
  const { solid, water } = meshOf(terrain, terrain.column(0, 0));
  return { solid: solid.length / 16, water: water.length / 16 };
}

test("only the faces that can be seen are meshed", () => {
  assert.deepEqual(faces(ground()), { solid: 256, water: 0 });
  assert.deepEqual(faces(ground([5, 16, 5, "wood"])), { solid: 260, water: 0 });
  assert.deepEqual(faces(ground([5, 15, 5, "water"], [6, 15, 5, "water"])), {
    solid: 262,
    water: 2,
  });
});

test("a hole at the edge of one column bares a face of the next, and no other column changes", () => {
  const terrain = ground([-1, 15, 5, "air"]);
  assert.ok(terrain.column(0, 0).needsMesh);
  assert.equal(faces(terrain).solid, 257);
  assert.equal(terrain.blockAt(15, 15, 5), BLOCK.stone);
});
