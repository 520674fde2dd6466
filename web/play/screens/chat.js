// The box in which a line of chat is typed.

import { byId } from "../hud/dom.js";
import { limits } from "../wire/schema.js";

/** @import { Request } from "../wire/types.js" */

export class ChatBox {
  #box = byId("say", HTMLInputElement);
  #isToTeam = false;

  /** @param {(request: Request) => void} send */
  constructor(send) {
    const box = this.#box;
    box.maxLength = limits.CHAT_CHARS;
    box.addEventListener("blur", () => this.close());
    box.addEventListener("keydown", (event) => {
      if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
      // Otherwise the game would take the same key, and open the box again.
      event.preventDefault();
      const text = box.value.trim();
      if (event.key === "Enter" && text)
        send({ is: this.#isToTeam ? "SayToTeam" : "Say", value: text });
      this.close();
    });
  }

  get isOpen() {
    return !this.#box.hidden;
  }

  /**
   * @param {boolean} isToTeam
   * @param {string} [draft] What has been typed already.
   */
  open(isToTeam, draft = "") {
    this.#box.value = draft;
    this.#isToTeam = isToTeam;
    this.#box.placeholder = isToTeam
      ? "Say to your team"
      : "Say to everyone, or type /who or /help";
    this.#box.hidden = false;
    this.#box.focus();
  }

  close() {
    this.#box.value = "";
    this.#box.hidden = true;
  }
}
