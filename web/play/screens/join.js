// The first screen: it asks for a name, and says why a join failed or a game ended.

import { byId } from "../hud/dom.js";
import { capital } from "../hud/words.js";
import { settings } from "../storage.js";
import { limits } from "../wire/schema.js";

/** @import { Goodbye } from "../wire/link.js" */

/** @type {Record<string, string>} These are plainer than the server's own reasons, or have none. */
const GOODBYES = {
  quit: "",
  lost: "The server cannot be reached.",
  silent: "The server stopped answering.",
  stopping: "The server has stopped.",
  wrong_secret:
    "That name belongs to someone else here, or to you in another browser. Choose another.",
  replaced: "You joined from another tab or device, so this one has left.",
  wrong_version: "This page is from another version of the server. Reload it.",
};

/** @type {(goodbye: Goodbye) => string} */
export const goodbyeText = ({ why, reason }) =>
  GOODBYES[why] ?? `${capital(reason || "the server closed the connection")}.`;

export class JoinScreen {
  #screen = byId("join", HTMLFormElement);
  #name = byId("name", HTMLInputElement);
  #button = byId("enter", HTMLButtonElement);
  #message = byId("message", HTMLElement);

  /**
   * @param {boolean} isSpectator
   * @param {(name: string) => void} onJoin
   */
  constructor(isSpectator, onJoin) {
    this.#name.maxLength = limits.DISPLAY_NAME_CHARS;
    // The player may have begun to type while the page was loading.
    this.#name.value ||= settings.name;
    this.#name.required = !isSpectator;
    byId("name-field", HTMLElement).hidden = isSpectator;
    this.#button.textContent = isSpectator ? "Watch" : "Play";
    this.#screen.addEventListener("submit", (event) => {
      event.preventDefault();
      onJoin(this.#name.value.trim());
    });
  }

  /** @param {string} message What went wrong, if anything. */
  ask(message) {
    this.#show(message, "bad");
    this.#button.disabled = false;
    this.#name.focus();
  }

  /** @param {string} message */
  wait(message) {
    this.#show(message, "");
    this.#button.disabled = true;
  }

  hide() {
    this.#screen.hidden = true;
  }

  /** @type {(message: string, tone: string) => void} */
  #show(message, tone) {
    this.#screen.hidden = false;
    this.#message.textContent = message;
    this.#message.className = tone;
  }
}
