// Turns what the player presses and holds into requests.

import { arrangeBelt } from "../game/belt.js";
import { promptsFor } from "../game/offers.js";
import { targetOf } from "../game/sight.js";
import { BLOCK } from "../game/terrain.js";
import { directionOf, distance, middleOf, raised } from "../game/vector.js";

/** @import { Camera } from "../game/camera.js" */
/** @import { Prompts } from "../game/offers.js" */
/** @import { Session } from "../game/session.js" */
/** @import { Target } from "../game/sight.js" */
/** @import { Vec } from "../game/vector.js" */
/** @import { Particulars } from "../hud/words.js" */
/** @import * as Wire from "../wire/types.js" */
/** @import { Input } from "./input.js" */
/** @import { Command } from "./keys.js" */

/**
 * @typedef {object} Feedback
 * @property {(outcome: Wire.Outcome, particulars?: Particulars) => void} onFailure
 * @property {(point: Vec | null) => void} onAttack A shot at a point, or a strike.
 *
 * @typedef {{ command: Command, request: Wire.Request, kind: Wire.WorkKind }} Hold
 */

/** Giving up cannot be undone, so its key must be held for this long. */
export const GIVE_UP_SECONDS = 1;
/** After a refusal, a key that is still held waits this long before it asks again. */
const RETRY_MS = 400;
/** @type {Wire.Interruption[]} After these, the same work can begin again at once. */
const FLINCHES = ["damaged", "suppressed"];
const PROMPT_KEYS = /** @type {const} */ (["help", "haul", "heal"]);

export class Actions {
  /** @type {Target} What the crosshair is on. */
  target = { point: [0, 0, 0], far: Infinity, block: null, body: null };
  /** @type {Prompts} */
  prompts = {};
  /** @type {Hold | null} The timed request that is under way. */
  hold = null;
  /** @type {(string | null)[]} The item that each number key chooses. */
  belt = [];
  /** @type {Set<Command>} Keys that have done their work, and must be pressed afresh. */
  #spent = new Set();
  #attackAt = 0;
  #digAt = 0;
  #session;
  #view;
  #input;
  #camera;
  #feedback;

  /**
   * @param {Session} session
   * @param {Input} input
   * @param {Camera} camera
   * @param {Feedback} feedback
   */
  constructor(session, input, camera, feedback) {
    this.#session = session;
    this.#view = session.view;
    this.#input = input;
    this.#camera = camera;
    this.#feedback = feedback;
  }

  /** The block under the crosshair, if it is near enough to dig or build on. */
  get blockInReach() {
    const { block } = this.target;
    const eyes = raised(this.#view.position, this.#view.briefing.body.eyes);
    const isNear = block && distance(eyes, middleOf(block.cell)) <= this.#view.rules.player.reach;
    return isNear && !this.#view.isDown ? block : null;
  }

  /**
   * Whether one tap of a key is enough to see this kind of work through.
   * @param {Wire.WorkKind} kind
   */
  takesOneTap(kind) {
    return kind !== "finish" && Boolean(this.#view.status?.options.includes("tap_revive"));
  }

  /** Acts on the keys that are held. */
  update() {
    this.belt = arrangeBelt(this.belt, this.#view);
    this.#look();
    this.#releaseIfLetGo();
    for (const command of PROMPT_KEYS) {
      const offer = this.prompts[command];
      if (offer && !offer.refusal && this.#isFresh(command)) this.#takeUp(command, offer);
    }
    if (this.#input.isHeld("attack")) this.#attack();
    if (this.#input.isHeld("dig")) this.#dig("dig");
    const meansIt = this.#input.secondsHeld("giveUp") >= GIVE_UP_SECONDS;
    if (meansIt && this.#isFresh("giveUp") && this.#view.status?.page?.give_up) {
      this.#spent.add("giveUp");
      this.send({ is: "GiveUp" });
    }
  }

  /** @param {Command} command */
  press(command) {
    const view = this.#view;
    this.#look();
    this.#spent.delete(command);
    if (command === "help" || command === "haul" || command === "heal") this.#pressPrompt(command);
    else if (command === "use") this.#useHeldItem();
    else if (command === "ping") this.#ping();
    else if (command === "call") this.callForHelp();
    else if (command === "drop" && view.held) this.send({ is: "Drop", value: [view.held.item, 1] });
    else if (command === "nextItem") this.#chooseBeside(1);
    else if (command === "previousItem") this.#chooseBeside(-1);
    this.update();
  }

  /** Without a body there is nothing to be prompted for. */
  rest() {
    this.prompts = {};
  }

  callForHelp() {
    this.send({ is: "Ping", value: { is: "Help" } });
  }

  /** @param {number} slot */
  choose(slot) {
    const item = this.belt[slot];
    if (item) this.send({ is: "Equip", value: item });
  }

  /**
   * Sends a request, and tells the player if it comes to nothing.
   * @param {Wire.Request} request
   */
  send(request) {
    this.#session.request(request, (outcome) => this.#feedback.onFailure(outcome));
  }

  #look() {
    this.target = targetOf(this.#view, this.#camera.eye, directionOf(this.#input.aim));
    this.prompts = promptsFor(this.#view, this.#input.aim, this.target.body);
  }

  /** @param {Command} command */
  #isFresh(command) {
    return this.#input.isHeld(command) && !this.#spent.has(command);
  }

  /** @param {keyof Prompts} command */
  #pressPrompt(command) {
    const offer = this.prompts[command];
    if (this.hold?.command === command) {
      // Only a tap leaves a request running with its key up, and a second tap ends a drag.
      this.#spent.add(command);
      if (this.hold.kind === "drag") this.#release();
    } else if (offer?.refusal) {
      this.#feedback.onFailure({ is: "Refused", value: offer.refusal }, offer);
    }
  }

  /**
   * @param {Command} command
   * @param {Wire.Offer} offer
   */
  #takeUp(command, { request, kind, item }) {
    this.#spent.add(command);
    this.#begin({ command, request, kind }, item);
  }

  /**
   * @param {Hold} hold
   * @param {string | null} item What it uses up.
   */
  #begin(hold, item) {
    this.hold = hold;
    this.#session.request(hold.request, (outcome) => {
      // A hold that was released, or replaced by another, ended as the player wished.
      if (this.hold !== hold) return;
      this.hold = null;
      if (outcome.is !== "Done") this.#digAt = performance.now() + RETRY_MS;
      // The prompt asks for the key again, so a key that is still held must do.
      if (outcome.is === "Interrupted" && FLINCHES.includes(outcome.value))
        this.#spent.delete(hold.command);
      this.#feedback.onFailure(outcome, { item });
    });
  }

  #releaseIfLetGo() {
    if (!this.hold) return;
    const { command, request, kind } = this.hold;
    const isHeld = this.#input.isHeld(command);
    if (kind === "dig" && request.is === "Break") {
      const cell = this.blockInReach?.cell;
      const isOnIt = cell && distance(middleOf(cell), middleOf(request.value)) === 0;
      if (!isHeld || !isOnIt) this.#release();
    } else if (!isHeld && !this.takesOneTap(kind)) {
      this.#release();
    }
  }

