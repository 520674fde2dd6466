// Feeds the page from the server that it came from.

// In milliseconds.
const SCENE_EVERY = 100;
const MATCHES_EVERY = 1000;
const RETRY_AFTER = 1000;
const TILE_LASTS = 1000;
// A server that has hung keeps its connections open, so only silence gives it away.
const PATIENCE = 4000;

const MOST_TILES = 1500;
const MOST_LINES = 200;
// With fewer ticks a second than this, the server is falling behind.
const HEALTHY_RATE = 19;

const sleep = (time) => new Promise((wake) => setTimeout(wake, time));

/** @param {string} name */
const inFragment = (name) => new URLSearchParams(location.hash.slice(1)).get(name);

/** The code of the match that is being watched, on a server of many. */
let watched = null;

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
  const offered = inFragment("token") ?? sessionStorage.getItem("token");
  const match = inFragment("match");
  const fragment = match ? `#match=${encodeURIComponent(match)}` : "";
  history.replaceState(null, "", location.pathname + fragment);
  if (!offered) askForToken("");
  else if (/^[!-~]+$/.test(offered)) useToken(offered);
  else askForToken("That token is wrong.");
}

/** Opens the match that the address names, or the list, and forgets all of the last match. */
function followAddress() {
  findToken();
  const code = inFragment("match") || null;
  if (code === watched) return;
  [watched, film] = [code, null];
  stream?.abort();
  eventLog.clear();
  fetched.forEach((_, key) => map.terrain.forget(key));
  fetched.clear();
  map.follow("all");
  byId("search").value = "";
  showText(byId("link"), "");
  showText(byId("answer"), "");
  document.body.classList.add("blank");
  byId("all-matches").hidden = code === null;
  if (code === null) return openList();
  matchList.close();
  setText(byId("world"), code);
}

function openList() {
  matchList.open();
  stream?.abort();
  fetchMatches().catch(matchesFailed);
}

/**
 * The path that asks the same of the match that is being watched, if one is.
 * @param {string} path
 */
function inMatch(path) {
  if (watched === null) return path;
  return `${path}${path.includes("?") ? "&" : "?"}match=${encodeURIComponent(watched)}`;
}

/** An answer that says no. Unlike the browser's own errors, its message is written for people. */
class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * Paths are relative, so that the page also works behind a proxy's prefix.
 * @param {string} path
 * @param {RequestInit} [options]
 * @returns {Promise<Response>}
 */
async function ask(path, { headers, signal = AbortSignal.timeout(PATIENCE), ...options } = {}) {
  const sent = token;
  const response = await fetch(path, {
    ...options,
    signal,
    headers: { ...headers, Authorization: `Bearer ${sent}` },
  });
  if (response.status === 401) {
    if (sent === token) askForToken("That token is wrong.");
    throw new Refusal("That token is wrong.", 401);
  }
  if (!response.ok) {
    // A proxy's own error page is not JSON.
    const body = await response.json().catch(() => null);
    const why = body?.error ?? `The server could not be reached (HTTP ${response.status}).`;
    throw new Refusal(why, response.status);
  }
  return response;
}

/** Does `job` again and again, while there is a token and someone may be looking. */
async function keep(pause, job, failed) {
  for (;;) {
    try {
      if (token !== null && !document.hidden) await job();
      await sleep(pause);
    } catch (error) {
      failed?.(error);
      await sleep(RETRY_AFTER);
    }
  }
}

/** By key, the tiles that the map has: their text, and the revision and time of their fetch. */
const fetched = new Map();

async function fetchScene() {
  if (matchList.isOpen) return;
  const asked = watched;
  const to = await (await ask(inMatch("api/scene"))).json();
  if (asked !== watched) return;
  // A game that has been reset counts its ticks and its terrain's revisions afresh.
  if (to.tick < film?.to.tick) fetched.forEach((tile) => (tile.revision = null));
  const came = performance.now();
  film = {
    from: film?.to ?? to,
    to,
    came,
    gap: clamp(came - (film?.came ?? 0), 1, 3 * SCENE_EVERY),
  };
  const title = watched === null ? to.world : `${watched} · ${to.world}`;
  document.title = `${title} · Secondwind`;
  setText(byId("world"), title);
  showText(byId("link"), "");
  document.body.classList.remove("stale", "blank");
  showPanels(to, to.tick);
}

/**
 * A server of many answers 400 when no match is named, or when the named one is not there.
 * @param {Error} error
 */
function sceneFailed(error) {
  if (!(error instanceof Refusal && error.status === 400)) return lostTouch();
  if (watched === null) return openList();
  const news = film ? `Match ${watched} has closed.` : `There is no match ${watched}.`;
  showText(byId("link"), news);
  document.body.classList.add("stale");
  // A later match may be given the same code.
  fetched.forEach((tile) => (tile.revision = null));
}

async function fetchMatches() {
  if (!matchList.isOpen) return;
  matchList.show(await (await ask("api/matches")).json());
  document.body.classList.remove("stale");
}

/** @param {Error} error */
function matchesFailed(error) {
  // The server runs one game after all.
  if (error instanceof Refusal && error.status === 404) return matchList.close();
  lostTouch();
  setText(byId("match-totals"), byId("link").textContent);
}

function lostTouch() {
  showText(byId("link"), token !== null && "The server does not answer. Trying again…");
  document.body.classList.add("stale");
  if (byId("answer").ariaBusy === "true") {
    showAnswer("warn", "The server does not answer. The command may still run.");
  }
  // The stream may have died without a word. It is opened again when the server answers.
  stream?.abort();
  // A server that comes back counts revisions afresh, and may have another world.
  fetched.forEach((tile) => (tile.revision = null));
}

