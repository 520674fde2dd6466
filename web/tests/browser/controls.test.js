// What the keys and the mouse do in the world, as the server and another player see it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Person } from "./person.js";
import { Server, until } from "./server.js";

test("a player digs, builds, shoots, strikes and swims", async (t) => {
  const server = await Server.start(t, { rules: { preset: "squad" } });
  const ana = await Person.join(t, server, "ana");
  const items = async () => (await server.player("ana")).items;

  await server.command("setblock 3 65 0 wood");
  await server.command("fill 4 64 -1 4 66 1 bedrock");
  await until(async () => {
    const [red, , blue] = await ana.colourAt(0.5, 0.5);
    return red > blue + 40;
  });
  await ana.hold("c", () => ana.sees(".belt [aria-label=wood]"));
  await ana.keyboard.press("1");
  await ana.sees(".health", "wood");
  await ana.mouse.down({ button: "right" });
  await ana.mouse.up({ button: "right" });
  await until(async () => !(await items()).wood);
  await server.command("fill 3 64 -1 4 66 1 air");

  for (const gift of ["rifle", "bullet 30", "sword"]) await server.command(`give ana ${gift}`);
  await ana.sees(".belt [aria-label=sword]");
  const defeat = async (slot, weapon, x) => {
    await server.command(`summon dummy ${x} 64 0.5 --tag ${weapon}_dummy`);
    await ana.keyboard.press(slot);
    await ana.sees(".health", weapon);
    await ana.sees(".aimed-at", "dummy");
    await server.command(`damage ${weapon}_dummy 80`);
    await ana.mouse.down();
    await until(async () => !(await server.state("npcs"))[`${weapon}_dummy`]?.health);
    await ana.mouse.up();
    await ana.stopsSeeing(".aimed-at");
  };
  await defeat("1", "rifle", 6.5);
  assert.ok((await items()).bullet < 30);
  await ana.keyboard.press("x");
  await ana.stopsSeeing(".belt [aria-label=rifle]");
  await defeat("2", "sword", 2.5);

  await server.command("fill -2 58 -2 2 63 2 water");
  await ana.sees(".chips", "Air for");
  await until(async () => (await server.player("ana")).y < 60);
  await ana.hold("Space", () => until(async () => (await server.player("ana")).y > 63));

  // One tap climbs out of a ford.
  await server.command("fill -2 58 -2 2 62 2 sand");
  await server.command("tp ana 2.7 63 0.5");
  await ana.hold("w", async () => {
    await ana.stopsSeeing(".chips :text('Air for')");
    await until(async () => (await server.player("ana")).y === 63);
    await ana.keyboard.press("Space");
    await until(async () => (await server.player("ana")).x > 4);
  });
});

test("chat and names stay text, pings are shown, and danger is announced", async (t) => {
  const rules = { preset: "squad", "revive.warning_seconds": 0, "finisher.windup_seconds": 60 };
  const server = await Server.start(t, { rules });
  const ana = await Person.join(t, server, "ana");
  const bo = await Person.join(t, server, "<i>Бо</i>");
  await ana.sees(".squad", "<i>Бо</i>");

  await bo.keyboard.press("Enter");
  await bo.keyboard.type("<img src=x> wasd");
  await bo.keyboard.press("Enter");
  await ana.sees(".chat", "<i>Бо</i>: <img src=x> wasd");
  assert.equal(await ana.page.locator("#hud img, #hud i").count(), 0);
  const typist = Object.keys(await server.state("players")).find((name) => name !== "ana");
  assert.equal((await server.player(typist)).x, 0.5, "typing does not move her");

  for (const verb of ["banner", "tell ana", "line ana"]) await server.command(`${verb} <i>Run</i>`);
  for (const part of [".proclamation", ".chat", ".line"]) await ana.sees(part, "<i>Run</i>");
  assert.equal(await ana.page.locator("#hud i").count(), 0);
  await server.command("line ana");
  await ana.stopsSeeing(".line");

  await bo.turn({ down: 10 });
  await bo.keyboard.press("q");
  await ana.sees(".marker.ping", "9 m");

  await server.command(`tp ${typist} 200 64 200`);
  await server.command("summon raider 0.5 64 2.5 --tag behind");
  await ana.sees(".hurt");
  const turn = await ana.page
    .locator(".hurt")
    .first()
    .evaluate((arc) => parseFloat(arc.style.getPropertyValue("--turn")));
  assert.ok(
    Math.abs(turn - Math.PI / 2) < 0.3,
    `the hit came from her right, and not from ${turn}`,
  );
  await server.command("remove behind");

  await server.command("damage ana 500");
  await server.command("summon elite 2.5 64 0.5");
  await ana.sees(".finisher", "Elite is finishing you");
  await bo.sees(".marker.fallen", "Being finished!");
  await server.command("revives off");
  await bo.sees(".banner", "No revives");
});

