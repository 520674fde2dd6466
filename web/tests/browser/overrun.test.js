// Effects, pins and markers, as a person meets them.

import { test } from "node:test";
import { Person } from "./person.js";
import { Server, until } from "./server.js";

test("a pinned person is marked and freed by hand, and sees their limp and a marker", async (t) => {
  const flags = ["--set=stages=[]", "--set=npcs.stalker.weapon.damage=0.01"];
  const rules = { "pin.stagger_seconds": 999 };
  const server = await Server.start(t, { world: "overrun", rules, flags });
  const ana = await Person.join(t, server, "ana");
  const bo = await Person.join(t, server, "bo");
  await server.command("tp bo 30.5 64 0.5");
  await server.command("summon stalker 1.5 64 0.5");
  await ana.sees(".prompt.pinned", "Pinned by stalker");
  await bo.sees(".marker.fallen", "Pinned!");

  const { x, y, z } = await server.player("ana");
  await server.command(`tp bo ${x - 1} ${y} ${z}`);
  await bo.sees(".prompt.ready", "Free ana");
  await bo.hold("e", () => until(() => server.count("freed")));
  await ana.sees(".feed", "bo freed ana");

  await server.command("damage ana 70");
  await ana.sees(".chips", "Limp");
  await server.command("mark players Boat 9.5 64 0.5");
  await ana.sees(".marker", "Boat");
});
