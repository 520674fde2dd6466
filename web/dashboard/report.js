// Feeds the page from the data that is embedded in it.

/** @typedef {{ at: number, scene: Scene }} Frame */

// Each of these events has a row of marks above the slider.
const MARKED = ["downed", "revived", "died"];
// In pixels. Events that are closer than this share a mark, so that none hides another.
const MARK_WIDTH = 12;
// With no more events than this, the routine ones are listed from the start.
const FEW_EVENTS = 200;

const report = JSON.parse(byId("report-data").textContent);
const slider = byId("time");
const end = report.frames.at(-1)?.at ?? 0;
/** The game's tick when the report began. The page's clocks run on from it, and never back. */
const origin = report.frames[0]?.scene.tick ?? 0;
/** Each record, oldest first, and its position. */
const positions = new Map(
  [...restarts(), ...report.events, ...failure()]
    .sort(([a], [b]) => a - b)
    .map(([at, record]) => [record, at]),
);
const records = [...positions.keys()];

/** Ticks since the report began. */
let position = 0;
let playing = false;
/** The position, frame index and scene that the page shows. */
let shown = {};

/**
 * Whether the game lost ticks between two frames, by a reset or by starting from an earlier save.
 * @param {Frame} frame
 * @param {Frame} next
 * @returns {boolean}
 */
function wentBack(frame, next) {
  return next.scene.tick - frame.scene.tick < next.at - frame.at;
}

/** @returns {[position: number, record: EventRecord][]} */
function restarts() {
  return report.frames.slice(1).flatMap((next, index) => {
    const record = { tick: next.scene.tick, event: "went_back" };
    return wentBack(report.frames[index], next) ? [[next.at, record]] : [];
  });
}

/** @returns {[position: number, record: EventRecord][]} */
function failure() {
  const last = report.frames.at(-1);
  if (!report.failed || !last) return [];
  return [[end, { tick: last.scene.tick, event: "test_failed", text: report.note.split("\n")[0] }]];
}

function play(on) {
  playing = on;
  if (on && position >= end) position = 0;
  setText(byId("play"), on ? "Pause" : "Play");
}

function seek(to) {
  position = clamp(to, 0, end);
  slider.value = Math.floor(position);
}

/** Shows each tile as it was at a frame. A tile first recorded later is shown as it first was. */
function layTerrain(index) {
  const tiles = new Map();
  report.frames.forEach((frame, at) => {
    for (const tile of frame.tiles) {
      const key = `${tile.x},${tile.z}`;
      if (at <= index || !tiles.has(key)) tiles.set(key, tile);
    }
  });
  tiles.forEach((tile) => map.terrain.put(tile));
}

/**
 * Where the wanted players last had bodies, up to the present position.
 * @param {(player: Player) => boolean} isWanted
 * @returns {Player[]}
 */
function lastPlaces(isWanted) {
  const bodies = ({ scene }) => scene.players.filter((player) => player.at && isWanted(player));
  const frame = report.frames.findLast((frame) => frame.at <= position && bodies(frame).length > 0);
  return frame ? bodies(frame) : [];
}

/**
 * The frame of an event's own tick may have been dropped, so this goes to the first that shows it.
 * @param {EventRecord} record
 */
function seekEvent(record) {
  seek(report.frames.find((frame) => frame.at >= positions.get(record)).at);
}

/**
 * Stops at an event, and follows the player whom it happened to.
 * @param {EventRecord} record
 */
function pick(record) {
  play(false);
  seekEvent(record);
  const [player] = lastPlaces(({ name }) => name === (record.player ?? record.target));
  if (!player) return;
  map.follow(player.id);
  map.lookAt([player.at]);
}

/** A test fails on its last tick. If nobody has a body by then, the map shows where they last had. */
function openAtTheFailure() {
  seek(end);
  const places = lastPlaces(() => true).map((player) => player.at);
  if (places.length > 0) map.lookAt(places);
}

/**
 * Any other report opens at its end too. But if the map is empty by then, or a new round has put
 * everyone back at the start, it opens at the last down or death instead.
 */
