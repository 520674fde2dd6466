// A whole match: the lobby, a round with a ring, and the lobby again.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Person } from "./person.js";
import { Server } from "./server.js";

test("a player chooses in the lobby, plays outside the ring, and is back for the next", async (t) => {
  const rules = {
    "round.min_players": 1,
    "round.countdown_seconds": 1,
    "round.restart_seconds": 1,
    "ring.radius": 70,
    "ring.phases": "[{ wait_seconds = 1, close_seconds = 60, radius = 20, damage = 1 }]",
  };
  const server = await Server.start(t, { world: "island", rules });
  const ana = await Person.open(t, server.ready.play);
  await ana.enter("ana");
  await ana.sees("#lobby-status", "Waiting for everyone to be ready");
  await ana.page.waitForFunction(() => !document.pointerLockElement);

  await ana.click("[name=team][value=teal]");
  await ana.page.locator("[name=class][value=heavy]").press("Space");
  await ana.sees("#lobby-members li", /ana.*teal.*heavy.*not ready/);
  await ana.page.locator("#lobby-say").fill("/who");
  await ana.keyboard.press("Enter");
  await ana.sees("#lobby-chat", "ana (in the lobby)");
  await server.command("tick freeze");
  await ana.click("#ready");
  await ana.page.locator("#lobby-say").fill("good luck, ");
  await server.command("tick resume");

  await ana.sees(".belt [aria-label='machine gun']");
  await ana.keyboard.type("xavier\n");
  await ana.sees(".chat", "good luck, xavier");
  await ana.sees(".hint", "Keys and settings");
  assert.equal((await server.player("ana")).team, "teal");
  await ana.sees(".time-left", "left");
  await ana.sees(".ring-phase", "Ring 1 of 1 is closing");
  await ana.sees(".banner", "Outside the ring");
  await ana.sees(".marker.safety", "Safety");

  await ana.keyboard.press("Escape");
  await ana.click("#resume");
  await ana.keyboard.type("\nwell ");
  await server.command("kill ana");
  await ana.sees("#lobby-members li", /ana.*teal.*heavy.*not ready/);
  await ana.keyboard.type("played\n");
  await ana.sees("#lobby-chat", "well played");
  await ana.click("[name=team][value=red]");
  await ana.sees("#lobby-members li", /ana.*red/);
  assert.ok(await ana.page.locator("#menu").isHidden());
});
