// The round, the totals and the squad, in words and bars.

const STATUS_TONES = { active: "good", won: "good", failed: "bad", grace: "bad", waiting: "" };
const DOING = {
  dig: "digging",
  revive: "reviving",
  self_revive: "getting up",
  treat: "treating",
  finish: "finishing",
  beacon: "calling back",
  drag: "dragging",
};
const MOST_ROWS = 64;

const byName = new Intl.Collator("en", { numeric: true }).compare;

/**
 * `time` is what the clock shows, in ticks.
 * @param {Scene} scene
 * @param {number} time
 */
function showPanels(scene, time) {
  showRound(scene);
  showTotals(scene, time);
  showSquad(scene);
}

function showRound({ round, tick, frozen, team_lives: teams }) {
  const pill = byId("round");
  const parts = [
    round.number > 0 && `Round ${round.number}`,
    phrase("status", round.status),
    round.ends !== null && seconds(round.ends - tick),
    frozen && "frozen",
  ];
  showText(pill, parts.filter(Boolean).join(" · "));
  pill.className = `pill ${STATUS_TONES[round.status] ?? "warn"}`;
  // The reason that a round is over comes as one of the game's own words.
  pill.title = round.why.replace(/(?<=: )\w+$/, (reason) => phrase("reason", reason));

  const ending = round.revives.Ending && `Revives stop in ${seconds(round.revives.Ending - tick)}`;
  showText(byId("revives"), round.revives === "Off" ? "No revives" : ending);

  const { stage = "", phase = "", goal = {} } = round.objective ?? {};
  byId("objective").hidden = !round.objective;
  setText(byId("stage"), stage);
  setText(byId("phase"), goal.Survive ? `${phase} · ${seconds(goal.Survive - tick)}` : phase);

  const pools = Object.entries(teams);
  const lives = pools.flatMap(([team, left]) => [
    ` ${pools.length > 1 ? team : "Lives"} `,
    element("b", "", left > 0 && left <= 6 && pools.length === 1 ? "♥".repeat(left) : ""),
    ` ${left}`,
  ]);
  byId("lives").replaceChildren(...lives);
}

/**
 * @param {Scene} scene
 * @param {number} time
 */
function showTotals({ stats, counts }, time) {
  const totals = {
    Time: clock(time),
    Players: counts.playing,
    NPCs: counts.npcs,
    Downs: stats.downs,
    Revives: stats.revives,
    Deaths: stats.deaths,
  };
  const total = ([name, value]) =>
    element("div", "", element("dt", "", name), element("dd", "", value));
  byId("totals").replaceChildren(...Object.entries(totals).map(total));
}

/**
 * By player's id, the rows that are listed. Each stays with its player, and so does its focus.
 * @type {Map<number, HTMLElement>}
 */
let rows = new Map();
/** The search that chose those rows. */
let rowsSearch = "";
const isSquadPointedAt = watchPointer(byId("squad"));

/** @param {Scene} scene */
function showSquad(scene) {
  const found = scene.players.filter(({ name, team }) => isFound(`${name} ${team}`));
  // No row comes, goes or moves while someone may be about to click on one.
  if (!isSquadPointedAt() || rows.size === 0 || rowsSearch !== searched()) {
    const listed = inListOrder(found).slice(0, MOST_ROWS);
    rows = new Map(listed.map((player) => [player.id, rows.get(player.id) ?? newRow(player)]));
    rowsSearch = searched();
    arrange(byId("squad"), [...rows.values()]);
  }
  const players = new Map(scene.players.map((player) => [player.id, player]));
  rows.forEach((row, id) => fillRow(row, players.get(id), scene));

  const { playing, offline, watching } = scene.counts;
  const others = [offline > 0 && `${offline} offline`, watching > 0 && `${watching} watching`];
  setText(byId("others"), others.filter(Boolean).join(" · "));
  const unlisted = found.filter(({ id }) => !rows.has(id)).length;
  const unsent = playing + offline + watching - scene.players.length;
  const notes = [
    rows.size === 0 && (searched() ? "No player matches." : "Nobody is in the game."),
    unlisted > 0 && `${rows.size} listed, and ${unlisted} more whom a search can find.`,
    unsent > 0 && `Another ${unsent} are beyond the ${scene.limit} that this page can show.`,
  ];
  showText(byId("squad-more"), notes.filter(Boolean).join(" "));
}

