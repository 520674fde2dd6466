// A match's code and its link, as the lobby and the menu show them.

import { linkTo, ticketNamesMatch } from "../address.js";
import { byId, patch } from "../hud/dom.js";
import { copyOnClick } from "./copy.js";

export class ShareBox {
  #box;
  #code;
  #link;
  #button;

  /** @param {"lobby" | "menu"} screen */
  constructor(screen) {
    this.#box = byId(`${screen}-share`, HTMLElement);
    this.#code = byId(`${screen}-code`, HTMLElement);
    this.#link = byId(`${screen}-link`, HTMLInputElement);
    this.#button = byId(`${screen}-copy`, HTMLButtonElement);
    copyOnClick(this.#button, this.#link);
  }

  /** @param {string | null} code A server of one game gives none. */
  show(code) {
    this.#box.hidden = code === null;
    if (code === null) return;
    patch(this.#code, [code]);
    this.#link.value = linkTo(code);
    // Only a ticket lets anyone into a matchmaker's match, so a link to it would be no use.
    this.#link.hidden = this.#button.hidden = ticketNamesMatch();
  }
}
