// Getting in, getting back in, and being told why not.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { test } from "node:test";
import { Person } from "./person.js";
import { Server, until } from "./server.js";

/** A relay in front of the server, whose connections can be cut. */
async function relayTo(t, address) {
  const sockets = [];
  const relay = createServer((near) => {
    const [host, port] = address.split(":");
    const far = connect(port, host);
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    far.on("close", () => near.end());
    near.pipe(far).pipe(near);
  });
  const cut = () => sockets.splice(0).forEach((socket) => socket.destroy());
  await once(relay.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    relay.close();
    cut();
  });
  return {
    address: `127.0.0.1:${relay.address().port}`,
    cut,
  };
}

test("a player is themselves again after a reload or a drop, and nobody else can be", async (t) => {
  const server = await Server.start(t);
  const relay = await relayTo(t, server.ready.play);
  const ana = await Person.open(t, relay.address);
  assert.equal(await ana.page.evaluate(() => isSecureContext), false);
  await ana.enter("ana");
  await ana.sees(".squad", "ana");
  await server.command("give ana sword");

  await ana.page.reload();
  await ana.sees(".belt [aria-label=sword]");
  relay.cut();
  await until(() => server.count("joined") === 3);
  await ana.stopsSeeing("#join");
  await ana.sees(".belt [aria-label=sword]");
  await ana.hold("w", () => until(async () => (await server.player("ana")).x > 2));

  const stranger = await Person.open(t, server.ready.play);
  await stranger.enter("ana");
  await stranger.sees("#message", "That name belongs to someone else");
  const { y, height } = await stranger.page.locator("#message").boundingBox();
  assert.ok(y + height <= stranger.page.viewportSize().height + 1, "the reason is in sight");
  await server.command("kick ana time for bed");
  await ana.sees("#message", "time for bed");
});

test("a player who was down when the server stopped is not blamed for leaving", async (t) => {
  const server = await Server.start(t);
  const ana = await Person.join(t, server, "ana");
  await server.command("damage ana 500");
  await server.restart();
  await ana.sees(".feed", "ana got disconnected while down, and died");
});

test("after a restart a player has their mouse and their aim, and their teammate is still down", async (t) => {
  const server = await Server.start(t, { rules: { preset: "squad" } });
  const ana = await Person.join(t, server, "ana");
  server.addBots(1, "idle", "bot");
  await until(async () => (await server.player("bot1"))?.online);
  await server.command("tp ana 0.5 64 40.5");
  await server.command("tp bot1 0.5 64 42.5");
  await server.command("damage bot1 500");

  await server.restart();
  await until(() => server.count("joined") === 4);
  await ana.page.waitForFunction(() => document.pointerLockElement);
  await ana.sees(".feed", "bot1 joined");
  assert.doesNotMatch(await ana.page.locator(".feed").innerText(), /left/);
  // A player who joins afresh here would face the spawn, and so walk along z.
  await ana.hold("w", () => until(async () => (await server.player("ana")).x > 1));
  assert.equal((await server.player("ana")).z, 40.5);
  const { state, online } = await server.player("bot1");
  assert.deepEqual([state, online], ["downed", true]);
});

test("a link takes a name to another browser, and a wrong one costs nothing", async (t) => {
  const server = await Server.start(t);
  const first = await Person.join(t, server, "ana");
  await first.keyboard.press("Escape");
  await first.click("#account summary");
  const link = await first.page.locator("#account-link").inputValue();

  // A tab that was refused has made up a secret, which must not outlast the link's.
  const second = await Person.open(t, server.ready.play);
  await second.enter("ana");
  await second.sees("#message", "That name belongs to someone else");
  const otherTab = await second.page.context().newPage();
  await otherTab.goto(link);
  await otherTab.locator("#enter:enabled").click();
  await otherTab.locator(".squad").waitFor();
  assert.equal(new URL(otherTab.url()).hash, "");
  await otherTab.close();
  await second.enter();
  await second.sees(".squad", "ana");
  await first.sees("#message", "You joined from another tab or device");

  await second.page.goto(link.slice(0, -1));
  await second.sees("#message", "That link is not whole");
  await second.page.goto(link.replace(/secret=.*/, `secret=${"0".repeat(64)}`));
  await second.sees("#message", "Play once to keep the name ana");
  await second.enter();
  await second.sees("#message", "That link no longer works");
  await second.enter();
  await second.sees(".squad", "ana");
});