function openAtTheAction() {
  const lastOf = (...events) => records.findLast(({ event }) => events.includes(event));
  const hasBodies = ({ scene }) => scene.players.some((player) => player.at);
  const fall = lastOf("downed", "died");
  const isOver =
    !hasBodies(report.frames.at(-1)) || lastOf("downed", "died", "round_started") !== fall;
  if (fall && isOver) seekEvent(fall);
  else seek(end);
  // The dead are not drawn, so the last death would leave nothing to look at.
  const peopled = report.frames.findLast((frame) => frame.at <= position && hasBodies(frame));
  if (peopled) seek(peopled.at);
}

function showPosition() {
  const index = report.frames.findLastIndex((frame) => frame.at <= position);
  const [frame, next] = report.frames.slice(index, index + 2);
  const scene =
    next && !wentBack(frame, next)
      ? between(frame.scene, next.scene, (position - frame.at) / (next.at - frame.at))
      : frame.scene;
  if (shown.index !== index) layTerrain(index);
  shown = { position, index, scene };
  const time = origin + position;
  feed.showTime(time);
  showPanels(scene, time);
  const tick = Math.floor(scene.tick + 1e-6);
  setText(byId("clock"), `${clock(time)} of ${clock(origin + end)} · tick ${tick}`);
}

function drawReport(before, now) {
  requestAnimationFrame((later) => drawReport(now, later));
  if (playing) seek(position + ((now - before) / 1000) * TICKS_PER_SECOND * byId("speed").value);
  if (playing && position >= end) play(false);
  if (shown.position !== position) showPosition();
  // The squad also changes with the search, the pointer and whoever is followed.
  else if (Math.floor(now / 100) !== Math.floor(before / 100)) showSquad(shown.scene);
  map.draw(shown.scene);
}

function markSlider() {
  const apart = (MARK_WIDTH * end) / byId("marks").clientWidth;
  const marks = MARKED.flatMap((kind) => {
    const groups = [];
    for (const record of records.filter(({ event }) => event === kind)) {
      const group = groups.at(-1);
      if (group && positions.get(record) - positions.get(group[0]) <= apart) group.push(record);
      else groups.push([record]);
    }
    return groups.map(newMark);
  });
  byId("marks").replaceChildren(...marks);
}

/**
 * Each click on a mark goes to the next of its events.
 * @param {EventRecord[]} group
 * @returns {HTMLElement}
 */
function newMark(group) {
  const [first] = group;
  const mark = element("button", `${first.event} ${toneOf(first)}`);
  const more = group.length > 1 ? `, and ${group.length - 1} more` : "";
  mark.title = mark.ariaLabel = `${clock(feed.timeOf(first))} ${textOf(first)}${more}`;
  mark.style.left = `${(100 * positions.get(first)) / Math.max(end, 1)}%`;
  let clicks = 0;
  mark.onclick = () => pick(group[clicks++ % group.length]);
  return mark;
}

document.body.dataset.mode = "report";
document.title = `${report.failed ? "Failed: " : ""}${report.title} · Secondwind`;
byId("verdict").hidden = !report.failed;
byId("note").classList.toggle("bad", report.failed);
setText(byId("world"), report.title);
byId("world").title = report.title;
const leftOut =
  report.events_left_out > 0 &&
  `${report.events_left_out} later events did not fit in this report.`;
showText(byId("note"), [report.note, leftOut].filter(Boolean).join("\n"));
// The squad keeps the room that it needs at its largest, so that the events below it stay put.
const mostPlayers = report.frames.reduce(
  (most, { scene }) => Math.max(most, scene.players.length),
  1,
);
byId("squad-panel").style.setProperty("--rows", mostPlayers);
byId("all-events").ariaPressed = records.length <= FEW_EVENTS;
byId("play").onclick = () => play(!playing);
slider.max = end;
slider.oninput = () => seek(slider.valueAsNumber);
feed.onpick = pick;
feed.timeOf = (record) => origin + positions.get(record);
feed.show(records);
new ResizeObserver(markSlider).observe(byId("marks"));
if (report.frames.length > 0) {
  if (report.failed) openAtTheFailure();
  else openAtTheAction();
  drawReport(0, 0);
}
