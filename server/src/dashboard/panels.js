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

function showPanels(scene) {
  showRound(scene);
  showTotals(scene);
  showSquad(scene);
}

function showRound({ round, tick, frozen, team_lives: teams }) {
  const pill = byId("round");
  const parts = [
    round.number > 0 && `Round ${round.number}`,
    words(round.status),
    round.ends !== null && seconds(round.ends - tick),
    frozen && "frozen",
  ];
  showText(pill, parts.filter(Boolean).join(" · "));
  pill.className = `pill ${STATUS_TONES[round.status] ?? "warn"}`;
  pill.title = round.why;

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

function showTotals({ tick, stats, players, npcs, limit }) {
  const count = (list) => (list.length < limit ? list.length : `${limit}+`);
  const totals = {
    Time: clock(tick),
    Players: count(players),
    NPCs: count(npcs),
    Downs: stats.downs,
    Revives: stats.revives,
    Deaths: stats.deaths,
  };
  const total = ([name, value]) =>
    element("div", "", element("dt", "", name), element("dd", "", value));
  byId("totals").replaceChildren(...Object.entries(totals).map(total));
}

/** Rows are kept and rewritten, because one that was replaced would lose its click or its focus. */
function showSquad(scene) {
  const squad = byId("squad");
  const urgent = (player) => Number(scene.players.length > 8 && player.state === "downed");
  const order = (a, b) => urgent(b) - urgent(a) || byName(a.team, b.team) || byName(a.name, b.name);
  const players = scene.players.toSorted(order).slice(0, MOST_ROWS);
  while (squad.children.length > players.length) squad.lastChild.remove();
  players.forEach((player, index) => {
    const parts = () => ["b", "em", "span", "i"].map((tag) => element(tag, ""));
    const row = squad.children[index] ?? squad.appendChild(element("button", "", ...parts()));
    const [name, detail, figure, bar] = row.children;
    const { tone, text, share } = condition(player, scene);
    setText(name, player.name);
    setText(detail, activity(player, scene));
    setText(figure, text);
    bar.style.setProperty("--share", `${100 * share}%`);
    Object.assign(row, {
      className: tone,
      title: "Follow",
      ariaPressed: map.following === player.id,
    });
    row.onclick = () => map.follow(map.following === player.id ? "all" : player.id);
  });
}

function condition({ state, health, bleed_out: timer, respawns }, scene) {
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

function activity(player, { channels, players, tick }) {
  const held = channels.find((channel) => channel.by === player.id);
  const patient = held && held.target !== player.id && players.find(({ id }) => id === held.target);
  const done = held?.ends && `${Math.floor(100 * progress(held, tick))}%`;
  const parts = [
    players.some(({ team }) => team !== player.team) && player.team,
    !player.online && "offline",
    held && [DOING[held.kind] ?? words(held.kind), patient?.name, done].filter(Boolean).join(" "),
    player.state === "dead" && player.at && "duelling",
    player.invulnerable && "invulnerable",
    player.blood !== undefined && `blood ${Math.round(player.blood)}`,
  ];
  return parts.filter(Boolean).join(" · ");
}
