// The first screen: it asks for a name and, on a server of many, for a match. It also says why a
// join failed or a game ended.

import { codeIn, isSpectator, linkedMatch, setLinkedMatch, ticketNamesMatch } from "../address.js";
import { byId, h, patch } from "../hud/dom.js";
import { capital, spaced } from "../hud/words.js";
import { settings, tab } from "../storage.js";
import { fetchListing } from "../wire/listing.js";
import { limits } from "../wire/schema.js";
import { MatchList } from "./matches.js";

/** @import { Goodbye } from "../wire/link.js" */
/** @import { Listing } from "../wire/listing.js" */
/** @import { Profile } from "../wire/types.js" */

/** @typedef {Pick<Profile, "match_code" | "world" | "private">} MatchChoice */

const REFRESH_MS = 3000;
const VERB = isSpectator ? "Watch" : "Join";

/** @type {Record<string, string>} These are plainer than the server's own reasons, or have none. */
const GOODBYES = {
  quit: "",
  lost: "The server cannot be reached.",
  silent: "The server stopped answering.",
  stopping: "The server has stopped.",
  wrong_secret:
    "That name belongs to someone else here, or to you in another browser, whose menu has a link that brings it here.",
  replaced: "You joined from another tab or device, so this one has left.",
  wrong_version: "This page is from another version of the server. Reload it.",
};

/** @type {Record<string, string>} What to do next. It follows the server's own reason. */
const ADVICE = {
  bad_ticket: "Get a new link from the site that sent you here.",
  no_such_match: "Choose another.",
  match_closed: "Choose another to play on.",
};

/** @param {Goodbye} goodbye */
export function goodbyeText({ why, reason }) {
  // A reset has no close code of its own.
  if (why === "stopping" && reason.includes("reset")) return "The game has been reset.";
  const said = capital(reason.replaceAll("`", "") || "the server closed the connection");
  return GOODBYES[why] ?? `${said}. ${ADVICE[why] ?? ""}`.trimEnd();
}

/** @type {(code: string | null) => MatchChoice} With no code, the server chooses. */
export const byCode = (code) => ({ match_code: code, world: null, private: false });

export class JoinScreen {
  #screen = byId("join", HTMLFormElement);
  #name = byId("name", HTMLInputElement);
  #button = byId("enter", HTMLButtonElement);
  #message = byId("message", HTMLElement);
  #world = byId("world-choice", HTMLSelectElement);
  #code = byId("code", HTMLInputElement);
  #list = new MatchList();
  /** @type {Listing | null | undefined} Null on a server of one game, and undefined until known. */
  #listing;
  #isStale = false;
  #isAsking = false;

  /**
   * @param {object} listener
   * @param {(name: string, choice: MatchChoice) => void} listener.onJoin
   * @param {() => void} listener.onCancel The player will not wait for a join any longer.
   */
  constructor({ onJoin, onCancel }) {
    this.#name.maxLength = limits.DISPLAY_NAME_CHARS;
    // The player may have begun to type while the page was loading.
    this.#name.value ||= settings.name;
    this.#screen.addEventListener("submit", (event) => {
      event.preventDefault();
      const choice = this.#choiceOf(event.submitter);
      if (choice.match_code === "") this.#code.focus();
      else onJoin(this.#name.required ? this.#name.value.trim() : "", choice);
    });
    this.#code.addEventListener("input", () => this.#draw());
    this.#world.addEventListener("change", () => this.#draw());
    byId("all-matches", HTMLButtonElement).addEventListener("click", () => {
      setLinkedMatch(null);
      this.ask("");
    });
    byId("cancel", HTMLButtonElement).addEventListener("click", onCancel);
    patch(byId("enter-code", HTMLButtonElement), [VERB]);
    byId("enter-private", HTMLButtonElement).hidden = isSpectator;
    void this.#keepListing();
  }

  /** @param {string} name That of the account which a link has brought. */
  suggest(name) {
    this.#name.value = name;
    this.#isAsking = true;
    this.#show(`Play once to keep the name ${name} in this browser.`, "");
  }

  /** @param {string} message What went wrong, if anything. */
  ask(message) {
    this.#isAsking = true;
    this.#show(message, "bad");
    this.#name.focus();
    if (message) this.#message.scrollIntoView({ block: "nearest" });
    if (this.#listing) void this.#refresh();
  }

  /** @param {string} message */
  wait(message) {
    this.#isAsking = false;
    this.#show(message, "");
  }

  hide() {
    this.#screen.hidden = true;
    this.#code.value = "";
  }

  /** @type {(message: string, tone: string) => void} */
  #show(message, tone) {
    this.#screen.hidden = false;
    this.#message.textContent = message;
    this.#message.className = tone;
    this.#draw();
  }

  /**
   * @param {HTMLElement | null} button
   * @returns {MatchChoice}
   */
  #choiceOf(button) {
    if (button instanceof HTMLButtonElement && button.name === "match") return byCode(button.value);
    if (!this.#offersChoice) return byCode(linkedMatch());
    const code = codeIn(this.#code.value);
    const isPrivate = button?.id === "enter-private";
    if (button?.id === "enter-code" || (code && !isPrivate)) return byCode(code);
    return { match_code: null, world: this.#world.value, private: isPrivate };
  }

  get #offersChoice() {
    return Boolean(this.#listing) && linkedMatch() === null && !ticketNamesMatch();
  }

  async #keepListing() {
    await this.#refresh();
    while (this.#listing !== null) {
      await new Promise((wake) => setTimeout(wake, REFRESH_MS));
      if (this.#isAsking && !document.hidden) await this.#refresh();
    }
  }

  async #refresh() {
    const listing = await fetchListing();
    this.#isStale = listing === undefined;
    if (listing !== undefined) this.#listing = listing;
    this.#draw();
  }

  #draw() {
    const listing = this.#listing;
    const linked = listing && !ticketNamesMatch() && linkedMatch();
    const play = isSpectator ? "Watch" : "Play";
    const any = this.#offersChoice ? `${play} any match` : play;
    const code = this.#offersChoice ? codeIn(this.#code.value) : linked;
    patch(this.#button, [code ? `${VERB} match ${code}` : any]);
    this.#button.disabled = !this.#isAsking;
    this.#name.required = !isSpectator && tab.ticket === null;
    byId("name-field", HTMLElement).hidden = !this.#name.required;
    byId("all-matches", HTMLElement).hidden = !linked || !this.#isAsking;
    byId("cancel", HTMLElement).hidden = this.#isAsking;
    for (const id of ["world-field", "other-ways", "match-list"]) {
      const part = byId(id, HTMLFieldSetElement);
      part.hidden = !this.#offersChoice;
      part.disabled = !this.#isAsking;
    }
    if (!listing) return;
    const options = listing.worlds.map((value) => h("option", { value }, capital(spaced(value))));
    patch(this.#world, options);
    patch(byId("match-warning", HTMLElement), [this.#warning(listing)]);
    this.#list.show(listing, this.#world.value, VERB);
  }

  /** @param {Listing} listing */
  #warning({ tickets, draining, free }) {
    if (this.#isStale) return "The server does not answer, so this list may be old.";
    if (tickets && tab.ticket === null) return "This server needs a link with a ticket in it.";
    if (draining) return "The server is about to stop, and starts no new match.";
    return free === 0 && "The server has no room for a new match.";
  }
}
