// Stops a test's server, and starts another from its save.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { until } from "./server.js";

const PROGRAMS =
  process.env.SECONDWIND_PROGRAMS ??
  fileURLToPath(new URL("../../../target/debug", import.meta.url));

/** Runs `meanwhile` with the address of the new server's page. The world is `flat`, as it comes. */
export async function afterRestart(server, meanwhile) {
  await server.command("stop");
  const ports = ["--bind", "--admin", "--play"].flatMap((option) => [option, "127.0.0.1:0"]);
  const args = ["serve", "flat", "--data", join(server.folder, "data"), ...ports];
  let child, closed;
  // A start is refused until the old server has let go of the folder.
  const ready = await until(async () => {
    child = spawn(join(PROGRAMS, "secondwind"), args, { stdio: ["ignore", "pipe", "ignore"] });
    closed = once(child, "close");
    const [line] = await Promise.race([once(createInterface(child.stdout), "line"), closed]);
    return typeof line === "string" && line;
  });
  try {
    await meanwhile(/ play=(\S+)/.exec(ready)[1]);
  } finally {
    child.kill("SIGKILL");
    await closed;
  }
}
