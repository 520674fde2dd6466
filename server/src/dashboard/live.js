// Feeds the page from the server that it came from.

// In milliseconds.
const SCENE_EVERY = 100;
const RETRY_AFTER = 1000;
const TILE_LASTS = 1000;
const MOST_TILES = 1500;

const sleep = (time) => new Promise((wake) => setTimeout(wake, time));

/** The last two scenes, and when the later came. The map is drawn between them. */
let film = null;
/** The admin token, while there is one that has not been refused. */
let token = null;

function useToken(offered) {
  token = offered.trim();
  sessionStorage.setItem("token", token);
  byId("login").close();
}

function askForToken(why) {
  token = null;
  sessionStorage.removeItem("token");
  setText(byId("login-error"), why);
  byId("token").value = "";
  byId("login").showModal();
}

/** Takes the token out of the address, where it would show in screenshots and bookmarks. */
function findToken() {
  const offered =
    new URLSearchParams(location.hash.slice(1)).get("token") ?? sessionStorage.getItem("token");
  history.replaceState(null, "", location.pathname);
  if (!offered) askForToken("");
  else if (/^[!-~]+$/.test(offered)) useToken(offered);
  else askForToken("That token is wrong.");
}

/** Paths are relative, so that the page also works behind a proxy's prefix. */
async function ask(path, { headers, ...options } = {}) {
  const sent = token;
  const response = await fetch(path, {
    ...options,
    headers: { ...headers, Authorization: `Bearer ${sent}` },
  });
  if (response.status === 401 && sent === token) askForToken("That token is wrong.");
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/** Does `job` again and again, while there is a token and someone may be looking. */
async function keep(pause, job, failed) {
  for (;;) {
    try {
      if (token !== null && !document.hidden) await job();
      await sleep(pause);
    } catch {
      failed?.();
      await sleep(RETRY_AFTER);
    }
  }
}

/** By key, the tiles that the map has: their text, and the revision and time of their fetch. */
const fetched = new Map();

async function fetchScene() {
  const to = await (await ask("api/scene")).json();
  const came = performance.now();
  film = {
    from: film?.to ?? to,
    to,
    came,
    gap: clamp(came - (film?.came ?? 0), 1, 3 * SCENE_EVERY),
  };
  document.title = `${to.world} · Secondwind`;
  setText(byId("world"), to.world);
  showText(byId("link"), "");
  showPanels(to);
}

function lostTouch() {
  showText(byId("link"), token !== null && "The server does not answer. Trying again…");
  // A server that comes back counts revisions afresh, and may have another world.
  fetched.forEach((tile) => (tile.revision = null));
}

async function fetchTiles() {
  if (!film) return;
  const { border, terrain_revision: revision } = film.to;
  const isDue = ({ key }) => {
    const had = fetched.get(key);
    return !had || (had.revision !== revision && performance.now() - had.when > TILE_LASTS);
  };
  const age = ({ key }) => fetched.get(key)?.when ?? 0;
  const due = map.camera
    .tiles(border)
    .filter(isDue)
    .sort((a, b) => age(a) - age(b));
  for (const { x, z, key } of due.slice(0, 8)) {
    const text = await (await ask(`api/terrain?x=${x}&z=${z}`)).text();
    if (text !== fetched.get(key)?.text) map.terrain.put(JSON.parse(text));
    fetched.set(key, { text, revision, when: performance.now() });
  }
  if (fetched.size > MOST_TILES) {
    const inView = new Set(map.camera.tiles(border).map(({ key }) => key));
    for (const key of [...fetched.keys()].filter((key) => !inView.has(key))) {
      fetched.delete(key);
      map.terrain.forget(key);
    }
  }
}

/** Reads the stream by hand, because an `EventSource` cannot send the token. */
async function followEvents() {
  const response = await ask("api/events", { headers: { "Last-Event-ID": "0" } });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [records, unfinished] = [[], ""];
  feed.show(records);
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (unfinished + read.value).split("\n");
    unfinished = lines.pop();
    records = records.concat(
      lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice(5))),
    );
    const kept = new Set([
      ...records.filter(isNotable).slice(-MOST_LINES),
      ...records.slice(-MOST_LINES),
    ]);
    records = records.filter((record) => kept.has(record));
    feed.show(records);
  }
}

/** The server's counters, as they stood at each second of the last minute. */
let readings = [];

async function fetchTickTime() {
  const text = await (await ask("metrics")).text();
  const read = (name) => Number(text.match(new RegExp(`^secondwind_${name} (.+)$`, "m"))[1]);
  const [spent, steps, ticks] = ["tick_seconds_sum", "tick_seconds_count", "ticks_total"].map(read);
  // A server that has restarted counts from nothing again.
  const earlier = readings.filter((reading) => reading.steps < steps).slice(-60);
  readings = [...earlier, { spent, steps, ticks, when: performance.now() }];
  if (earlier.length === 0) return;
  const rate = (of, per, from, to) => (1000 * (to[of] - from[of])) / (to[per] - from[per]);
  const times = earlier.map((from, n) => rate("spent", "steps", from, readings[n + 1]));
  setText(byId("tick-time"), `${times.at(-1).toFixed(2)} ms`);
  setText(
    byId("tick-rate"),
    rate("ticks", "when", earlier.slice(-3)[0], readings.at(-1)).toFixed(0),
  );
  const top = Math.max(1, ...times);
  const points = times.map((time, n) => `${60 - times.length + n},${20 - (20 * time) / top}`);
  byId("spark").setAttribute("points", points.join(" "));
}

/** The commands that have been run, and which of them the arrow keys have reached. */
const typed = [];
let recalled = 0;

async function runCommand(event) {
  event.preventDefault();
  const [box, answer] = [byId("command"), byId("answer")];
  const command = box.value.trim();
  if (!command) return;
  [box.value, recalled] = ["", typed.push(command)];
  const show = (tone, text) => {
    answer.className = tone;
    showText(answer, `› ${command}\n${text}`);
  };
  show("", "…");
  try {
    const request = {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ command }),
    };
    const { result } = await (await ask("api/command", request)).json();
    show("", typeof result === "string" ? result : JSON.stringify(result, null, 2));
  } catch (error) {
    show("bad", error.message);
  }
}

function recallCommand(event) {
  if (event.key === "Escape") showText(byId("answer"), "");
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  recalled = clamp(recalled + step, 0, typed.length);
  byId("command").value = typed[recalled] ?? "";
}

function drawLive() {
  requestAnimationFrame(drawLive);
  if (!film) return;
  const share = (performance.now() - film.came) / film.gap;
  map.draw(share < 1 ? between(film.from, film.to, share) : film.to);
}

document.body.dataset.mode = "live";
byId("console").onsubmit = runCommand;
byId("command").onkeydown = recallCommand;
byId("login").onclose = () => token === null && byId("login").showModal();
byId("login-form").onsubmit = (event) => {
  event.preventDefault();
  useToken(byId("token").value);
};
addEventListener("hashchange", findToken);
findToken();
keep(SCENE_EVERY, fetchScene, lostTouch);
keep(SCENE_EVERY, fetchTiles);
keep(RETRY_AFTER, followEvents);
keep(1000, fetchTickTime);
drawLive();
