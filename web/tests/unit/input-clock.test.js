import assert from "node:assert/strict";
import { test } from "node:test";
import { InputClock } from "../../play/game/input-clock.js";

// Plays 400 inputs against a server that applies one a tick. Returns when each was made, and how early it was.
function play(arrivalOf) {
  const clock = new InputClock();
  const [inputs, reports] = [[], []];
  let [now, tick] = [7, 0];
  for (let number = 1; number <= 400; number++) {
    while (reports[0]?.tick * 50 < now) {
      const report = reports.shift();
      clock.noteReport(report.number, report.early * 1000, report.tick);
    }
    clock.noteInput(number);
    const arrival = arrivalOf(now, number);
    tick = Math.max(tick + 1, Math.floor(arrival / 50) + 1);
    const early = tick * 50 - arrival;
    reports.push({ number, tick, early });
    inputs.push({ now, early });
    now += clock.endTick(number + 1);
  }
  return inputs;
}

const earliestFrom = (time, inputs) =>
  Math.max(...inputs.filter(({ now }) => now >= time).map(({ early }) => early));

test("inputs land just before the tick, and again three seconds after a stall", () => {
  const inputs = play((now) => (now > 9700 && now < 10000 ? 10010 : now + 10));
  assert.ok(earliestFrom(10000, inputs) > 200);
  assert.ok(earliestFrom(13000, inputs) < 3);
});

test("the margin covers the jitter, and no more", () => {
  const earliest = earliestFrom(
    5000,
    play((now, number) => now + ((number * 8) % 21)),
  );
  assert.ok(earliest > 20 && earliest < 23, `${earliest}`);
});