async function fetchTiles() {
  if (!film) return;
  const asked = watched;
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
    const text = await (await ask(inMatch(`api/terrain?x=${x}&z=${z}`))).text();
    if (asked !== watched) return;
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

/** Ends the stream of events. A quiet game sends nothing, so the stream has no time limit. */
let stream = null;

/** Reads the stream by hand, because an `EventSource` cannot send the token. */
async function followEvents() {
  if (matchList.isOpen) return;
  stream = new AbortController();
  // A stream that names its match has one game's events, and ends with that game.
  const request = { headers: { "Last-Event-ID": "0" }, signal: stream.signal };
  const response = await ask(`api/events?match=${encodeURIComponent(watched ?? "main")}`, request);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const beginning = JSON.parse(response.headers.get("secondwind-beginning"));
  // The match closed as it was asked for.
  if (!beginning) return;
  eventLog.begin(beginning, film?.to.tick ?? 0, watched === null);
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    // A blank line ends each message.
    const messages = (unfinished + read.value).split("\n\n");
    unfinished = messages.pop();
    const lines = messages.flatMap((message) => message.split("\n"));
    const data = lines.filter((line) => line.startsWith("data:"));
    eventLog.add(data.map((line) => JSON.parse(line.slice(5))));
  }
}

/** The server's counters, as they stood at each second of the last minute. */
let readings = [];

async function fetchTickTime() {
  const text = await (await ask("metrics")).text();
  const read = (name) => Number(text.match(new RegExp(`^secondwind_${name} (.+)$`, "m"))[1]);
  const [spent, steps, ticks] = ["tick_seconds_sum", "tick_seconds_count", "ticks_total"].map(read);
  // A server that has restarted counts from nothing again.
  const earlier = readings.filter((reading) => reading.steps <= steps).slice(-60);
  readings = [...earlier, { spent, steps, ticks, when: performance.now() }];
  if (earlier.length === 0) return;
  const rate = (of, per, from, to) => (1000 * (to[of] - from[of])) / (to[per] - from[per]);
  // The metrics are served by another thread, so they still come when the game's own has hung.
  if (earlier.at(-1).steps === steps) return showPulse("bad", "–", "0", []);
  const times = earlier
    .map((from, n) => rate("spent", "steps", from, readings[n + 1]))
    .filter(Number.isFinite);
  // A server of many adds up the ticks of all its matches, but steps them together.
  const counter = watched !== null || matchList.isOpen ? "steps" : "ticks";
  const tickRate = Math.round(rate(counter, "when", earlier.slice(-3)[0], readings.at(-1)));
  const tone = film?.to.frozen ? "" : tickRate < HEALTHY_RATE ? "warn" : "good";
  showPulse(tone, `${times.at(-1).toFixed(2)} ms`, String(tickRate), times);
}

function forgetTickTime() {
  readings = [];
  showPulse("bad", "–", "–", []);
}

/**
 * @param {string} tone
 * @param {string} tickTime
 * @param {string} tickRate
 * @param {number[]} times
 */
function showPulse(tone, tickTime, tickRate, times) {
  byId("pulse").className = `live ${tone}`;
  setText(byId("tick-time"), tickTime);
  setText(byId("tick-rate"), tickRate);
  const top = Math.max(1, ...times);
  const points = times.map((time, n) => `${60 - times.length + n},${20 - (20 * time) / top}`);
  byId("spark").setAttribute("points", points.join(" "));
}

/** The commands that have been run, and which of them the arrow keys have reached. */
const typed = [];
let recalled = 0;

/**
 * @param {string} tone
 * @param {string} text
 */
function showAnswer(tone, text) {
  byId("answer").className = tone;
  showText(byId("answer"), `› ${typed.at(-1)}\n${text}`);
}

async function runCommand(event) {
  event.preventDefault();
  const command = byId("command").value.trim();
  if (!command) return;
  const number = typed.push(command);
  [byId("command").value, recalled] = ["", number];
  byId("answer").ariaBusy = true;
  showAnswer("", "…");
  const [tone, text] = await outcomeOf(command);
  // A slow answer must not pass for that of a later command.
  if (number !== typed.length) return;
  byId("answer").ariaBusy = false;
  showAnswer(tone, text);
}

/**
 * Runs a command, and gives a tone and what to say of it.
 * @param {string} command
 * @returns {Promise<[tone: string, text: string]>}
 */
async function outcomeOf(command) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ command }),
    // A backup or a long `tick step` may take any time. `lostTouch` speaks up if the server hangs.
    signal: null,
  };
  try {
    const { result } = await (await ask(inMatch("api/command"), request)).json();
    return ["", typeof result === "string" ? result : JSON.stringify(result, null, 2)];
  } catch (error) {
    if (error instanceof Refusal) return ["bad", error.message];
    return ["bad", "The server could not be reached, so the command may not have run."];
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
feed.mostLines = MOST_LINES;
byId("search").oninput = () => film && showSquad(film.to);
byId("console").onsubmit = runCommand;
byId("command").onkeydown = recallCommand;
byId("login").onclose = () => token === null && byId("login").showModal();
byId("login-form").onsubmit = (event) => {
  event.preventDefault();
  useToken(byId("token").value);
};
addEventListener("hashchange", followAddress);
followAddress();
keep(SCENE_EVERY, fetchScene, sceneFailed);
keep(MATCHES_EVERY, fetchMatches, matchesFailed);
keep(SCENE_EVERY, fetchTiles);
keep(RETRY_AFTER, followEvents);
keep(1000, fetchTickTime, forgetTickTime);
drawLive();
