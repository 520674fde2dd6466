// All that the server has told this player. Everything on the screen is worked out from it.

import { TICKS_PER_SECOND, limits } from "../wire/schema.js";
import { Clock } from "./clock.js";
import { readBriefing } from "./briefing.js";
import { Prediction } from "./prediction.js";
import { Terrain, isLiquid } from "./terrain.js";
import { Track } from "./track.js";
import { floorOf, scale, subtract } from "./vector.js";

/** @import { Snapshot } from "../wire/datagram.js" */
/** @import * as Wire from "../wire/types.js" */
/** @import { Briefing } from "./briefing.js" */
/** @import { Vec } from "./vector.js" */

export class View {
  terrain = new Terrain();
  prediction = new Prediction(this.terrain);
  clock = new Clock();
  /** @type {Wire.Status | null} */
  status = null;
  /** @type {Wire.Round | null} */
  round = null;
  /** @type {Wire.Lobby | null} */
  lobby = null;
  /** @type {Wire.ClosingRing | null} */
  ring = null;
  /** @type {Wire.Offer[]} */
  offers = [];
  /** @type {number | null} The tick on which the player starts to drown. */
  breath = null;
  /** @type {number | null} The player around whom the server shows the world. */
  following = null;
  /** @type {string | null} What a script or an operator keeps on the HUD. */
  line = null;
  /** @type {Wire.Playback | null} How a recording, or a match that is shown late, is being shown. */
  playback = null;
  /** @type {Wire.Timeline | null} The recording that is being shown. */
  timeline = null;
  /** @type {string | null} The match's code. A server of one game gives none. */
  match = null;
  /** @type {Wire.Access} */
  access = { private: false, spectators: false };
  /** Whether the player made this private match, and so may add bots in its lobby. */
  isMaker = false;
  /** The tick of the newest snapshot. */
  tick = 0;
  /** @type {Map<number, Wire.Card>} */
  cards = new Map();
  /** @type {Map<number, Wire.NpcCard>} */
  npcCards = new Map();
  /** @type {Map<number, Track>} */
  tracks = new Map();
  /** @type {Map<number, Wire.Teammate & { tick: number, velocity: Vec }>} */
  #farTeammates = new Map();
  /** @type {Map<number, string | null>} */
  #displayNames = new Map();
  /** @type {Map<string, string>} What leavers were called. The news of it follows their `Forget`. */
  #leavers = new Map();
  /** @type {Briefing | null} */
  #briefing = null;
  #snapshot = 0;

  /** @param {boolean} isSpectator */
  constructor(isSpectator) {
    this.isSpectator = isSpectator;
  }

