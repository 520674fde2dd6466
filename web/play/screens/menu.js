// The menu behind Escape: the keys, the settings, and the ways out.

import { byId, patch } from "../hud/dom.js";
import { rulesCard } from "../hud/rules.js";
import { changeSettings, settings } from "../storage.js";
import { copyOnClick } from "./copy.js";
import { KeyList } from "./keys.js";
import { ShareBox } from "./share.js";

/** @import { View } from "../game/view.js" */

/** The settings that the server knows as a player's options. */
export const OPTIONS = /** @type {const} */ (["tap_revive", "extended_bleed_out"]);

export class Menu {
  #screen = byId("menu", HTMLElement);
  #share = new ShareBox("menu");
  #account = byId("account", HTMLDetailsElement);
  #accountLink = byId("account-link", HTMLInputElement);

  /** @param {Record<"onResume" | "onGiveUp" | "onLeave" | "onOptions", () => void>} listener */
  constructor({ onResume, onGiveUp, onLeave, onOptions }) {
    for (const name of /** @type {const} */ (["volume", "sensitivity"])) {
      const slider = byId(name, HTMLInputElement);
      slider.valueAsNumber = settings[name];
      slider.addEventListener("input", () => changeSettings({ [name]: slider.valueAsNumber }));
    }
    for (const name of /** @type {const} */ ([...OPTIONS, "bots_go_ahead"])) {
      const box = byId(name, HTMLInputElement);
      box.checked = settings[name];
      box.addEventListener("change", () => {
        changeSettings({ [name]: box.checked });
        onOptions();
      });
    }
    new KeyList();
    copyOnClick(byId("account-copy", HTMLButtonElement), this.#accountLink);
    byId("resume", HTMLButtonElement).addEventListener("click", onResume);
    byId("give-up", HTMLButtonElement).addEventListener("click", onGiveUp);
    byId("leave", HTMLButtonElement).addEventListener("click", onLeave);
  }

  get isOpen() {
    return !this.#screen.hidden;
  }

  open() {
    this.#screen.hidden = false;
    byId("resume", HTMLButtonElement).focus();
  }

  close() {
    this.#screen.hidden = true;
    // The link must not be on show when the menu next opens, perhaps before an audience.
    this.#account.open = false;
  }

  /** @param {string | null} link A spectator and the holder of a ticket have none. */
  showAccountLink(link) {
    this.#account.hidden = link === null;
    this.#accountLink.value = link ?? "";
  }

  /**
   * The game goes on behind the menu, so this is called on every frame while it is open.
   * @param {View} view
   */
  update(view) {
    const mayChoose = view.rules.accessibility.allowed && !view.isSpectator;
    byId("options", HTMLFieldSetElement).disabled = !mayChoose;
    byId("bots", HTMLFieldSetElement).disabled = view.isSpectator;
    patch(byId("resume", HTMLButtonElement), [`Back to the ${view.lobby ? "lobby" : "game"}`]);
    byId("options-refused", HTMLElement).hidden = view.rules.accessibility.allowed;
    byId("give-up", HTMLButtonElement).hidden = !view.status?.page?.give_up;
    this.#share.show(view);
    patch(byId("menu-rules", HTMLElement), rulesCard(view));
  }
}
