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
  pin: "pinning",
  free: "freeing",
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
  showLobby(scene);
  showRing(scene);
  showTotals(scene, time);
  showSquad(scene);
}

function showRound({ round, lobby, tick, frozen, team_lives: teams }) {
  // In any other status, `ends` is a short wait and not the round's time limit.
  const isLimit = ["active", "recovering", "awaiting_reconnect"].includes(round.status);
  const pill = byId("round");
  const parts = [
    round.number > 0 && !lobby && `Round ${round.number}`,
    lobby ? "in the lobby" : phrase("status", round.status),
    round.ends !== null && !isLimit && !lobby && seconds(round.ends - tick),
    frozen && "frozen",
  ];
  showText(pill, parts.filter(Boolean).join(" · "));
  pill.className = `pill ${STATUS_TONES[round.status] ?? "warn"}`;
  // The reason that a round is over comes as one of the game's own words.
  pill.title = round.why.replace(/(?<=: )\w+$/, (reason) => phrase("reason", reason));

  showText(byId("limit"), isLimit && round.ends !== null && `${timeLeft(round.ends - tick)} left`);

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

/** @param {Scene} scene */
function showLobby({ lobby, round, tick }) {
  byId("lobby").hidden = !lobby;
  if (!lobby) return;
  const ready = lobby.members.filter((member) => member.ready).length;
  const parts = [
    `${lobby.players} here, ${lobby.needed} needed`,
    lobby.asks_ready && `${ready} ready`,
    lobby.starts !== null &&
      `starts ${lobby.counting_down ? "in" : "within"} ${seconds(lobby.starts - tick)}`,
  ];
  setText(byId("lobby-wait"), round.why);
  setText(byId("lobby-count"), parts.filter(Boolean).join(" · "));
}

/** @param {Scene} scene */
function showRing({ ring, tick }) {
  if (!ring) return showText(byId("ring"), "");
  const { phase, phases, closes, closed, damage } = ring;
  const moving = tick < closed ? `is closing: ${seconds(closed - tick)}` : "has closed";
  const state = tick < closes ? `closes in ${seconds(closes - tick)}` : moving;
  showText(byId("ring"), `Ring ${phase} of ${phases} ${state} · ${damage} damage a second`);
}

/**
 * @param {Scene} scene
 * @param {number} time
 */
function showTotals({ stats, counts, lobby, pressure, lull, script_failures }, time) {
  const totals = {
    Time: clock(time),
    Players: lobby?.players ?? counts.playing,
    NPCs: counts.npcs,
    Downs: stats.downs,
    Revives: stats.revives,
    Deaths: stats.deaths,
    ...(pressure !== undefined && { [lull ? "Lull" : "Pressure"]: `${Math.round(100 * pressure)}%` }),
    ...(script_failures && { "Script failures": script_failures }),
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
/** The search that chose the rows on show. */
let rowsSearch = "";
const isSquadPointedAt = watchPointer(byId("squad"));

/** @param {Scene} scene */
function showSquad(scene) {
  const found = scene.players.filter((player) =>
    isFound(`${player.name} ${teamOf(player, scene)} ${player.state === "downed" ? "downed" : ""}`),
  );
  // No row comes, goes or moves while someone may be about to click on one.
  if (!isSquadPointedAt() || rows.size === 0 || rowsSearch !== searched()) {
    const listed = inListOrder(found, scene).slice(0, MOST_ROWS);
    rows = new Map(listed.map((player) => [player.id, rows.get(player.id) ?? newRow(player)]));
    rowsSearch = searched();
    arrange(byId("squad"), [...rows.values()]);
  }
  const players = new Map(scene.players.map((player) => [player.id, player]));
  rows.forEach((row, id) => fillRow(row, players.get(id), scene));

  const { playing, offline, watching } = scene.counts;
  const idle = scene.lobby ? "in the lobby" : "watching";
  const others = [offline > 0 && `${offline} offline`, watching > 0 && `${watching} ${idle}`];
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
 * What a player has chosen, while the lobby is open.
 * @param {Player} player
 * @param {Scene} scene
 * @returns {{ ready: boolean, team: string | null, class: string | null } | undefined}
 */
function choicesOf({ id }, { lobby }) {
  return lobby?.members.find((member) => member.id === id);
}

/**
 * In the lobby a player's own `team` is still the last round's.
 * @param {Player} player
 * @param {Scene} scene
 * @returns {string}
 */
function teamOf(player, scene) {
  return scene.lobby ? (choicesOf(player, scene)?.team ?? "") : player.team;
}

/**
 * Watchers come last. In a list too long to take in at a glance, the downed come first.
 * @param {Player[]} players
 * @param {Scene} scene
 * @returns {Player[]}
 */
function inListOrder(players, scene) {
  const isLong = players.filter((player) => !player.watching).length > 8;
  const rank = (player) => (player.watching ? 2 : isLong && player.state === "downed" ? 0 : 1);
  return players.toSorted(
    (a, b) =>
      rank(a) - rank(b) || byName(teamOf(a, scene), teamOf(b, scene)) || byName(a.name, b.name),
  );
}

/**
 * @param {Player} player
 * @returns {HTMLElement}
 */
function newRow({ id, name }) {
  const parts = ["em", "span", "i", "small"].map((tag) => element(tag, ""));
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
  const [, detail, figure, bar, connection] = row.children;
  const { tone, text, share } = player ? condition(player, scene) : { tone: "", text: "gone" };
  const doing = player ? activity(player, scene) : "";
  setText(detail, doing);
  setText(figure, text);
  setText(connection, connectionText(scene.connections?.[player?.name]));
  bar.hidden = share === undefined;
  bar.style.setProperty("--share", `${100 * (share ?? 0)}%`);
  Object.assign(row, {
    className: tone,
    title: [row.firstChild.textContent, doing].filter(Boolean).join(" · "),
    ariaPressed: map.following === player?.id,
  });
}

/**
 * A report has no connections, and neither has a player who is offline.
 * @param {Record<string, number> | undefined} connection
 * @returns {string}
 */
function connectionText(connection) {
  if (connection?.round_trip_ms === undefined) return "";
  const { round_trip_ms, loss_percent, queued_inputs, dropped_inputs } = connection;
  return `${round_trip_ms} ms · ${loss_percent}% lost · ${queued_inputs} queued · ${dropped_inputs} dropped`;
}

/**
 * @param {Player} player
 * @param {Scene} scene
 * @returns {{ tone: string, text: string, share?: number }}
 */
function condition(player, scene) {
  const { watching, state, health, bleed_out: timer, respawns } = player;
  const choices = choicesOf(player, scene);
  if (choices?.ready) return { tone: "good", text: "ready" };
  if (scene.lobby) return { tone: "", text: choices && scene.lobby.asks_ready ? "not ready" : "waiting" };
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
function activity(player, scene) {
  const { channels, players, npcs, tick } = scene;
  const choices = choicesOf(player, scene);
  if (choices) return [choices.team, choices.class].filter(Boolean).map(words).join(" · ");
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
    player.bot && "bot",
    !player.online && "offline",
    players.some(({ team, watching }) => !watching && team !== player.team) && player.team,
    player.state === "dead" && player.at && "duelling",
    ...(player.effects ?? []).map(words),
    player.blood !== undefined && `blood ${Math.round(player.blood)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}