  #release() {
    this.hold = null;
    this.#session.request({ is: "Release" });
  }

  /** @param {Command} command */
  #dig(command) {
    const cell = this.blockInReach?.cell;
    if (!cell || this.hold || performance.now() < this.#digAt) return;
    this.#begin({ command, request: { is: "Break", value: cell }, kind: "dig" }, null);
  }

  #attack() {
    const view = this.#view;
    const weapon = view.briefing.items[view.held?.item ?? ""]?.weapon;
    const { body, point, far } = this.target;
    const victim = far <= view.rules.combat.strike_range + 1 ? body : null;
    if (!weapon?.shot && victim === null && this.blockInReach) return this.#dig("attack");

    const now = performance.now();
    if (now < this.#attackAt || (view.isDown && !view.rules.down.last_stand)) return;
    this.#attackAt = now + 1000 * (weapon?.cooldown_seconds ?? view.rules.combat.fist_seconds);
    if (weapon?.ammo && view.countOf(weapon.ammo) === 0) {
      return this.#feedback.onFailure({ is: "Refused", value: "no_item" }, { item: weapon.ammo });
    }
    this.#feedback.onAttack(weapon?.shot ? point : null);
    if (weapon?.shot) this.#sendAttack({ is: "Shoot", value: point }, 2);
    else if (victim !== null) this.#sendAttack({ is: "Strike", value: victim }, 2);
  }

  /**
   * An attack that is timed well can still reach the server a tick early, and is then sent again.
   * @param {Wire.Request} request
   * @param {number} retries
   */
  #sendAttack(request, retries) {
    this.hold = null;
    this.#session.request(request, (outcome) => {
      const isEarly = outcome.is === "Refused" && outcome.value === "cooldown";
      if (!isEarly) this.#feedback.onFailure(outcome);
      else if (retries > 0) this.#sendAttack(request, retries - 1);
    });
  }

  /** Places the held block, or uses the held item on the player in sight or else on oneself. */
  #useHeldItem() {
    const view = this.#view;
    const item = view.held?.item;
    if (!item) return;
    const { treatment, revive } = view.briefing.items[item] ?? {};
    if (Object.hasOwn(BLOCK, item) && this.blockInReach) {
      const block = /** @type {Wire.Block} */ (item);
      this.send({ is: "Place", value: [this.blockInReach.before, block] });
    } else if (treatment || revive) {
      const patient = view.cards.get(this.target.body ?? -1)?.id ?? null;
      const kind = revive ? "revive" : "treat";
      this.#begin({ command: "use", request: { is: "Use", value: [item, patient] }, kind }, item);
    }
  }

  #ping() {
    const view = this.#view;
    const { body, point } = this.target;
    const isEnemy = body !== null && view.cards.get(body)?.team !== view.me?.team;
    if (view.isInLimbo) this.callForHelp();
    else if (isEnemy) this.send({ is: "Ping", value: { is: "Enemy", value: body } });
    else this.send({ is: "Ping", value: { is: "Place", value: point } });
  }

  /** @param {number} step */
  #chooseBeside(step) {
    const { items } = this.#view.briefing;
    // Armour is worn and not held, so the wheel could never get past it.
    const belt = this.belt.filter((item) => item && !items[item]?.armour);
    const item = belt.at((belt.indexOf(this.#view.held?.item ?? "") + step) % belt.length);
    if (item) this.send({ is: "Equip", value: item });
  }
}
