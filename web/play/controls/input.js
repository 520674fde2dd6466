// The keyboard and the mouse, as named commands and a direction to look in.

import { TURN, aimToWire, clamp } from "../game/vector.js";
import { settings } from "../storage.js";
import { commandOf } from "./keys.js";

/** @import { Aim } from "../game/vector.js" */
/** @import { Controls } from "../wire/types.js" */
/** @import { Command } from "./keys.js" */

const RADIANS_PER_PIXEL = 0.0022;
const KEY_RADIANS_PER_SECOND = 2;
const STEEPEST = TURN / 4 - 0.01;
/** A touchpad sends a stream of small turns of the wheel, which must not spin through the belt. */
const WHEEL_PAUSE_MS = 120;
/** A swimmer rises only while jumping, so a tap lasts this many ticks: enough to climb a bank. */
const STROKE_TICKS = 7;

export class Input {
  /** @type {Aim} */
  aim = { yaw: 0, pitch: 0 };
  /** @type {Map<Command, number>} When each command that is held was pressed. */
  #held = new Map();
  /** @type {Set<Command>} A tap that falls between two ticks still counts for one. */
  #tapped = new Set();
  #strokeLeft = 0;
  #wheelAt = 0;
  #surface;
  #listener;

  /**
   * @param {HTMLElement} surface
   * @param {object} listener
   * @param {() => boolean} listener.isPlaying False while a menu or the chat has the keyboard.
   * @param {() => boolean} listener.showsRecording
   * @param {(command: Command) => void} listener.onPress
   * @param {(slot: number) => void} listener.onSlot
   */
  constructor(surface, listener) {
    this.#surface = surface;
    this.#listener = listener;
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", (event) => this.#release(event.code));
    addEventListener("mouseup", (event) => {
      // A slip onto the mouse's Back button must not leave the match.
      if (this.hasMouse) event.preventDefault();
      this.#release(`Mouse${event.button}`);
    });
    addEventListener("blur", () => this.releaseAll());
    addEventListener("mousemove", (event) => this.#look(event));
    surface.addEventListener("contextmenu", (event) => event.preventDefault());
    surface.addEventListener("wheel", (event) => this.#wheel(event), { passive: true });
    surface.addEventListener("mousedown", (event) => {
      if (!listener.isPlaying()) return;
      if (this.hasMouse) this.#press(`Mouse${event.button}`);
      else this.captureMouse();
    });
  }

  get hasMouse() {
    return document.pointerLockElement === this.#surface;
  }

  async captureMouse() {
    try {
      await this.#surface.requestPointerLock();
    } catch {
      // A browser refuses for a moment after Escape. The HUD then asks for another click.
    }
  }

  /** @param {Command} command */
  isHeld(command) {
    return this.#held.has(command);
  }

  /** @param {Command} command */
  secondsHeld(command) {
    const now = performance.now();
    return (now - (this.#held.get(command) ?? now)) / 1000;
  }

  releaseAll() {
    this.#held.clear();
  }

  /**
   * Turns the head by the arrow keys.
   * @param {number} seconds
   */
  turn(seconds) {
    const radians = KEY_RADIANS_PER_SECOND * seconds * settings.sensitivity;
    const right = Number(this.isHeld("lookRight")) - Number(this.isHeld("lookLeft"));
    const up = Number(this.isHeld("lookUp")) - Number(this.isHeld("lookDown"));
    this.#turnBy(right * radians, up * radians);
  }

  /**
   * One tick's input.
   * @param {boolean} mayHurry False while down, when the server would refuse a jump or a sprint.
   * @param {boolean} isSwimming
   * @returns {Controls}
   */
  controls(mayHurry, isSwimming) {
    /** @type {(command: Command) => boolean} */
    const isOn = (command) => this.#held.has(command) || this.#tapped.has(command);
    const forward = Number(isOn("forward")) - Number(isOn("back"));
    const right = Number(isOn("right")) - Number(isOn("left"));
    const heading = this.aim.yaw + Math.atan2(right, forward);
    const speed = forward || right ? 127 : 0;
    this.#strokeLeft = this.#tapped.has("jump") ? STROKE_TICKS : Math.max(this.#strokeLeft - 1, 0);
    const controls = {
      x: Math.round(Math.cos(heading) * speed),
      z: Math.round(Math.sin(heading) * speed),
      jump: mayHurry && (isOn("jump") || (isSwimming && this.#strokeLeft > 0)),
      sprint: mayHurry && isOn("sprint"),
      ...aimToWire(this.aim),
    };
    this.#tapped.clear();
    return controls;
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (isShortcut || event.defaultPrevented || !this.#listener.isPlaying()) return;
    const digit = /^Digit(\d)$/.exec(event.code)?.[1];
    if (digit) this.#listener.onSlot((Number(digit) + 9) % 10);
    if (!this.#commandOf(event.code)) return;
    event.preventDefault();
    if (!event.repeat) this.#press(event.code);
  }

  /** @param {string} code */
  #commandOf(code) {
    return commandOf(code, this.#listener.showsRecording());
  }

  /** @param {string} code */
  #press(code) {
    const command = this.#commandOf(code);
    if (!command) return;
    this.#held.set(command, performance.now());
    this.#tapped.add(command);
    this.#listener.onPress(command);
  }

  /** @param {string} code */
  #release(code) {
    const command = this.#commandOf(code);
    if (command) this.#held.delete(command);
  }

  /** @param {WheelEvent} event */
  #wheel({ deltaY, timeStamp }) {
    if (!this.hasMouse || deltaY === 0 || timeStamp - this.#wheelAt < WHEEL_PAUSE_MS) return;
    this.#wheelAt = timeStamp;
    this.#listener.onPress(deltaY > 0 ? "nextItem" : "previousItem");
  }

  /** @param {MouseEvent} event */
  #look({ movementX, movementY }) {
    const radians = RADIANS_PER_PIXEL * settings.sensitivity;
    if (this.hasMouse) this.#turnBy(movementX * radians, -movementY * radians);
  }

  /**
   * @param {number} right
   * @param {number} up
   */
  #turnBy(right, up) {
    const { yaw, pitch } = this.aim;
    this.aim = { yaw: yaw + right, pitch: clamp(pitch + up, -STEEPEST, STEEPEST) };
  }
}
