// One visit to the server: joins the session to the controls, the picture, the HUD and the sound.

import { Actions } from "./controls/actions.js";
import { Remote } from "./controls/remote.js";
import { Camera, watchable } from "./game/camera.js";
import { Session } from "./game/session.js";
import { aimOf, distance, raised, subtract } from "./game/vector.js";
import { goalPlace } from "./hud/markers.js";
import { News } from "./hud/news.js";
import { Effects } from "./render/effects.js";
import { Frame } from "./render/frame.js";
import { OPTIONS } from "./screens/menu.js";
import { Sounds } from "./sound/sounds.js";
import { settings } from "./storage.js";

/** @import { Input } from "./controls/input.js" */
/** @import { Command } from "./controls/keys.js" */
/** @import { Vec } from "./game/vector.js" */
/** @import { Synth } from "./sound/synth.js" */
/** @import { Goodbye } from "./wire/link.js" */
/** @import * as Wire from "./wire/types.js" */

/** A player who starts nearer than this to what they would face is left facing as they were. */
const LEAST_FACING_BLOCKS = 8;

export class Game {
  camera = new Camera();
  effects = new Effects();
  news = new News();
  /** Whether the view has become ready, and the player has been let in. */
  hasBegun = false;
  #mustFaceTheAction = true;
  #cuts = 0;
  #updatedAt = performance.now();
  #input;
  #listener;

  /**
   * @param {ConstructorParameters<typeof Session>[0]} login
   * @param {{ input: Input, synth: Synth }} devices
   * @param {object} listener
   * @param {(code: string) => void} listener.onMatch Only a server of many names the match.
   * @param {() => void} listener.onBegin
   * @param {(goodbye: Goodbye) => void} listener.onClose
   */
  constructor(login, { input, synth }, listener) {
    this.#input = input;
    this.#listener = listener;
    this.sounds = new Sounds(synth);
    /** @type {Session} */
    this.session = new Session(login, {
      controls: () => input.controls(this.view.hasBody && !this.view.isDown, this.view.isSwimming),
      onMessage: (message) => this.#hear(message),
      onCue: (cue) => this.#hearCue(cue),
      onSnapshot: () => this.update(),
      onClose: listener.onClose,
    });
    this.view = this.session.view;
    this.remote = new Remote(this.session, this.camera);
    this.actions = new Actions(this.session, input, this.camera, {
      onAttack: (point) => this.#showAttack(point),
      onFailure: (outcome, particulars) => {
        this.news.fail(outcome, particulars);
        if (outcome.is !== "Done") this.sounds.play("failure");
      },
    });
  }

  /** Runs on every frame and every snapshot, so the game goes on in a tab that is not drawn. */
  update() {
    const { view, session } = this;
    const now = performance.now();
    const seconds = (now - this.#updatedAt) / 1000;
    this.#updatedAt = now;
    session.advance();
    if (!view.isReady) return;
    if (!this.hasBegun) {
      this.hasBegun = true;
      this.sendOptions();
      this.#listener.onBegin();
    }
    if (this.#mustFaceTheAction) this.#faceTheAction();
    this.#input.turn(seconds);
    if (view.timeline) this.remote.update(this.#input, seconds);
    this.camera.update(view, this.#input.aim, session.tickShare, seconds);
    if (view.hasBody) this.actions.update();
    else this.actions.rest();
    this.sounds.update(view, seconds);
    this.effects.forgetOld();
  }

  /** @param {Command} command */
  press(command) {
    if (this.view.timeline && this.remote.press(command)) return;
    if (this.view.hasBody) this.actions.press(command);
    else if (command === "attack" || command === "jump") this.#watchNext();
    else if (command === "call" && !this.view.isSpectator) this.actions.callForHelp();
  }

  /** Leaves the player facing as they were before they joined again. */
  keepAim() {
    this.#mustFaceTheAction = false;
  }

  /** Tells the server whether bots should stay near, and which accessibility options are wanted. */
  sendOptions() {
    const { status, rules } = this.view;
    if (!status) return;
    this.actions.send({ is: "Lead", value: !settings.bots_go_ahead });
    if (!rules.accessibility.allowed) return;
    for (const option of OPTIONS) {
      this.actions.send({ is: "Option", value: [option, settings[option]] });
    }
  }

  #watchNext() {
    const choices = watchable(this.view);
    const next = choices.at((choices.indexOf(this.camera.subject ?? -1) + 1) % choices.length);
    if (next !== undefined) this.actions.send({ is: "Follow", value: next });
  }

  /** The server does not say which way a player starts, so they face the goal or the map's middle. */
  #faceTheAction() {
    const { view } = this;
    this.#mustFaceTheAction = false;
    const place = goalPlace(view) ?? view.briefing.spawn;
    const isFar = distance(place, view.position) >= LEAST_FACING_BLOCKS;
    const { yaw } = isFar ? aimOf(subtract(place, view.position)) : this.#input.aim;
    this.#input.aim = { yaw, pitch: view.isSpectator ? -0.25 : 0 };
  }

  /** @param {Wire.Message} message */
  #hear({ is, value }) {
    if (is === "Event" && this.view.isReady) this.#hearEvent(value.event);
    else if (is === "Playback" && value.cuts !== this.#cuts) this.#startAfterCut(value.cuts);
    else if (is === "Match") this.#listener.onMatch(value);
    else if (is === "Hurt") this.news.hurts.add(value);
    else if (is === "Notice") this.news.chat.add({ speaker: null, text: value, tone: "warn" });
  }

  /**
   * A recording has jumped, so the news of another time must go.
   * @param {number} cuts
   */
  #startAfterCut(cuts) {
    this.#cuts = cuts;
    this.effects = new Effects();
    this.news = new News();
  }

  /** @param {Wire.Event} event */
  #hearEvent(event) {
    const { view, effects } = this;
    // After a restart, all who come back are told that they had all left.
    if (this.hasBegun || event.is !== "left") this.news.hear(view, event);
    this.sounds.hearEvent(view, event);
    if (event.is === "npc_died") {
      effects.death(view.idOf(event.value.npc) ?? -1);
    } else if (event.is === "revived") {
      const place = view.placeOf(view.idOf(event.value.player) ?? -1);
      if (place) effects.burst("revival", raised(place, 0.6));
    } else if (event.is === "round_started") {
      // Each round begins as the first did, whichever way the player was facing at the last one's end.
      this.#input.aim = { yaw: 0, pitch: this.#input.aim.pitch };
    } else if (event.is === "respawned" && event.value.player === view.me?.name) {
      this.#mustFaceTheAction = true;
    }
  }

  /** @param {Wire.Cue} cue */
  #hearCue(cue) {
    // The player's own attack was shown when they made it, and a hit on them has its own sound.
    if (
      cue.body === this.view.me?.id &&
      cue.kind !== "dig" &&
      cue.kind !== "blast" &&
      cue.kind !== "impact"
    )
      return;
    this.effects.show(cue);
    this.sounds.hearCue(cue, this.camera);
  }

  /** @param {Vec | null} point */
  #showAttack(point) {
    const { view, camera, effects } = this;
    const shot = view.briefing.items[view.held?.item ?? ""]?.weapon?.shot;
    const isFired = point && !shot?.blast_radius;
    if (view.me) effects.attack(view.me.id);
    this.sounds.play(isFired ? "shot" : "swing");
    const muzzle = new Frame(camera.eye).aimed(camera.aim).moved(1.55, -0.37, 0.45).origin;
    if (isFired) effects.tracer(muzzle, point);
  }
}