test("an enemy is finished, and called back at a pad by their teammate", async (t) => {
  const rules = {
    preset: "royale",
    "beacon.seconds": 1,
    "finisher.windup_seconds": 1,
    "round.last_team": false,
  };
  const flags = ["--set=pads=[[20, 64, 20], [30, 64, 20], [40, 64, 20], [50, 64, 20]]"];
  const server = await Server.start(t, { rules, flags });
  const ana = await Person.join(t, server, "ana");
  server.addBots(2, "idle", "bot");
  await ana.sees(".squad", "bot1");
  await ana.sees(".squad", "bot2");
  for (const bot of ["bot1", "bot2"]) await server.command(`team ${bot} rivals`);

  await server.command("tp bot1 2 64 0.5");
  await server.command("damage bot1 500");
  await ana.sees(".prompt.ready", "Finish bot1");
  await ana.hold("f", () => until(async () => (await server.player("bot1")).state === "dead"));

  await server.command("team ana rivals");
  await server.command("tp ana 10.5 64 20.5");
  await ana.sees(".marker.pad", "Pad · 10 m");
  assert.equal(await ana.page.locator(".marker.pad").count(), 2, "only the nearest are marked");
  assert.deepEqual(await ana.page.locator(".marker.pad small:visible").allTextContents(), [
    "Pad · 10 m",
  ]);
  await server.command("tp ana 19.5 64 20.5");
  await ana.sees(".prompt.ready", "Call bot1 back");
  await ana.hold("e", () => until(async () => (await server.player("bot1")).state === "alive"));
});

test("the volume, the sensitivity and the keys outlast a reload, and the new ones work", async (t) => {
  const server = await Server.start(t);
  const ana = await Person.join(t, server, "ana");
  await ana.keyboard.press("Escape");
  await ana.page.locator("#volume").press("Home");
  await ana.page.locator("#sensitivity").press("End");
  await ana.click("#keys [value=forward]");
  await ana.keyboard.press("1");
  await ana.sees("#keys-advice", "That key has another use");
  await ana.keyboard.press("e");
  await ana.sees("#keys [value=help]", "W");
  await ana.click("#keys [value=call]");
  await ana.keyboard.press("Space");
  await ana.sees("#keys [value=jump]", "H");
  await ana.sees("#keys [value=call]", "Space");
  await ana.page.reload();
  await ana.sees(".squad", "ana");
  assert.equal(await ana.page.locator("#volume").inputValue(), "0");

  await ana.click("#world");
  await ana.turn({ right: 30 });
  await ana.hold("e", () => until(async () => (await server.player("ana")).z > 3));
  const { x } = await server.player("ana");
  assert.ok(Math.abs(x - 0.5) < 0.5, `thrice 30 degrees is a right angle, but x is ${x}`);
  await server.command("damage ana 500");
  await ana.sees(".downed-panel", /Space\s*Call for help/);
});
