// Events, as sentences.

// A tone, a sentence, and perhaps another for when players do it to themselves. `{field}` is put
// in, and `[a part]` is left out if its field is empty.
// An event that is not here is routine: it is listed field by field, and only on request.
const SENTENCES = {
  joined: ["", "{player} joined"],
  left: ["", "{player} left"],
  respawned: ["", "{player} respawned"],
  removed: ["", "{player} was removed"],
  downed: ["bad", "{player} was downed[ by {by}] ({cause})"],
  revive_started: ["", "{by} began to revive {player}", "{player} began to get up"],
  revive_interrupted: [
    "warn",
    "{by} stopped reviving {player} ({reason})",
    "{player} fell back ({reason})",
  ],
  revived: [
    "good",
    "{player} was revived[ by {by}] after {seconds} s",
    "{player} got up after {seconds} s",
  ],
  died: ["bad", "{player} died ({reason})"],
  second_chance: ["warn", "{player} used a second chance"],
  npc_died: ["", "{npc} was killed[ by {by}]"],
  finisher_started: ["warn", "{by} began to finish {player}"],
  finisher_interrupted: ["", "{by} stopped finishing {player} ({reason})"],
  treated: ["good", "{by} treated {player} ({item})", "{player} used {item}"],
  drag_started: ["", "{by} began to drag {player}"],
  beacon_started: ["", "{by} began to call {player} back"],
  duel_started: ["", "{player} is duelling {opponent}"],
  duel_ended: ["", "The duel ended[, won by {player}]"],
  scored: ["", "{player} scored {points}"],
  revives_warning: ["warn", "Revives are about to stop"],
  revives_disabled: ["bad", "Revives have stopped"],
  revives_enabled: ["good", "Revives work again"],
  grace_started: ["bad", "Everyone is unconscious"],
  grace_reset: ["", "The count to failure stopped"],
  round_started: ["talk", "A round began"],
  round_ended: ["talk", "The round ended: {outcome} ({reason})"],
  stage_reached: ["talk", "Checkpoint: {name}"],
  phase_started: ["talk", "Objective: {name}"],
  wiped: ["bad", "Team {team} was wiped ({reason})"],
  chat: ["talk", "{player}: {text}"],
};
const NAME_FIELDS = ["player", "by", "npc", "opponent", "team"];
const MOST_LINES = 200;

const isNotable = (record) => record.event in SENTENCES;
const toneOf = (record) => SENTENCES[record.event]?.[0] ?? "";

/** The nodes and strings of an event's line. Only the sentence is parsed, never a field. */
function sentence({ tick, event, ...fields }) {
  const plain = (value) => String(typeof value === "number" ? Math.round(value * 10) / 10 : value);
  if (!(event in SENTENCES)) {
    const given = Object.entries(fields).filter(([, value]) => value !== null);
    return [element("b", "", event), ...given.map(([key, value]) => ` ${key}=${plain(value)}`)];
  }
  const oneself = fields.by && fields.by === fields.player && SENTENCES[event][2];
  if (event === "chat") fields.player ??= "server";
  const template = oneself || SENTENCES[event][1];
  const wanted = template.replace(/\[(.*?\{(\w+)\})\]/g, (_, part, key) =>
    fields[key] ? part : "",
  );
  return wanted.split(/\{(\w+)\}/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    if (NAME_FIELDS.includes(piece)) return element("b", piece, fields[piece]);
    return piece === "reason" ? words(fields.reason) : plain(fields[piece]);
  });
}

class Feed {
  /** Called with the record of a line that is clicked. */
  onpick = null;
  #records = [];
  #lines = new WeakMap();

  constructor() {
    const all = byId("all-events");
    all.onclick = () => {
      all.ariaPressed = !isPressed(all);
      this.show(this.#records);
    };
  }

  /** Lists the last of `records`, newest first. Lines that stay are not touched. */
  show(records) {
    this.#records = records;
    const listed = isPressed(byId("all-events")) ? records : records.filter(isNotable);
    const lines = listed
      .slice(-MOST_LINES)
      .reverse()
      .map((record) => this.#line(record));
    const [list, kept] = [byId("feed"), new Set(lines)];
    [...list.children].filter((line) => !kept.has(line)).forEach((line) => line.remove());
    lines.forEach(
      (line, index) => line.isConnected || list.insertBefore(line, list.children[index]),
    );
  }

  #line(record) {
    if (!this.#lines.has(record)) {
      const parts = [
        element("time", "", clock(record.tick)),
        element("i", ""),
        element("span", "", ...sentence(record)),
      ];
      const line = element("li", toneOf(record), ...parts);
      Object.assign(line, { title: JSON.stringify(record), onclick: () => this.onpick?.(record) });
      this.#lines.set(record, line);
    }
    return this.#lines.get(record);
  }
}

const feed = new Feed();
