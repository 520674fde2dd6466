// What the game's events and words mean, in plain English.

/**
 * An event as the server sends it.
 * @typedef {{ tick: number, event: string, [field: string]: unknown }} EventRecord
 */

/**
 * A tone, a sentence, and perhaps another for when players do it to themselves. `{field}` is put
 * in, and `[a part]` is left out if its field is empty.
 * @typedef {[tone: string, sentence: string, toOneself?: string]} Wording
 */

/** @type {Record<string, Wording>} */
const NOTABLE = {
  joined: ["", "{player} joined"],
  left: ["", "{player} left"],
  disconnected: ["warn", "{player} was disconnected ({text})"],
  stood_in: ["", "a bot stands in for {player}"],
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
  revive_shared: ["good", "{by} helped to revive {player}"],
  died: ["bad", "{player} died ({reason})"],
  second_chance: ["warn", "{player} used a second chance"],
  npc_died: ["", "{npc} was killed[ by {by}]"],
  pinned: ["bad", "{player} was pinned by {by}"],
  freed: ["", "{player} was freed[ by {by}]"],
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
  countdown_started: ["talk", "The round starts in {seconds} s"],
  countdown_stopped: ["warn", "The countdown stopped"],
  round_started: ["talk", "A round began"],
  round_ended: ["talk", "The round was {outcome}[ by team {team}] ({reason})"],
  stage_reached: ["talk", "Checkpoint: {name}"],
  phase_started: ["talk", "Objective: {name}"],
  wave_started: ["warn", "Another wave came, {npcs} strong"],
  lull_started: ["good", "The pressure peaked: no wave comes for {seconds} s"],
  lull_ended: ["", "The lull ended"],
  ring_closing: ["warn", "Ring {phase} began to close to a radius of {radius}"],
  wiped: ["bad", "The team[ {team}] was wiped ({reason})"],
  chat: ["talk", "{player}: {text}"],
  team_chat: ["talk", "{player}, to their team: {text}"],
  banner: ["talk", "Banner[ for {player}]: {text}"],
  told: ["talk", "{player} was told: {text}"],
  script_log: ["", "{script}: {text}"],
  script_failed: ["bad alarm", "A call to {script} failed, and was undone: {text}"],
  // The game has no such events. The page adds them.
  test_failed: ["bad alarm", "{text}"],
  server_restarted: ["warn", "The server restarted on {time}"],
  game_reset: ["warn", "The game was reset on {time}"],
  match_opened: ["warn", "The match woke or was opened again on {time}"],
  went_back: ["warn", "The server restarted from its last save, or the game was reset"],
};

/**
 * A death with no down before it, whose line would have named the attacker and the cause.
 * @type {Wording}
 */
const DIED_OUTRIGHT = [
  "bad",
  "{player} died outright[, killed by {by}] ({cause})",
  "{player} died outright, by their own hand ({cause})",
];

/**
 * A fight makes so many of these that they are listed only on request.
 * @type {Record<string, Wording>}
 */
const ROUTINE = {
  damaged: ["", "{target} took {amount} damage[ from {by}] ({cause})"],
  healed: ["", "{target} was healed {amount}[ by {by}]"],
  gravestone_placed: ["", "{player}'s gravestone appeared at {x} {y} {z}"],
  gravestone_removed: ["", "{player}'s gravestone went"],
  target_acquired: ["", "{npc} went after {player}"],
  target_lost: ["", "{npc} let {player} go ({reason})"],
  treatment_started: ["", "{by} began to treat {player} ({item})", "{player} began to use {item}"],
  treatment_interrupted: [
    "",
    "{by} stopped treating {player} ({reason})",
    "{player} stopped using {item} ({reason})",
  ],
  refused: ["", "{player} could not {action} ({reason})"],
  lost: ["", "{player}'s death cost them {item}[ × {count}][, {durability} durability]"],
  dropped: ["", "{item} × {count} fell at {x} {y} {z}"],
  picked_up: ["", "{player} picked up {item} × {count}"],
  pinged: ["", "{player} {kind} at {x} {y} {z}"],
  drag_ended: ["", "{by} stopped dragging {player} ({reason})"],
  beacon_interrupted: ["", "{by} stopped calling {player} back ({reason})"],
};

/**
 * By field, the game's words that would not be clear as they are.
 * @type {Record<string, Record<string, string>>}
 */
