// The screen on which players gather before a round. It has the mouse and the keyboard.

import { chatLine } from "../hud/chat.js";
import { byId, patch } from "../hud/dom.js";
import {
  classChoice,
  goalText,
  lobbyText,
  memberList,
  ownMember,
  teamChoice,
} from "../hud/lobby.js";
import { rulesCard } from "../hud/rules.js";
import { capital, spaced } from "../hud/words.js";
import { limits } from "../wire/schema.js";
import { ShareBox } from "./share.js";

/** @import { View } from "../game/view.js" */
/** @import { News } from "../hud/news.js" */
/** @import { Lobby, Request } from "../wire/types.js" */

/** @type {(id: string) => HTMLElement} */
const part = (id) => byId(`lobby-${id}`, HTMLElement);

export class LobbyScreen {
  #screen = byId("lobby", HTMLElement);
  #share = new ShareBox("lobby");
  #ready = byId("ready", HTMLButtonElement);
  #say = byId("lobby-say", HTMLInputElement);
  /** A crowded lobby's list may leave the player out. This is then what they last said. */
  #isReady = false;

  /** @param {{ send: (request: Request) => void, onMenu: () => void, onLeave: () => void }} listener */
  constructor({ send, onMenu, onLeave }) {
    this.#ready.addEventListener("click", () => {
      this.#isReady = !this.#isReady;
      send({ is: "Ready", value: this.#isReady });
    });
    this.#screen.addEventListener("click", ({ target }) => {
      const button = target instanceof Element ? target.closest("button") : null;
      if (button?.name === "team") send({ is: "ChooseTeam", value: button.value || null });
      if (button?.name === "class") send({ is: "ChooseClass", value: button.value });
      if (button?.name === "add-bot") send({ is: "AddBot", value: button.value || null });
      if (button?.name === "remove-bot") send({ is: "RemoveBot", value: Number(button.value) });
    });
    this.#say.maxLength = limits.CHAT_CHARS;
    part("talk").addEventListener("submit", (event) => {
      event.preventDefault();
      const text = this.#say.value.trim();
      if (text) send({ is: "Say", value: text });
      this.#say.value = "";
    });
    part("menu").addEventListener("click", onMenu);
    part("leave").addEventListener("click", onLeave);
  }

  get isOpen() {
    return !this.#screen.hidden;
  }

  /** The line that the player is in the middle of typing. */
  get draft() {
    return document.activeElement === this.#say ? this.#say.value : "";
  }

  /** @param {boolean} isCovered The keyboard is kept out of it while the menu lies over it. */
  cover(isCovered) {
    this.#screen.inert = isCovered;
  }

  /** Gives it the keyboard, at the button that is most wanted. */
  focus() {
    this.cover(false);
    (this.#ready.hidden ? part("menu") : this.#ready).focus({ preventScroll: true });
  }

  close() {
    this.#screen.hidden = true;
    this.#isReady = false;
    this.#say.value = "";
  }

  /**
   * Opens it, or brings it up to date.
   * @param {{ view: View, news: News, isStalled: boolean }} game
   * @param {Lobby} lobby
   */
  show({ view, news, isStalled }, lobby) {
    const { waitsFor, starts } = lobbyText(view, lobby);
    const trouble = isStalled ? "Waiting for the server…" : view.clock.isFrozen && "Paused";
    const choices = view.isSpectator ? [] : [teamChoice(view, lobby), classChoice(view, lobby)];
    this.#isReady = ownMember(view, lobby)?.ready ?? this.#isReady;
    this.#screen.hidden = false;
    this.#screen.classList.toggle("counting", lobby.counting_down);
    this.#ready.hidden = view.isSpectator || !lobby.asks_ready;
    this.#ready.classList.toggle("main", !this.#isReady);
    part("talk").hidden = view.isSpectator;
    this.#share.show(view);
    patch(this.#ready, [this.#isReady ? "Cancel ready" : "Ready"]);
    patch(part("world"), [capital(spaced(view.briefing.world))]);
    patch(part("status"), [trouble || waitsFor]);
    patch(part("goal"), [goalText(view)]);
    patch(part("starts"), [starts]);
    patch(part("members"), memberList(view, lobby));
    patch(part("choices"), choices);
    patch(part("rules"), rulesCard(view));
    patch(part("chat"), news.chat.shown(Infinity).map(chatLine));
    patch(part("failure"), [news.failure.shown().at(0)?.text]);
  }
}
