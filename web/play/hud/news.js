// What has lately happened, in words. Each line is shown for a while and then forgotten.

import { END_REASONS, capital, counted, interruptionText, refusalText, spaced } from "./words.js";

/** @import { Vec } from "../game/vector.js" */
/** @import { View } from "../game/view.js" */
/** @import * as Wire from "../wire/types.js" */
/** @import { Particulars } from "./words.js" */

/**
 * @typedef {"good" | "warn" | "bad" | "team" | ""} Tone
 * @typedef {{ text: string, tone: Tone }} Line
 * @typedef {Line & { speaker: string | null }} ChatLine
 * @typedef {{ by: string, kind: Wire.PingKind, target: number | null, at: Vec, isFromFallen: boolean }} Ping
 */

/**
 * The latest few things of one kind.
 * @template T
 */
class Recent {
  /** @type {{ value: T, born: number }[]} */
  #entries = [];

  /**
   * @param {number} most
   * @param {number} seconds How long each lasts.
   */
  constructor(most, seconds) {
    this.most = most;
    this.seconds = seconds;
  }

  /** @param {T} value */
  add(value) {
    this.#entries = [...this.#entries, { value, born: performance.now() }].slice(-this.most);
  }

  clear() {
    this.#entries = [];
  }

  /** Oldest first. Each one's `left` runs from 1 to 0. */
  shown(seconds = this.seconds) {
    const now = performance.now();
    const entries = this.#entries.map(({ value, born }) => {
      return { ...value, left: 1 - (now - born) / 1000 / seconds };
    });
    return entries.filter(({ left }) => left > 0);
  }
}

export class News {
  /** @type {Recent<Line>} */
  feed = new Recent(5, 7);
  /** @type {Recent<ChatLine>} */
  chat = new Recent(50, 14);
  /** @type {Recent<Line & { detail: string }>} Written large, across the screen. */
  headline = new Recent(1, 3.5);
  /** @type {Recent<{ text: string }>} From a script or an operator. No headline replaces it. */
  banner = new Recent(1, 5);
  /** @type {Recent<{ text: string }>} Why something came to nothing. */
  failure = new Recent(1, 3.5);
  /** @type {Recent<Ping>} */
  pings = new Recent(8, 6);
  /** @type {Recent<{ direction: Vec | null }>} */
  hurts = new Recent(6, 1.5);
  /** @type {Recent<object>} The player's own hits on others. */
  hits = new Recent(1, 0.25);
  /** @type {Recent<object>} */
  sting = new Recent(1, 2.5);
  /** Why the player last died. */
  epitaph = "";
  /** @type {Wire.Refusal} Why the player was last given no place in a round. */
  whyNoPlace = "round_full";

  /** @type {(outcome: Wire.Outcome, particulars?: Particulars) => void} */
  fail(outcome, particulars) {
    if (outcome.is === "Refused")
      this.failure.add({ text: refusalText(outcome.value, particulars) });
    if (outcome.is === "Interrupted") this.failure.add({ text: interruptionText(outcome.value) });
  }

  /** @type {(view: View, event: Wire.Event) => void} */
  hear(view, event) {
    const line = narrate(view, event);
    if (line) this.feed.add({ tone: line[0], text: line[1] });
    const headline = announce(view, event);
    if (headline) this.headline.add({ tone: headline[0], text: headline[1], detail: headline[2] });

    const { is, value } = event;
    const me = view.me?.name;
    if (is === "chat" || is === "team_chat") {
      const name = value.player === null ? "Server" : view.label(value.player);
      const speaker = is === "chat" ? name : `${name} (team)`;
      this.chat.add({ speaker, text: value.text, tone: is === "chat" ? "" : "team" });
    } else if (is === "told") {
      this.chat.add({ speaker: null, text: value.text, tone: "warn" });
    } else if (is === "banner") {
      this.banner.add({ text: value.text });
      // The lobby has a chat, but no HUD.
      if (view.lobby) this.chat.add({ speaker: null, text: value.text, tone: "warn" });
    } else if (is === "pinged") {
      const target = value.target === null ? null : view.idOf(value.target);
      const isFromFallen = view.cards.get(view.idOf(value.player) ?? -1)?.state !== "alive";
      this.pings.add({
        isFromFallen,
        by: value.player,
        kind: value.kind,
        target,
        at: [value.x, value.y, value.z],
      });
    } else if (is === "damaged") {
      if (value.target === me) this.hurts.add({ direction: null });
      else if (value.by === me) this.hits.add({});
    } else if (is === "revive_interrupted" || is === "treatment_interrupted") {
      const wasHelped = value.player === me && value.by !== me;
      const text = value.reason === "released" ? "let go" : "was interrupted";
      if (wasHelped) this.failure.add({ text: `${view.label(value.by)} ${text}` });
    } else if (is === "died" && value.player === me) {
      this.epitaph = deathText(view, value, "You");
    } else if (is === "refused" && value.action === "join" && value.player === me) {
      this.whyNoPlace = value.reason;
    } else if (is === "countdown_stopped") {
      this.chat.add({ speaker: null, text: "The countdown has stopped.", tone: "warn" });
    }
    if (isDefeat(view, event)) this.sting.add({});
  }
}

