// A match's code and the links to play and to watch it, as the lobby and the menu show them.

import { linkTo, linkToWatch, ticketNamesMatch } from "../address.js";
import { byId, h, patch } from "../hud/dom.js";
import { copyOnClick } from "./copy.js";

/** @import { View } from "../game/view.js" */

/** A label, a link and the button that copies it. */
class LinkRow {
  /** @param {string} prefix Of the ids of its parts. */
  constructor(prefix) {
    this.row = byId(`${prefix}-share`, HTMLElement);
    this.link = byId(`${prefix}-link`, HTMLInputElement);
    this.button = byId(`${prefix}-copy`, HTMLButtonElement);
    copyOnClick(this.button, this.link);
  }

  /** @param {string} link */
  show(link) {
    // Setting it again would undo the player's selection.
    if (this.link.value !== link) this.link.value = link;
    // Only a ticket lets anyone into a matchmaker's match, so a link to it would be no use.
    this.link.hidden = this.button.hidden = ticketNamesMatch();
  }
}

export class ShareBox {
  #screen;
  #play;
  #watch;

  /** @param {"lobby" | "menu"} screen */
  constructor(screen) {
    this.#screen = screen;
    this.#play = new LinkRow(screen);
    this.#watch = new LinkRow(`${screen}-watch`);
  }

  /** @param {View} view */
  show({ match, access, timeline }) {
    this.#watch.row.hidden = !access.spectators || timeline !== null || ticketNamesMatch();
    this.#watch.show(linkToWatch(match));
    this.#play.row.hidden = match === null;
    if (match === null) return;
    this.#play.show(linkTo(match));
    patch(byId(`${this.#screen}-match`, HTMLElement), [
      access.private ? "Private match " : "Public match ",
      h("b", { id: `${this.#screen}-code` }, match),
    ]);
  }
}
