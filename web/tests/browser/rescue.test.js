// One goes down and another brings them back, in each style of rescue.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Person } from "./person.js";
import { Server, until } from "./server.js";

const [HEARTBEAT_HZ, FIRST_RESCUE_NOTE_HZ, TICK_HZ, STING_HZ] = [85, 330, 1320, 233];

async function twoPeople(t, options) {
  const server = await Server.start(t, options);
  const ana = await Person.join(t, server, "ana");
  const bo = await Person.join(t, server, "bo");
  return { server, ana, bo };
}

const reaches = (server, name, state) =>
  until(async () => (await server.player(name))?.state === state);

/** Has `person` walk straight ahead, into a wall that stops them beside whoever lies at x = 0.5. */
async function walkUp(server, person, prompt) {
  await server.command("fill -3 64 7 3 66 7 wood");
  await person.turn({ right: 90 });
  await person.hold("w", () => person.sees(".prompt.ready", prompt));
}

test("a teammate walks up and holds to revive, is told why a try was cut short, and goes on", async (t) => {
  const rules = { preset: "squad", "down.seconds": 300, "revive.channel_seconds": 4 };
  const { server, ana, bo } = await twoPeople(t, { rules });
  await ana.sees(".rules", /holding E for 4\ss/);
  const saturation = async () => {
    const colour = await bo.colourAt(0.5, 0.4);
    return Math.max(...colour) - Math.min(...colour);
  };
  const standing = await saturation();

  await server.command("tp bo 0.5 64 6.5");
  await server.command("damage bo 500");
  await bo.sees(".downed-panel", "You are down");
  await bo.sees(".downed-panel", "ana is nearest: 6 m");
  await bo.hears(HEARTBEAT_HZ);
  assert.ok((await saturation()) < 0.7 * standing, "the colour drains");
  await ana.sees(".marker.fallen", /bo6 m · \d+ s/);
  await bo.keyboard.press("h");
  await ana.sees(".marker.fallen", "Help!");

  await walkUp(server, ana, /Hold.*Revive bo/);
  await ana.hold("e", () => until(() => server.count("revive_started") === 1));
  await bo.sees(".failure", "ana let go");
  await ana.hold("e", async () => {
    await until(() => server.count("revive_started") === 2);
    await server.command("damage ana 1");
    await ana.sees(".failure", "Interrupted by a hit");
    await Promise.all([
      ana.sees(".prompt.working", "Reviving bo"),
      bo.sees(".downed-panel", "ana is reviving you"),
    ]);
    await bo.sees(".headline", "Revived by ana");
  });
  await ana.hears(FIRST_RESCUE_NOTE_HZ * 2 ** (6 / 12));
  await reaches(server, "bo", "alive");
  await bo.stopsSeeing(".downed-panel");
});

test("a gravestone is dug up with the mouse, and its owner can give up instead", async (t) => {
  const { server, ana, bo } = await twoPeople(t, { rules: { "down.seconds": 300 } });
  await bo.sees(".rules", "Leaving or reloading while down kills you");
  await server.command("class bo medic");
  await bo.sees(".rules", /A medic revives in 4\ss from 12\sm/);
  await server.command("tp bo 0.5 64 3.5");
  await server.command("damage bo 500");
  await bo.sees(".downed-panel", "You are in limbo");
  await bo.sees(".stars .icon");
  await bo.sees("[role=timer]", /^\d+$/);
  await ana.sees(".prompt.ready", "Dig bo out");

  await ana.turn({ right: 90, down: 20 });
  await ana.mouse.down();
  await bo.sees(".headline", "Revived by ana");
  await ana.mouse.up();
  await reaches(server, "bo", "alive");

  await until(async () => !(await server.player("bo")).invulnerable);
  await server.command("damage bo 500");
  await bo.sees(".downed-panel", "Hold to give up");
  await bo.hold("g", () => ana.sees(".feed", "bo gave up"));
  assert.equal((await server.player("bo")).deaths, 1);
});