/**
 * Watchers come last. In a list too long to take in at a glance, the downed come first.
 * @param {Player[]} players
 * @returns {Player[]}
 */
function inListOrder(players) {
  const isLong = players.filter((player) => !player.watching).length > 8;
  const rank = (player) => (player.watching ? 2 : isLong && player.state === "downed" ? 0 : 1);
  return players.toSorted(
    (a, b) => rank(a) - rank(b) || byName(a.team, b.team) || byName(a.name, b.name),
  );
}

/**
 * @param {Player} player
 * @returns {HTMLElement}
 */
function newRow({ id, name }) {
  const parts = ["em", "span", "i"].map((tag) => element(tag, ""));
  const row = element("button", "", element("b", "", name), ...parts);
  row.onclick = () => map.follow(map.following === id ? "all" : id);
  return row;
}

/**
 * There is no `player` for someone who left while the rows were held still.
 * @param {HTMLElement} row
 * @param {Player | undefined} player
 * @param {Scene} scene
 */
function fillRow(row, player, scene) {
  const [, detail, figure, bar] = row.children;
  const { tone, text, share } = player ? condition(player, scene) : { tone: "", text: "left" };
  const doing = player ? activity(player, scene) : "";
  setText(detail, doing);
  setText(figure, text);
  bar.hidden = share === undefined;
  bar.style.setProperty("--share", `${100 * (share ?? 0)}%`);
  Object.assign(row, {
    className: tone,
    title: doing || "Follow",
    ariaPressed: map.following === player?.id,
  });
}

/**
 * @param {Player} player
 * @param {Scene} scene
 * @returns {{ tone: string, text: string, share?: number }}
 */
function condition({ watching, state, health, bleed_out: timer, respawns }, scene) {
  if (watching) return { tone: "", text: "watching" };
  if (state === "alive") {
    const share = health / scene.full_health;
    return { tone: healthTone(share), text: String(Math.ceil(health)), share };
  }
  if (state === "downed") {
    const text = timer ? `down · ${seconds(timer.left)}${timer.paused ? ", paused" : ""}` : "down";
    return { tone: "bad", text, share: timer ? timer.left / timer.total : 1 };
  }
  const text = respawns ? `dead · back in ${seconds(respawns - scene.tick)}` : "dead";
  return { tone: "", text, share: 0 };
}

/**
 * @param {Player} player
 * @param {Scene} scene
 * @returns {string}
 */
function activity(player, { channels, players, npcs, tick }) {
  if (player.watching) return "";
  const nameOf = (id) => {
    const npc = npcs.find((npc) => npc.id === id);
    return npc ? npcLabel(npc) : (players.find((other) => other.id === id)?.name ?? "someone");
  };
  const doing = (channel) => DOING[channel.kind] ?? words(channel.kind);
  const done = (channel) => (channel.ends ? ` ${Math.floor(100 * progress(channel, tick))}%` : "");
  const held = channels.find(({ by }) => by === player.id);
  const patient = held && held.target !== null && held.target !== player.id ? ` ${nameOf(held.target)}` : "";
  const received = channels.filter(({ by, target }) => target === player.id && by !== player.id);
  const parts = [
    ...received.map((channel) => `${nameOf(channel.by)} is ${doing(channel)}${done(channel)}`),
    held && `${doing(held)}${patient}${done(held)}`,
    !player.online && "offline",
    players.some(({ team, watching }) => !watching && team !== player.team) && player.team,
    player.state === "dead" && player.at && "duelling",
    player.invulnerable && "invulnerable",
    player.blood !== undefined && `blood ${Math.round(player.blood)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}