test("a player can give up on a server that has gone", async (t) => {
  const server = await Server.start(t, { flags: ["--matches=2"] });
  const ana = await Person.join(t, server, "ana");
  // Asking a server that has stopped for its matches would log an error.
  await ana.page.route("**/matches", (route) => route.fulfill({ body: "" }));
  await server.command("stop");
  await ana.sees("#message", "Joining again");
  await ana.click("#cancel");
  await ana.sees("#enter:enabled", "Join match");
  await ana.stopsSeeing("#cancel");
});

test("a name in another script is one player's, and is what the news and `list` show", async (t) => {
  const server = await Server.start(t);
  const ana = await Person.join(t, server, "ana");
  const bo = await Person.join(t, server, "Μπο Λι");
  assert.match(JSON.stringify(await server.command("list")), /player-.*shown as ..Μπο Λι/);
  const copycat = await Person.open(t, server.ready.play);
  await copycat.enter("Μπο Λι");
  await copycat.sees("#message", "Another player here is called Μπο Λι");
  await bo.page.close();
  await ana.sees(".feed", "Μπο Λι left");
});

test("a page that loses its graphics says so, and draws again when they return", async (t) => {
  const server = await Server.start(t);
  const ana = await Person.join(t, server, "ana");
  const graphics = await ana.page.evaluateHandle(() =>
    document.getElementById("world").getContext("webgl2").getExtension("WEBGL_lose_context"),
  );
  await graphics.evaluate((context) => context.loseContext());
  await ana.sees(".click", "stopped the graphics");
  await graphics.evaluate((context) => context.restoreContext());
  await until(async () => {
    const [red, , blue] = await ana.colourAt(0.5, 0.05);
    return blue > red;
  });
});

test("a spectator follows one player and then another, and has no body", async (t) => {
  const server = await Server.start(t, { flags: ["--spectators"] });
  const spectator = await Person.open(t, server.ready.play, { query: "?spectate" });
  await spectator.enter();
  await spectator.sees(".watching", "Nobody is playing");
  server.addBots(1, "idle", "ana");
  await spectator.sees(".watching", "Watching ana1");
  server.addBots(1, "idle", "bo");
  await spectator.sees(".watching", "Next player");
  await spectator.keyboard.press("Space");
  await spectator.sees(".watching", "Watching bo1");
  assert.deepEqual(Object.keys(await server.state("players")).sort(), ["ana1", "bo1"]);
});

test("a latecomer follows the players of a full round, however far apart they are", async (t) => {
  const server = await Server.start(t, { rules: { preset: "squad", "admission.places": 2 } });
  for (const name of ["ana", "bo"]) {
    server.addBots(1, "idle", name);
    await until(async () => `${name}1` in (await server.state("players")));
    await server.command(`tp ${name}1 ${name === "ana" ? 200 : -200} 64 0`);
  }
  const cy = await Person.join(t, server, "cy");
  await cy.sees(".watching", "Watching ana1");
  await cy.keyboard.press("Space");
  await cy.sees(".watching", "Watching bo1");
});

test("a spectator who is not allowed, and a browser with no WebGL 2, are told so", async (t) => {
  const server = await Server.start(t);
  const spectator = await Person.open(t, server.ready.play, { query: "?spectate" });
  await spectator.enter();
  await spectator.sees("#message", "does not allow spectators");

  const before = () => (HTMLCanvasElement.prototype.getContext = () => null);
  const unlucky = await Person.open(t, server.ready.play, { before });
  await unlucky.sees("#message", "needs WebGL 2");
  assert.ok(await unlucky.page.locator("#enter").isDisabled());
});