/** @type {(view: View, event: Wire.Event) => boolean} */
export function isDefeat(view, { is, value }) {
  if (is === "wiped") return value.team === view.me?.team;
  return is === "round_ended" && value.outcome === "failed";
}

/** @type {Record<Wire.Cause, string>} */
const CAUSES = {
  melee: "a blow",
  projectile: "a shot",
  explosion: "a blast",
  fall: "a fall",
  lava: "lava",
  drowning: "drowning",
  void: "the void",
  admin: "an operator",
  ring: "the ring",
  effect: "a lingering effect",
};

/**
 * @param {View} view
 * @param {Extract<Wire.Event, { is: "died" }>["value"]} death
 * @param {string} who
 */
function deathText(view, { reason, by, cause }, who) {
  if (reason === "timeout") return `${who} bled out`;
  if (reason === "gave_up") return `${who} gave up`;
  if (reason === "finished") return `${who} got finished off`;
  if (reason === "wiped") return `${who} fell with the team`;
  // A restart of the server gives these reasons too, so the player may not be to blame.
  if (reason === "rejoined" || reason === "disconnected")
    return `${who} got disconnected while down, and died`;
  return `${who} got killed by ${by ? view.label(by) : CAUSES[cause]}`;
}

/**
 * A line for the feed.
 * @type {(view: View, event: Wire.Event) => [Tone, string] | null}
 */
function narrate(view, { is, value }) {
  const who = value && "player" in value && value.player ? view.label(value.player) : "Nobody";
  const by = value && "by" in value && value.by ? view.label(value.by) : null;
  switch (is) {
    case "joined":
    case "left":
      return ["", `${who} ${is}`];
    case "stood_in":
      return ["", `A bot stands in for ${who}`];
    case "downed":
      return ["bad", `${who} was downed by ${by ?? CAUSES[value.cause]}`];
    case "revived":
      if (value.method === "woke") return ["good", `${who} woke up`];
      return ["good", by && value.by !== value.player ? `${by} revived ${who}` : `${who} got up`];
    case "died":
      return ["bad", deathText(view, value, who)];
    case "npc_died":
      return by && value.by === view.me?.name
        ? ["", `${by} killed ${view.label(value.npc)}`]
        : null;
    case "treated":
      return ["good", `${by} used ${spaced(value.item)}${by === who ? "" : ` on ${who}`}`];
    case "finisher_interrupted":
      return ["good", `${by} was kept from finishing ${who}`];
    case "second_chance":
      return ["warn", `${who} used a second chance`];
    case "pinged":
      return value.kind === "help" ? ["warn", `${who} calls for help`] : null;
    case "picked_up":
      return ["", `${who} picked up ${value.count} × ${spaced(value.item)}`];
    case "lost":
      return value.count > 0
        ? ["warn", `${who} lost ${value.count} × ${spaced(value.item)}`]
        : null;
    case "beacon_started":
      return ["", `${by} is calling ${who} back`];
    case "duel_started":
      return ["", `${who} duels ${view.label(value.opponent)}`];
    case "duel_ended":
      return ["", `${who} won the duel`];
    case "wiped":
      if (value.team === view.me?.team) return ["bad", "Your team is out"];
      // Where the world has no teams, all are in one that a spectator has never heard of.
      return [
        "bad",
        value.team === "players" ? "The team is out" : `Team ${spaced(value.team)} is out`,
      ];
    case "revive_shared":
      return ["good", `${by} helped to revive ${who}`];
    case "pinned":
      return ["bad", `${who} is pinned by ${by}`];
    case "freed":
      return by ? ["good", `${by} freed ${who}`] : null;
    case "lull_started":
      return ["good", "The waves have stopped for a while"];
    case "wave_started":
      return ["warn", `Another wave: ${counted(value.npcs, "enemy", "enemies")}`];
    default:
      return null;
  }
}

/**
 * A headline, and the line below it.
 * @type {(view: View, event: Wire.Event) => [Tone, string, string] | null}
 */
function announce(view, { is, value }) {
  const me = view.me;
  if (is === "stage_reached") return ["", capital(value.name), `Stage ${value.stage}`];
  if (is === "round_started" && view.rules.round.last_team && me && view.hasBody)
    return ["", `Team ${spaced(me.team)}`, "The last team left wins"];
  if (is === "ring_closing") {
    const advice = value.radius > 0 ? "Get inside the white circle" : "It will leave nowhere safe";
    return ["warn", "The ring is closing", advice];
  }
  if (is === "revives_enabled") return ["good", "Revives work again", ""];
  if (is === "wiped" && value.team === me?.team)
    return ["bad", "Wiped out", END_REASONS[value.reason]];
  if (is === "second_chance" && value.player === me?.name) return ["warn", "Second chance", ""];
  if (is === "duel_started" && me?.duel) return ["warn", "Duel", "Win it to return"];
  if (is === "revived" && value.player === me?.name) {
    const by = value.by && value.by !== me.name ? `Revived by ${view.label(value.by)}` : "";
    return ["good", "Back on your feet", by];
  }
  return null;
}
