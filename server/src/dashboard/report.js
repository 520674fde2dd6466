// Feeds the page from the reel that is embedded in it.

const MOST_MARKS = 500;

const reel = JSON.parse(byId("reel").textContent);
const records = reel.events.map(([, record]) => record);
const slider = byId("time");
const end = reel.frames.at(-1)?.at ?? 0;

/** Ticks since the reel began. A report opens at its end, which is where a scenario fails. */
let position = end;
let playing = false;
/** What is on the page: its position, its frame's index, its scene and how many events it lists. */
let shown = {};

function play(on) {
  playing = on;
  if (on && position >= end) position = 0;
  setText(byId("play"), on ? "Pause" : "Play");
}

function seek(to) {
  position = clamp(to, 0, end);
  slider.value = Math.floor(position);
}

/** Each tile as it was at a frame. One that was filmed only later is shown as it first was. */
function layTerrain(index) {
  const tiles = new Map();
  reel.frames.forEach((frame, at) => {
    for (const tile of frame.tiles) {
      const key = `${tile.x},${tile.z}`;
      if (at <= index || !tiles.has(key)) tiles.set(key, tile);
    }
  });
  tiles.forEach((tile) => map.terrain.put(tile));
}

function showPosition() {
  const index = reel.frames.findLastIndex((frame) => frame.at <= position);
  const [frame, next] = reel.frames.slice(index, index + 2);
  const scene = next
    ? between(frame.scene, next.scene, (position - frame.at) / (next.at - frame.at))
    : frame.scene;
  const count = reel.events.findLastIndex(([at]) => at <= position) + 1;
  if (shown.index !== index) layTerrain(index);
  if (shown.count !== count) feed.show(records.slice(0, count));
  shown = { position, index, scene, count };
  showPanels(scene);
  setText(
    byId("clock"),
    `${clock(position)} of ${clock(end)} · tick ${Math.floor(scene.tick + 1e-6)}`,
  );
}

function drawReport(before, now) {
  requestAnimationFrame((later) => drawReport(now, later));
  if (playing) seek(position + ((now - before) / 1000) * TICKS_PER_SECOND * byId("speed").value);
  if (playing && position >= end) play(false);
  if (shown.position !== position) showPosition();
  map.draw(shown.scene);
}

function markSlider() {
  const marked = reel.events.filter(([, { event }]) =>
    ["downed", "revived", "died"].includes(event),
  );
  for (const [at, record] of marked.slice(0, MOST_MARKS)) {
    const mark = byId("marks").appendChild(element("i", toneOf(record)));
    mark.style.left = `${(100 * at) / Math.max(end, 1)}%`;
  }
}

document.body.dataset.mode = "report";
document.title = `${reel.title} · Secondwind`;
setText(byId("world"), reel.title);
const leftOut =
  reel.events_left_out > 0 && `${reel.events_left_out} later events did not fit in this report.`;
showText(byId("note"), [reel.note, leftOut].filter(Boolean).join("\n"));
byId("all-events").ariaPressed = records.length <= MOST_LINES;
byId("play").onclick = () => play(!playing);
// The squad shows who is followed.
addEventListener("click", () => shown.scene && showSquad(shown.scene));
slider.max = end;
slider.oninput = () => seek(slider.valueAsNumber);
// The frame of an event's own tick may have been dropped, so go to the first that shows it.
feed.onpick = (record) => {
  const [at] = reel.events[records.indexOf(record)];
  seek(reel.frames.find((frame) => frame.at >= at).at);
};
seek(end);
markSlider();
if (reel.frames.length > 0) drawReport(0, 0);