test("a medic gives what the panel asks for, until the patient wakes", async (t) => {
  const flags = [
    "bandage.treatment.seconds=1",
    "bandage.treatment.heal=50",
    "epinephrine.treatment.resilience.seconds=2",
  ];
  const rules = {
    preset: "casualty",
    "medical.bleed_per_damage": 0.002,
    "medical.faint_resilience": 60,
    "round.restart_seconds": 300,
  };
  const { server, ana, bo } = await twoPeople(t, {
    rules,
    flags: flags.map((flag) => `--set=items.${flag}`),
  });
  await server.command("tp bo 0.5 64 6.5");
  await server.command("give ana bandage");
  await server.command("damage bo 500 --zone torso");
  await bo.sees(".downed-panel", "You are unconscious");

  await walkUp(server, ana, "Treat bo with bandage");
  await ana.sees(".patient", "Bleeding 0.2 a second");
  await ana.sees(".patient .torso.bad", "1");
  await ana.sees(".patient", "Needs next: bandage");
  await ana.hold("e", () => ana.sees(".patient", "Not bleeding"));

  await ana.sees(".prompt.refused", "You have no epinephrine");
  await server.command("give ana epinephrine");
  await ana.hold("e", () => bo.sees(".headline", "Back on your feet"));
  await reaches(server, "bo", "alive");

  // A fall that only stuns leaves no wound to treat.
  await server.command("health bo 100");
  await until(async () => !(await server.player("bo")).invulnerable);
  await server.command("damage bo 60 --cause fall --zone left_leg");
  for (const person of [ana, bo])
    await person.sees(".patient .next", /^Will wake unaided in \d+ s$/);
  await server.command("win players");
  await ana.page.reload();
  await ana.sees(".summary", /^Victory.*Won by ana, boLeft behind: bo/);
  await ana.sees(".summary tr", "ana0100");
});

test("a person and a bot on QUIC revive each other, the person with one tap", async (t) => {
  const rules = { preset: "squad", "down.seconds": 200, "revive.channel_seconds": 2 };
  const server = await Server.start(t, { rules });
  const ana = await Person.join(t, server, "ana");
  server.addBots(1, "medic", "bot");
  await ana.sees(".squad", "bot1");
  await ana.keyboard.press("Escape");
  await ana.click("#tap_revive");
  await ana.click("#extended_bleed_out");
  await ana.sees("#menu-rules", /downs you for up to 300\ss/);
  await ana.keyboard.press("Escape");
  await ana.stopsSeeing("#menu");

  await server.command("damage bot1 500");
  const { x, y, z } = await server.player("bot1");
  await server.command(`tp ana ${x - 1} ${y} ${z}`);
  await ana.sees(".prompt.ready", /Tap.*Revive bot1/);
  await ana.keyboard.press("e");
  await ana.sees(".feed", "ana revived bot1");

  await server.command("damage ana 500");
  assert.ok((await server.player("ana")).seconds_left > 200, "her bleed-out is the longer one");
  await ana.sees(".headline", "Revived by bot1");
});

test("a self-revive, a drag, a bleed-out and a wipe end in the round's summary", async (t) => {
  const rules = {
    preset: "tactical",
    "down.seconds": 12,
    "self_revive.seconds": 1,
    "revive.invulnerable_seconds": 0,
    "lives.shared": 2,
    "round.restart_seconds": 300,
  };
  const { server, ana, bo } = await twoPeople(t, { rules });
  await server.command("give bo revive_kit");
  await server.command("tp bo 2 64 0.5");
  await server.command("damage bo 500");
  await bo.sees(".prompt.ready", "Revive yourself");
  await bo.hold("e", () => ana.sees(".feed", "bo got up"));

  await server.command("damage bo 500");
  await ana.sees(".prompt.ready", "Drag bo");
  await ana.hold("f", async () => {
    await ana.sees(".prompt.working", "Dragging bo");
    await ana.hold("s", () => until(async () => (await server.player("bo")).x < 1));
    const sky = await bo.colourAt(0.5, 0.3);
    assert.ok(
      Math.min(...sky) > 120,
      `bo sees the sky and not the inside of ana, but it is ${sky}`,
    );
  });
  await bo.hears(TICK_HZ);
  await bo.sees(".watching", "You bled out");
  await bo.sees(".watching", "Watching ana");
  const panel = await bo.page.locator(".watching").boundingBox();
  assert.ok(panel.x > 0.55 * bo.page.viewportSize().width, "the panel is clear of ana");
  await ana.sees(".lives", "1 shared life");

  await server.command("kill ana");
  await bo.sees(".summary", "Defeat");
  await bo.hears(STING_HZ);
  const counts = bo.page.locator(".summary tr", { hasText: "bo" }).locator("td");
  assert.deepEqual(await counts.allTextContents(), ["0", "0", "2", "1"]);
});
