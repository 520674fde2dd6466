// A server of many matches.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Person } from "./person.js";
import { Server } from "./server.js";

test("a friend follows the link to a private match, which a reload keeps until it closes", async (t) => {
  // The lobby draws no world, which keeps this quick.
  const rules = { preset: "squad", "round.min_players": 4 };
  const server = await Server.start(t, { rules, flags: ["--matches=3"] });
  await server.command("match create flat --id open");
  const ana = await Person.open(t, server.ready.play);
  await ana.sees("#match-rows", "open");
  await ana.page.locator("#name").fill("ana");
  await ana.click("#enter-private");
  await ana.sees("#lobby-members", "ana");
  const code = await ana.page.locator("#lobby-code").innerText();

  await ana.page.locator("#lobby-copy").press("Enter");
  await ana.sees("#lobby-copy", "Copied");
  await ana.page.locator("#lobby-say").press("ControlOrMeta+V");
  const link = new URL(await ana.page.locator("#lobby-say").inputValue());
  const bo = await Person.open(t, server.ready.play, { query: link.search });
  await bo.sees("#enter", `Join match ${code}`);
  await bo.enter("bo");
  await bo.sees("#lobby-members", "ana");

  await ana.page.reload();
  await ana.sees("#lobby-members", "bo");
  await ana.click("[name=add-bot]");
  await bo.sees("#lobby-members", "bot1");
  assert.equal(await bo.page.locator("[name$=-bot]").count(), 0);
  await ana.click("[name=remove-bot]");
  await bo.sees("#lobby-members", "2 players");
  await bo.click("#lobby-leave");
  await bo.page.locator("#code").fill(`${link.origin}/#account=bo&secret=00`);
  await bo.sees("#enter", "Play any match");
  await bo.page.locator("#code").fill(link.href);
  await bo.sees("#enter", `Join match ${code}`);
  await bo.page.locator("#name").press("Enter");
  await bo.sees("#lobby-members", "ana");
  assert.match(await server.command("match list"), /^2 of 3 matches/);

  await server.command(`match close ${code}`);
  await ana.sees("#message", "An operator has closed this match");
  await ana.sees("#match-rows", "open");
  // The list would otherwise go on asking a server that has stopped.
  await Promise.all([ana.page.close(), bo.page.close()]);
});
