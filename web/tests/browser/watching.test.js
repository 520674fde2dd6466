// A recording in the page, and a match that is shown late.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Person } from "./person.js";
import { Server, until } from "./server.js";

async function addPlayers(server) {
  server.addBots(2, "idle", "bot");
  await until(async () => Object.keys(await server.state("players")).length === 2);
}

test("a recording is paused, wound to its marks, stepped and flown through", async (t) => {
  const rules = { preset: "squad" };
  const server = await Server.start(t, { rules, flags: ["--record=take.rec"] });
  await addPlayers(server);
  await server.command("tick freeze");
  const ticks = [];
  for (const command of ["say soon", "damage bot1 500", "revive bot1"]) {
    await server.command(command);
    ticks.push((await server.state("tick")) + 1);
    await server.command("tick step 100");
  }

  const address = await server.replay();
  assert.equal((await fetch(`http://${address}/`)).url, `http://${address}/?spectate`);
  const viewer = await Person.open(t, address, { query: "?spectate" });
  await viewer.enter("");
  await viewer.sees("#timeline-pause", "Pause");
  await viewer.keyboard.press("KeyK");
  await viewer.sees("#timeline-pause", "Play");

  await viewer.click("#timeline-marks [title$='bot1 is revived']");
  await viewer.sees("#timeline-time", new RegExp(`tick ${ticks[2] - 40}$`));
  await viewer.sees(".squad .downed", "bot1");
  await viewer.page.locator("#timeline-position").fill(String(ticks[1]));
  await viewer.sees("#timeline-time", new RegExp(`tick ${ticks[1]}$`));
  await viewer.keyboard.press("Comma");
  await viewer.sees("#timeline-time", new RegExp(`tick ${ticks[1] - 1}$`));
  await viewer.stopsSeeing(".squad .downed");

  const side = viewer.page.locator("#timeline-side");
  await side.selectOption({ label: "bot2" });
  await viewer.keyboard.press("KeyV");
  await until(async () => (await side.inputValue()) === "free");
  await viewer.keyboard.press("KeyV");
  await until(async () => (await side.locator(":checked").textContent()) === "bot2");

  await viewer.page.locator("#timeline-speed").selectOption("800");
  await viewer.sees("#timeline-time", new RegExp(`tick ${ticks[2] + 99}$`));
  assert.ok(await viewer.page.locator("#menu").isHidden());
});

test("a spectator of a match between players is told how late it is shown", async (t) => {
  const flags = ["--spectators", "--spectator-delay=1"];
  const server = await Server.start(t, { rules: { "combat.pvp": true }, flags });
  await addPlayers(server);
  const viewer = await Person.open(t, server.ready.play, { query: "?spectate" });
  await viewer.enter("");
  await viewer.sees(".watching", /Shown 1 s late.*Watching bot/);
  assert.ok(await viewer.page.locator("#timeline").isHidden());
});
