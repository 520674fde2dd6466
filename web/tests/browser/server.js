// A real server for one test, on loopback ports of its own.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const PROGRAMS =
  process.env.SECONDWIND_PROGRAMS ??
  fileURLToPath(new URL("../../../target/debug", import.meta.url));
const ANY_PORT = "127.0.0.1:0";
export const PATIENCE_MS = 40_000;

/** Waits until `check` gives something true, and returns that. */
export async function until(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const result = await check();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`this never held: ${check}`);
    await sleep(50);
  }
}

export class Server {
  #children = [];
  #log = [];
  #args;
  #process;

  /** `settings` are keys under `[rules]`, and `flags` are further options of `serve`. */
  static async start(test, { world = "flat", rules = {}, flags = [] } = {}) {
    const server = new Server();
    server.folder = await mkdtemp(join(tmpdir(), "secondwind-web-"));
    test.after(() => server.#stop());
    const settings = Object.entries(rules).map(([key, value]) => `--set=rules.${key}=${value}`);
    server.#args = ["serve", world, "--data=data", ...settings, ...flags];
    await server.#serve(ANY_PORT, ANY_PORT);
    return server;
  }

  /** Stops the server, and starts another from its save, on the same addresses for players. */
  async restart() {
    const closed = once(this.#process, "close");
    this.#process.kill("SIGTERM");
    await closed;
    await this.#serve(this.ready.quic, this.ready.play);
  }

  async #serve(quic, play) {
    const ports = [`--bind=${quic}`, `--play=${play}`, `--admin=${ANY_PORT}`];
    const child = (this.#process = this.#run("secondwind", [...this.#args, ...ports]));
    createInterface(child.stderr).on("line", (line) => this.#log.push(line));
    const lines = createInterface(child.stdout);
    const [ready] = await Promise.race([once(lines, "line"), once(child, "close")]);
    if (typeof ready !== "string")
      throw new Error(`the server did not start:\n${this.#log.join("\n")}`);
    this.ready = Object.fromEntries(ready.split(" ").map((word) => word.split("=")));
    this.token = (await readFile(join(this.folder, "data", "admin.token"), "utf8")).trim();
  }

  /** Stops a server that was started with `--record=take.rec`, and returns where that is shown. */
  async replay() {
    await this.command("stop");
    const child = this.#run("secondwind", ["replay", "take.rec", "--play", ANY_PORT]);
    const [line] = await once(createInterface(child.stdout), "line");
    return new URL(line.split(" ").at(-1)).host;
  }

  /** Bots join over QUIC, as PREFIX1, PREFIX2 and so on. */
  addBots(count, behaviour, prefix) {
    const { quic, fingerprint } = this.ready;
    const options = { bots: count, seconds: 300, behave: behaviour, prefix, fingerprint };
    const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
    this.#run("secondwind-sim", ["swarm", quic, ...flags]);
  }

  async command(command) {
    const response = await fetch(`http://${this.ready.admin}/api/command`, {
      method: "POST",
      headers: { authorization: `Bearer ${this.token}` },
      body: JSON.stringify({ command }),
    });
    const { result, error } = await response.json();
    if (error) throw new Error(`${command}: ${error}`);
    return result;
  }

  /** How many times an event has happened, by the server's log. */
  count(event) {
    return this.#log.filter((line) => line.includes(` ${event} tick=`)).length;
  }

  state(path) {
    return this.command(`state ${path}`);
  }

  async player(name) {
    return (await this.state("players"))[name];
  }

  #run(program, args) {
    const env = {
      ...process.env,
      SECONDWIND_HOME: join(this.folder, "keys"),
      RUST_LOG: "info,secondwind::events=debug",
    };
    const child = spawn(join(PROGRAMS, program), args, { env, cwd: this.folder });
    this.#children.push({ child, closed: once(child, "close") });
    return child;
  }

  async #stop() {
    for (const { child } of this.#children) child.kill("SIGKILL");
    await Promise.allSettled(this.#children.map(({ closed }) => closed));
    await rm(this.folder, { recursive: true });
  }
}
