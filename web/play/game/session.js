// One login: it reads the server's packets into a view, and sends inputs and requests.

import { decode, encode } from "../wire/codec.js";
import { decodeDatagram } from "../wire/datagram.js";
import { LANE, Link } from "../wire/link.js";
import { TICKS_PER_SECOND, limits, schema } from "../wire/schema.js";
import { TICK_MS } from "./input-clock.js";
import { View } from "./view.js";

/** @import { Datagram } from "../wire/datagram.js" */
/** @import { Goodbye } from "../wire/link.js" */
/** @import * as Wire from "../wire/types.js" */

/**
 * @typedef {object} Listener
 * @property {() => Wire.Controls} controls Gives the input for one tick.
 * @property {(message: Wire.Message) => void} onMessage Called once the view has taken it in.
 * @property {(cue: Wire.Cue) => void} onCue
 * @property {() => void} onSnapshot
 * @property {(goodbye: Goodbye) => void} onClose
 */

/** After a stall, the inputs of at most this many ticks are made up for. */
const MOST_TICKS_AT_ONCE = 4;

export class Session {
  #link;
  #listener;
  #watchdog;
  #silentSeconds = 0;
  #isWelcome = false;
  #terrainFrames = 0;
  #requests = 0;
  /** @type {Map<number, (outcome: Wire.Outcome) => void>} */
  #awaited = new Map();
  #advancedAt = performance.now();
  /** How long the present tick lasts, and how much of it has run, in milliseconds. */
  #tickLength = TICK_MS;
  #intoTick = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #nextTick;
  #isClosed = false;

  /**
   * @param {{ name: string, secret: number[], profile: Wire.Profile }} login
   * @param {Listener} listener
   */
  constructor({ name, secret, profile }, listener) {
    this.view = new View(profile.spectate);
    this.#listener = listener;
    const hello = [{ version: schema.version, name, secret }, profile];
    this.#link = new Link({
      onOpen: () => this.#link.sendFrame(encode({ tuple: ["Hello", "Profile"] }, hello)),
      onPacket: (lane, bytes) => this.#receive(lane, bytes),
      onClose: (goodbye) => {
        this.#isClosed = true;
        clearInterval(this.#watchdog);
        listener.onClose(goodbye);
      },
    });
    // Silence is counted in calls and not by the clock, so a tab that slept does not blame the server.
    this.#watchdog = setInterval(() => {
      if (++this.#silentSeconds > limits.SILENCE_SECONDS) this.#link.close("silent");
      // The server holds snapshots back from a client that has gone quiet, until it speaks again.
      else this.advance();
    }, 1000);
  }

  /** Whether the server has said nothing for long enough that the player should be told. */
  get isStalled() {
    return this.#silentSeconds >= 2;
  }

  /** How far the present tick has run, from 0 to 1. */
  get tickShare() {
    return this.#intoTick / this.#tickLength;
  }

  leave() {
    this.#link.close("quit");
  }

  /**
   * @param {Wire.Request} request
   * @param {(outcome: Wire.Outcome) => void} [onOutcome]
   */
  request(request, onOutcome) {
    const { clock, prediction } = this.view;
    const frame = { request, saw: clock.moment, after_input: prediction.lastMove() };
    this.#link.sendFrame(encode("RequestFrame", frame));
    this.#requests += 1;
    if (onOutcome) this.#awaited.set(this.#requests, onOutcome);
  }

  /** Brings game time up to the present, and sends an input for each tick that has passed. */
  advance() {
    const now = performance.now();
    const seconds = (now - this.#advancedAt) / 1000;
    this.#advancedAt = now;
    const { clock, prediction } = this.view;
    clock.advance(seconds * TICKS_PER_SECOND * this.view.pace);
    prediction.fadeCorrections(seconds);
    this.#intoTick = Math.min(this.#intoTick + seconds * 1000, MOST_TICKS_AT_ONCE * TICK_MS);
    const hasTicked = this.#intoTick >= this.#tickLength;
    while (this.#intoTick >= this.#tickLength) {
      this.#intoTick -= this.#tickLength;
      if (!this.view.isSpectator) prediction.push(this.#listener.controls());
      this.#tickLength = prediction.endTick();
    }
    // The next frame could be 16 ms too late for the server's tick.
    clearTimeout(this.#nextTick);
    const wait = Math.ceil(this.#tickLength - this.#intoTick);
    if (!this.#isClosed) this.#nextTick = setTimeout(() => this.advance(), wait);
    if (!hasTicked || !this.#isWelcome) return;
    const batch = { terrain_frames: this.#terrainFrames, ...prediction.batch() };
    this.#link.sendDatagram(encode("InputBatch", batch));
  }

  /**
   * @param {number} lane
   * @param {Uint8Array} bytes
   */
  #receive(lane, bytes) {
    this.#silentSeconds = 0;
    if (this.#isClosed) return;
    let value;
    try {
      if (lane === LANE.datagram) value = decodeDatagram(bytes);
      else value = decode(lane === LANE.control ? "Message" : "TerrainUpdate", bytes);
    } catch (error) {
      return this.#link.close("malformed", `the server sent what cannot be read: ${error}`);
    }
    if (lane === LANE.terrain) this.#terrainFrames += 1;
    if (!value) return;
    if (lane === LANE.control) this.#receiveMessage(value);
    else if (lane === LANE.terrain) this.view.terrain.apply(value);
    else this.#receiveDatagram(value);
  }

  /** @param {Wire.Message} message */
  #receiveMessage(message) {
    if (message.is === "Welcome") this.#isWelcome = true;
    if (message.is === "Outcome") {
      const [number, outcome] = message.value;
      this.#awaited.get(number)?.(outcome);
      this.#awaited.delete(number);
    }
    this.view.receive(message);
    this.#listener.onMessage(message);
  }

  /** @param {Datagram} datagram */
  #receiveDatagram(datagram) {
    if (datagram.is === "Snapshot") {
      // A hidden tab draws no frames and its timers are slowed, so snapshots drive its inputs.
      this.advance();
      this.view.see(datagram.value);
      this.#listener.onSnapshot();
    } else if (datagram.is === "Cues") {
      for (const cue of datagram.value.cues) this.#listener.onCue(cue);
    } else if (datagram.is === "Teammates") {
      this.view.locate(datagram.value);
    }
  }
}
