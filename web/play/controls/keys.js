// Which key gives which command. Keys go by their place on the keyboard, so W, A, S and D make a
// cross in any layout.

import { changeSettings, settings } from "../storage.js";

/** The commands whose key a player may change. */
const USUAL_KEYS = {
  forward: "KeyW",
  left: "KeyA",
  back: "KeyS",
  right: "KeyD",
  jump: "Space",
  sprint: "ShiftLeft",
  help: "KeyE",
  haul: "KeyF",
  heal: "KeyR",
  dig: "KeyC",
  giveUp: "KeyG",
  drop: "KeyX",
  ping: "KeyQ",
  call: "KeyH",
  chat: "Enter",
  teamChat: "KeyT",
  rules: "Tab",
};

/** Each of these holds unless the player has chosen its key for something else. */
const FIXED_COMMANDS = /** @type {const} */ ({
  ArrowUp: "lookUp",
  ArrowDown: "lookDown",
  ArrowLeft: "lookLeft",
  ArrowRight: "lookRight",
  ShiftRight: "sprint",
  Mouse0: "attack",
  Mouse1: "ping",
  Mouse2: "use",
  Escape: "menu",
  F3: "figures",
});

/** While a recording is shown, these go before the keys that the player has chosen. */
const RECORDING_COMMANDS = /** @type {const} */ ({
  KeyK: "pause",
  KeyJ: "rewind",
  KeyL: "advance",
  Comma: "tickBack",
  Period: "tickOn",
  KeyV: "fly",
});

/** The digits choose items, and the rest belong to the browser. */
const RESERVED = /^(|Escape|Digit\d|F\d+|(Control|Alt|Meta).*)$/;

/**
 * @typedef {keyof typeof USUAL_KEYS} Changeable
 * @typedef {typeof FIXED_COMMANDS[keyof typeof FIXED_COMMANDS]} Fixed
 * @typedef {typeof RECORDING_COMMANDS[keyof typeof RECORDING_COMMANDS]} ForRecording
 * @typedef {Changeable | Fixed | ForRecording | "nextItem" | "previousItem"} Command
 */

const CHANGEABLE = /** @type {Changeable[]} */ (Object.keys(USUAL_KEYS));

/** @type {(command: Changeable) => string} */
const codeOf = (command) => settings.keys[command] ?? USUAL_KEYS[command];

/** @type {(code: string) => Changeable | undefined} */
const chosenFor = (code) => CHANGEABLE.find((command) => codeOf(command) === code);

/** @type {(code: string, showsRecording: boolean) => Command | undefined} */
export function commandOf(code, showsRecording) {
  /** @type {Partial<Record<string, Command>>[]} */
  const [first, last] = [showsRecording ? RECORDING_COMMANDS : {}, FIXED_COMMANDS];
  return first[code] ?? chosenFor(code) ?? last[code];
}

/** @type {(command: Changeable) => string} What a command's key is called on a US layout. */
export const keyName = (command) =>
  codeOf(command).replace(/^Key/, "").replace("ShiftLeft", "Shift");

/**
 * A command that had the key gets the other's in exchange, so that none is left without one.
 * Says whether the key could be chosen.
 * @param {Changeable} command
 * @param {string} code
 */
export function chooseKey(command, code) {
  if (RESERVED.test(code)) return false;
  const other = chosenFor(code) ?? command;
  changeSettings({ keys: { ...settings.keys, [other]: codeOf(command), [command]: code } });
  return true;
}

export function resetKeys() {
  changeSettings({ keys: {} });
}
