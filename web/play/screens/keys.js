// The menu's list of keys, in which a player changes them.

import { chooseKey, keyName, resetKeys } from "../controls/keys.js";
import { byId, h, patch } from "../hud/dom.js";

/** @import { Changeable } from "../controls/keys.js" */

/** @type {[Changeable[], string][]} */
const ROWS = [
  [["forward", "left", "back", "right"], "Move"],
  [["jump", "sprint"], "Jump or swim, sprint"],
  [["help"], "Hold to revive or treat"],
  [["haul"], "Hold to drag or finish"],
  [["heal"], "Hold to treat yourself"],
  [["dig", "giveUp"], "Hold to dig, to give up"],
  [["drop"], "Drop an item"],
  [["ping", "call"], "Ping, call for help"],
  [["chat", "teamChat"], "Chat, team chat"],
  [["rules"], "Rules"],
];

export class KeyList {
  #list = byId("keys", HTMLElement);
  /** @type {Changeable | null} The command that the next key is for. */
  #asked = null;
  #isRefused = false;

  constructor() {
    this.#list.addEventListener("click", ({ target }) => {
      if (!(target instanceof HTMLButtonElement)) return;
      // Safari gives no focus to a button that is clicked.
      target.focus();
      this.#ask(/** @type {Changeable} */ (target.value));
    });
    this.#list.addEventListener("keydown", (event) => this.#takeKey(event));
    this.#list.addEventListener("focusout", () => this.#ask(null));
    byId("reset-keys", HTMLButtonElement).addEventListener("click", () => {
      resetKeys();
      this.#draw();
    });
    this.#draw();
  }

  /** @param {Changeable | null} command */
  #ask(command) {
    [this.#asked, this.#isRefused] = [command, false];
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #takeKey(event) {
    if (!this.#asked) return;
    event.preventDefault();
    if (event.repeat) return;
    if (event.code === "Escape" || chooseKey(this.#asked, event.code)) return this.#ask(null);
    this.#isRefused = true;
    this.#draw();
  }

  #draw() {
    /** @type {(command: Changeable) => ReturnType<typeof h>} */
    const button = (command) =>
      h("button", { value: command }, command === this.#asked ? "…" : keyName(command));
    const rows = ROWS.flatMap(([commands, text]) => [
      h("dt", {}, commands.map(button)),
      h("dd", {}, text),
    ]);
    patch(this.#list, rows);
    const advice = this.#asked ? "Press the new key, or Esc." : "Click a key to change it.";
    patch(byId("keys-advice", HTMLElement), [
      this.#isRefused ? "That key has another use." : advice,
    ]);
  }
}