const PHRASES = {
  cause: {
    projectile: "shot",
    void: "fell out of the world",
    admin: "an admin command",
    ring: "outside the ring",
    effect: "a draining effect",
  },
  outcome: { failed: "lost" },
  kind: { place: "marked a place", enemy: "marked an enemy", help: "called for help" },
  action: {
    break: "break a block",
    place: "place a block",
    equip: "choose an item",
    drop: "drop an item",
    use: "use an item",
    finish: "finish anyone",
    "give-up": "give up",
    say: "speak",
    option: "change an option",
    ready: "get ready",
    team: "choose a team",
    class: "choose a class",
    lead: "lead the bots",
  },
  reason: {
    // Why a player died.
    timeout: "bled out",
    rejoined: "came back after a disconnect while down",
    disconnected: "disconnected while down",
    finished: "finished off",
    admin: "an admin command",
    wiped: "their team was wiped",
    // Why a timed action stopped short.
    damaged: "was hit",
    released: "let go",
    out_of_range: "too far away",
    rescuer_lost: "went down or left",
    revives_disabled: "revives have stopped",
    suppressed: "under fire",
    moot: "no longer needed",
    // Why an NPC let its target go.
    life_state: "down or dead",
    leash: "too far from its home",
    gone: "no longer there",
    // Why a request was refused.
    out_of_bounds: "outside the world",
    downed: "not while down",
    dead: "not while dead",
    busy: "someone else is doing it",
    not_downed: "they are not down",
    bleeding: "still bleeding",
    dose_active: "the last dose is still working",
    not_teammate: "not a teammate",
    no_item: "no usable item",
    no_charges: "no self-revives left",
    not_allowed: "the rules forbid it",
    not_operator: "only operators may",
    cooldown: "too soon",
    no_target: "nothing is there",
    occupied: "something is in the way",
    round_full: "the round is full",
    round_underway: "the round has started",
    team_full: "that team is full",
    unknown_request: "the server does not know that request",
    // Why a round ended, or a team was wiped.
    all_dead: "everyone is dead",
    no_lives: "no lives left",
    all_down: "everyone is down",
    left_behind: "someone was left behind",
    all_unconscious: "everyone stayed unconscious",
    admission_exhausted: "nobody is left to play",
    abandoned: "an operator ended it",
    objective: "the last objective is done",
    last_team: "one team is left",
    time_limit: "time ran out",
  },
  status: {
    waiting: "waiting for players",
    awaiting_reconnect: "waiting for a return",
    grace: "all unconscious",
    failed: "lost",
  },
};

const NAME_FIELDS = ["player", "by", "npc", "target", "opponent", "team", "script"];

/**
 * A field's value as a reader should see it. Names and what people typed are left as they are.
 * @param {string} field
 * @param {unknown} value
 * @returns {string}
 */
function phrase(field, value) {
  if (typeof value === "number") return String(Math.round(value * 10) / 10);
  const word = String(value);
  if (field === "item") return word.replaceAll("_", " ");
  return Object.hasOwn(PHRASES, field) ? (PHRASES[field][word] ?? word.replaceAll("_", " ")) : word;
}

/**
 * Whether an event is listed without being asked for.
 * @param {EventRecord} record
 * @returns {boolean}
 */
function isNotable(record) {
  return record.event in NOTABLE;
}

/**
 * The class that colours an event.
 * @param {EventRecord} record
 * @returns {string}
 */
function toneOf(record) {
  return NOTABLE[record.event]?.[0] ?? "";
}

/**
 * An event's sentence, in pieces. A piece that is someone's name says which field it came from.
 * Only the wording is parsed, never a field.
 * @param {EventRecord} record
 * @returns {{ text: string, nameField?: string }[]}
 */
function sentence(record) {
  const fields = { ...record };
  if (record.event === "chat") fields.player ??= "server";
  // Where the world has no teams, all are in one that a reader has never heard of.
  if (record.team === "players") fields.team = null;
  const [, usual, toOneself] = wordingOf(record);
  const wording = (fields.by === fields.player && toOneself) || usual;
  const wanted = wording.replace(/\[([^\]]*\{(\w+)\}[^\]]*)\]/g, (_, part, field) =>
    fields[field] ? part : "",
  );
  return wanted.split(/\{(\w+)\}/).map((piece, index) => {
    if (index % 2 === 0) return { text: piece };
    const text = phrase(piece, fields[piece]);
    return NAME_FIELDS.includes(piece) ? { text, nameField: piece } : { text };
  });
}

/**
 * @param {EventRecord} record
 * @returns {Wording}
 */
function wordingOf(record) {
  if (record.event === "died" && record.reason === "outright") return DIED_OUTRIGHT;
  return NOTABLE[record.event] ?? ROUTINE[record.event] ?? unworded(record);
}

/**
 * An event that has no sentence yet is listed field by field.
 * @param {EventRecord} record
 * @returns {Wording}
 */
function unworded(record) {
  const fields = Object.keys(record).filter((field) => field !== "tick" && field !== "event");
  const parts = fields.filter((field) => record[field] !== null).map((key) => ` ${key}={${key}}`);
  return ["", record.event.replaceAll("_", " ") + parts.join("")];
}
