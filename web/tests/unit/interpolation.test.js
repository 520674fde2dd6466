import assert from "node:assert/strict";
import { test } from "node:test";
import { Clock, MOST_AHEAD } from "../../play/game/clock.js";
import { Track } from "../../play/game/track.js";

const at = (x, more) => ({ pos: [x, 0, 0], yaw: 0, pitch: 0, teleports: 0, flight: null, ...more });

test("a body is drawn between two sightings, and turns the short way round", () => {
  const track = new Track(at(0, { yaw: 65536 - 1024 }), 10);
  track.extend(at(1, { yaw: 1024 }), 12, 9);
  const { pos, yaw } = track.poseAt(11);
  assert.equal(pos[0], 0.5);
  assert.ok(Math.cos(yaw) > 0.999999);
});

test("past its last sighting a body goes on a little, and then stops", () => {
  const track = new Track(at(0), 10);
  track.extend(at(1), 11, 9);
  assert.equal(track.poseAt(12).pos[0], 2);
  assert.equal(track.poseAt(100).pos[0], 1 + MOST_AHEAD);
});

test("a body that was teleported is never drawn on the way", () => {
  const track = new Track(at(0), 10);
  track.extend(at(30, { teleports: 1 }), 11, 9);
  assert.deepEqual(
    [10.9, 11, 12].map((moment) => track.poseAt(moment).pos[0]),
    [0, 30, 30],
  );
});

test("on an uneven link the clock never runs back, and seldom passes the newest snapshot", () => {
  const clock = new Clock();
  const framesPerTick = 3;
  const arrival = (tick) => tick * framesPerTick + [0, 1, 5, 3, 1][tick % 5];
  let [newest, late] = [0, 0];
  clock.hear(newest);
  for (let frame = 0; frame < 6000; frame++) {
    while (arrival(newest + 1) <= frame) clock.hear(++newest);
    const before = clock.moment;
    clock.advance(1 / framesPerTick);
    assert.ok(clock.moment > before && clock.moment > newest - 4);
    if (clock.moment > newest) late += 1;
  }
  assert.ok(late < 600, `${late} frames were past the newest snapshot`);
});

test("the clock stops at the tick on which the game is frozen", () => {
  const clock = new Clock();
  clock.hear(7);
  clock.hear(7);
  clock.advance(5);
  assert.equal(clock.moment, 7);
});