  /** Whether there is enough to draw and to play. */
  get isReady() {
    if (!this.#briefing || !this.round) return false;
    return this.isSpectator || Boolean(this.me && this.prediction.body);
  }

  get briefing() {
    if (!this.#briefing) throw new Error("the briefing has not come yet");
    return this.#briefing;
  }

  get rules() {
    return this.briefing.rules;
  }

  /** The player's own card. A spectator has none. */
  get me() {
    return this.status ? this.cards.get(this.status.id) : undefined;
  }

  /** Whether the player has a body to move and see from. One who duels counts as dead, but has. */
  get hasBody() {
    return this.me !== undefined && (this.me.state !== "dead" || this.me.duel !== null);
  }

  /** How many ticks of the game pass in a tick of real time. A pause shows as a frozen game. */
  get pace() {
    return (this.playback?.speed_percent || 100) / 100;
  }

  get isDown() {
    return this.me?.state === "downed";
  }

  get isSwimming() {
    const { body } = this.prediction;
    return Boolean(body && isLiquid(this.terrain.blockAt(...body.pos)));
  }

  get isInLimbo() {
    return this.me?.mate?.marker?.limbo ?? false;
  }

  /** @returns {Vec} */
  get position() {
    return this.prediction.body?.pos ?? this.briefing.spawn;
  }

  /** The player's team, themselves included. A spectator's is that of whoever they follow. */
  get squad() {
    return [...this.cards.values()].filter((card) => card.mate);
  }

  /** The stack in the player's hand. */
  get held() {
    const { items } = this.briefing;
    return this.status?.inventory.find((stack) => stack.equipped && !items[stack.item]?.armour);
  }

  /** @param {string} item */
  countOf(item) {
    const stacks = this.status?.inventory.filter((stack) => stack.item === item) ?? [];
    return stacks.reduce((sum, stack) => sum + stack.count, 0);
  }

  /** @param {number} tick */
  secondsUntil(tick) {
    return Math.max(tick - this.clock.moment, 0) / TICKS_PER_SECOND;
  }

  /**
   * The id of a player or NPC, from the name that events use.
   * @param {string} name
   */
  idOf(name) {
    for (const card of this.cards.values()) if (card.name === name) return card.id;
    for (const card of this.npcCards.values()) if (card.tag === name) return card.id;
    return name.includes("#") ? Number(name.split("#")[1]) : null;
  }

  /**
   * What to call a player or NPC on the screen.
   * @param {number | string | null} who An id, or the name that events use.
   */
  label(who) {
    const id = typeof who === "string" ? this.idOf(who) : who;
    const card = this.cards.get(id ?? -1);
    if (card?.bot) return `${card.name} (bot)`;
    if (card) return this.#displayNames.get(card.id) ?? card.name;
    const entity = this.tracks.get(id ?? -1)?.entity;
    if (entity?.look === "npc") return this.briefing.npcNames[entity.kind].replaceAll("_", " ");
    return typeof who === "string" ? (this.#leavers.get(who) ?? who.split("#")[0]) : "someone";
  }

  /**
   * Where a body is drawn, or where the team knows it to be while it is out of sight.
   * @param {number} id
   * @returns {Vec | null}
   */
  placeOf(id) {
    if (id === this.me?.id) return this.position;
    const seen = this.tracks.get(id)?.poseAt(this.clock.moment).pos;
    const marker = this.cards.get(id)?.mate?.marker;
    return seen ?? (marker ? floorOf(marker.at) : (this.#farTeammates.get(id)?.pos ?? null));
  }

  /**
   * In blocks per tick.
   * @param {number} id
   * @returns {Vec}
   */
  velocityOf(id) {
    return (this.tracks.get(id) ?? this.#farTeammates.get(id))?.velocity ?? [0, 0, 0];
  }

  /** @param {number} id */
  healthOf(id) {
    if (id === this.me?.id) return this.status?.health;
    return this.tracks.get(id)?.entity.amount ?? this.#farTeammates.get(id)?.health;
  }

  /**
   * Takes in a message that holds state. The rest are not kept.
   * @param {Wire.Message} message
   */
  receive({ is, value }) {
    if (is === "Briefing") {
      this.#briefing = readBriefing(value);
      this.terrain.border = this.#briefing.border;
    } else if (is === "Forget") {
      const leaver = this.cards.get(value);
      if (leaver) this.#leavers.set(leaver.name, this.label(value));
      this.cards.delete(value);
      this.npcCards.delete(value);
      this.#displayNames.delete(value);
    } else if (is === "Playback") {
      if (value.cuts !== this.playback?.cuts) this.#forgetTime();
      this.playback = value;
    } else if (is === "Teleport") this.prediction.teleport(value.number, value.to);
    else if (is === "Status") this.status = value;
    else if (is === "Player") this.cards.set(value.id, value);
    else if (is === "Npc") this.npcCards.set(value.id, value);
    else if (is === "Round") this.round = value;
    else if (is === "Lobby") this.lobby = value;
    else if (is === "Ring") this.ring = value;
    else if (is === "Offers") this.offers = value;
    else if (is === "DisplayName") this.#displayNames.set(...value);
    else if (is === "Breath") this.breath = value;
    else if (is === "Following") this.following = value;
    else if (is === "Line") this.line = value;
    else if (is === "Match") this.match = value;
    else if (is === "Access") this.access = value;
    else if (is === "Maker") this.isMaker = true;
    else if (is === "Timeline") this.timeline = value;
  }

  /** Drops all that goes by the game's time, which has jumped. */
  #forgetTime() {
    this.clock = new Clock();
    this.tracks.clear();
    this.#farTeammates.clear();
  }

  /** @param {Snapshot} snapshot */
  see({ head, entities }) {
    if (head.number <= this.#snapshot) return;
    this.#snapshot = head.number;
    this.tick = head.tick;
    this.clock.hear(head.tick);
    if (head.own) this.prediction.reconcile(head.own, head.tick);
    for (const entity of entities) {
      const track = this.tracks.get(entity.id);
      if (track) track.extend(entity, head.tick, this.clock.moment);
      else this.tracks.set(entity.id, new Track(entity, head.tick));
    }
    const listed = new Set(entities.map((entity) => entity.id));
    const staleAt = head.tick - limits.STALE_TICKS;
    for (const [id, { tick }] of this.tracks) {
      if (head.complete ? !listed.has(id) : tick <= staleAt) this.tracks.delete(id);
    }
    for (const [id, { tick }] of this.#farTeammates) {
      if (tick <= staleAt) this.#farTeammates.delete(id);
    }
  }

  /** @param {Wire.Teammates} datagram */
  locate({ tick, teammates }) {
    for (const teammate of teammates) {
      const before = this.#farTeammates.get(teammate.id) ?? { ...teammate, tick };
      const velocity = scale(
        subtract(teammate.pos, before.pos),
        1 / Math.max(tick - before.tick, 1),
      );
      this.#farTeammates.set(teammate.id, { ...teammate, tick, velocity });
    }
  }
}
