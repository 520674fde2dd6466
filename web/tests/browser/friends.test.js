// Friends make a match, play it out and leave it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Person } from "./person.js";
import { Server, until } from "./server.js";

const DUEL = {
  preset: "squad",
  "admission.places": 2,
  "round.min_players": 2,
  "round.ready_seconds": 1,
  "round.restart_seconds": 300,
  "round.last_team": true,
  "round.team_choice": true,
};
const TEAMS = '--set=teams=[{ name = "red" }, { name = "blue" }]';

const codeOf = (person) => person.page.locator("#lobby-code").innerText();

test("a private match waits for its maker, and its result is the same after a reload", async (t) => {
  const flags = [TEAMS, "--matches=2", "--spectators"];
  const server = await Server.start(t, { rules: DUEL, flags });
  const ana = await Person.open(t, server.ready.play);
  await ana.page.locator("#name").fill("ana");
  await ana.page.locator("#enter-private").click();
  await ana.sees("#lobby-share", "Private match");
  await ana.sees("#lobby-goal", "be the last team left");
  const code = await codeOf(ana);
  const command = (line) => server.command(`match run ${code} ${line}`);
  const watchLink = new URL(await ana.page.locator("#lobby-watch-link").inputValue());
  assert.equal(watchLink.search, `?match=${code}&spectate`);

  await ana.click("[name=add-bot]");
  await ana.sees("#lobby-status", "The match waits for you");
  const bo = await Person.open(t, server.ready.play, { query: `?match=${code}` });
  await bo.enter("bo");
  await bo.sees("#lobby-members li", /bot1.*sits out/);
  await ana.click("[name=remove-bot]");
  for (const person of [ana, bo]) await person.click("[name=team][value=red]");
  await bo.sees("#lobby-status", "Everyone is in one team. Someone must choose another");
  await bo.click("[name=team][value=blue]");
  await bo.click("#ready");
  const readyAt = await command("state tick");
  await until(async () => (await command("state tick")) > readyAt + 40);
  await bo.sees("#lobby-status", "Waiting for ana, who made this match");
  await ana.click("#ready");

  await bo.sees(".squad", "bo");
  await command("damage bo 500");
  await command("kill bo");
  for (const [person, title] of [
    [bo, "Team red wins"],
    [ana, "Victory"],
  ]) {
    await person.sees(".summary h2", title);
    const before = await person.page.locator(".summary table").innerText();
    await person.page.reload();
    await person.sees(".summary", new RegExp(`^${title}One team is left1stredana2ndbluebo`));
    assert.equal(await person.page.locator(".summary table").innerText(), before);
    assert.equal(await person.page.locator(".click").count(), 0, "nothing covers the result");
  }
  await bo.sees(".summary tr", "bo0011");

  await ana.page.goBack();
  await ana.sees("#enter:enabled", "Play any match");
  await ana.page.goForward();
  await ana.sees("#enter:enabled", `Join match ${code}`);
  // The list would otherwise go on asking a server that has stopped.
  await ana.page.close();
});

test("whoever leaves a match, by its button or by Back, is sent to another", async (t) => {
  const server = await Server.start(t, { rules: DUEL, flags: [TEAMS, "--matches=4"] });
  server.addBots(2, "idle", "bot");
  const ana = await Person.open(t, server.ready.play);
  await ana.sees("#match-rows tr", /2none/);

  const codes = new Set();
  for (const leave of [() => ana.click("#lobby-leave"), () => ana.page.goBack(), () => {}]) {
    await ana.enter("ana");
    await ana.sees("#lobby-share", "Public match");
    codes.add(await codeOf(ana));
    await leave();
  }
  assert.equal(codes.size, 3);
  assert.ok(await ana.page.locator("#lobby-watch-link").isHidden(), "nobody may watch here");
});
