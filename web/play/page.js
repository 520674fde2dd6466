// The page as a whole: joining and rejoining, the menus, and the loop that draws each frame.

import {
  accountFor,
  accountLink,
  dropOffered,
  hasAccountLink,
  keepOffered,
  noAccount,
  takeAccountLink,
} from "./accounts.js";
import {
  addHistoryEntry,
  isSpectator,
  linkedMatch,
  setLinkedMatch,
  takeTicket,
  ticketNamesMatch,
} from "./address.js";
import { Input } from "./controls/input.js";
import { Game } from "./game.js";
import { byId, patch } from "./hud/dom.js";
import { describeHud } from "./hud/hud.js";
import { Meter } from "./meter.js";
import { Lens } from "./render/lens.js";
import { Renderer } from "./render/renderer.js";
import { ChatBox } from "./screens/chat.js";
import { JoinScreen, byCode, goodbyeText } from "./screens/join.js";
import { LobbyScreen } from "./screens/lobby.js";
import { Menu } from "./screens/menu.js";
import { TimelineBar } from "./screens/timeline.js";
import { Synth } from "./sound/synth.js";
import { changeSettings, settings, tab } from "./storage.js";

/** @import { Command } from "./controls/keys.js" */
/** @import { MatchChoice } from "./screens/join.js" */
/** @import { Goodbye } from "./wire/link.js" */
/** @import { Lobby } from "./wire/types.js" */

/** After these goodbyes the page joins again by itself, with these pauses between its tries. */
const PASSING = ["lost", "silent", "stopping", "not_reading"];
// A server that has restarted waits two seconds for its players, so the first tries are closer.
const REJOIN_SECONDS = [0.2, 0.3, 0.5, 0.5, 0.5, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 5, 10, 10, 10, 10];
/** After these there is no match to go back to, so the page offers the others. */
const OUT_OF_MATCH = ["quit", "no_such_match", "match_closed"];
/** After these a ticket is of no more use. A server that takes none refuses the empty name. */
const TICKET_REFUSED = ["bad_ticket", "bad_name"];
/** The card of rules shows for this long after joining, and the hint of the keys after a lobby. */
const RULES_MS = 20_000;

export class Page {
  /** @type {Game | null} */
  #game = null;
  #synth = new Synth();
  #meter = new Meter();
  #hud = byId("hud", HTMLElement);
  #chat = new ChatBox((request) => this.#game?.actions.send(request));
  #lobby = new LobbyScreen({
    send: (request) => this.#game?.actions.send(request),
    onMenu: () => this.#openMenu(),
    onLeave: () => this.#leave(),
  });
  #timeline = new TimelineBar();
  /** Whether it was the lobby that last freed the mouse, and not the player with Escape. */
  #lobbyFreedMouse = false;
  /** Whether the player was looking around when the connection dropped, and so goes on doing so. */
  #wasLooking = false;
  #rulesUntil = 0;
  #hintUntil = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #nextTry;
  #showsFigures = false;
  #drawnAt = performance.now();
  #renderer;
  #input;
  #joinScreen;
  #menu;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {WebGL2RenderingContext} gl
   */
  constructor(canvas, gl) {
    this.#renderer = new Renderer(canvas, gl);
    this.#input = new Input(canvas, {
      isPlaying: () => this.#isPlaying,
      showsRecording: () => Boolean(this.#game?.view.timeline),
      onPress: (command) => this.#press(command),
      onSlot: (slot) => this.#game?.view.hasBody && this.#game.actions.choose(slot),
    });
    this.#joinScreen = new JoinScreen({
      onJoin: (name, choice) => {
        if (name) changeSettings({ name });
        this.#wasLooking = false;
        if (!isSpectator) void this.#input.captureMouse();
        this.#joinScreen.wait("Joining…");
        this.#join(name, choice, []);
      },
      onCancel: () => this.#cancel(),
    });
    this.#menu = new Menu({
      onResume: () => this.#resume(),
      onOptions: () => this.#game?.sendOptions(),
      onLeave: () => this.#leave(),
      onGiveUp: () => {
        this.#game?.actions.send({ is: "GiveUp" });
        this.#resume();
      },
    });
  }

  start() {
    for (const type of ["click", "keydown"]) addEventListener(type, () => this.#synth.wake());
    // A browser keeps Escape for itself while the page has the mouse, and only takes the mouse away.
    document.addEventListener("pointerlockchange", () => {
      // Under a recording, the mouse is freed to use the bar.
      if (this.#input.hasMouse || this.#game?.view.timeline) return;
      if (this.#game?.hasBegun && !this.#lobbyFreedMouse) this.#openMenu();
      this.#lobbyFreedMouse = false;
    });
    addEventListener("keydown", (event) => {
      const isTaken = event.defaultPrevented || event.isComposing || event.repeat;
      if (event.key === "Escape" && !isTaken) this.#escape();
    });
    // A link that differs only in its ticket or account does not load the page again by itself.
    addEventListener("hashchange", () => {
      if (location.hash.includes("ticket=") || hasAccountLink()) location.reload();
    });
    addEventListener("popstate", () => {
      // Following a link with a ticket or an account is no step back.
      if (location.hash) return;
      if (this.#game?.hasBegun) this.#leave();
      else this.#cancel();
    });
    const name = tab.playingAs;
    // A ticket may soon expire, so it is used at once if there is nothing to choose.
    if (takeTicket() && (ticketNamesMatch() || linkedMatch() !== null)) {
      this.#joinScreen.wait("Joining…");
      this.#join("", byCode(linkedMatch()), []);
    } else if (hasAccountLink()) {
      const linked = takeAccountLink();
      tab.ticket = null;
      if (linked) this.#joinScreen.suggest(linked);
      else this.#joinScreen.ask("That link is not whole. Copy it again.");
    } else if (name === null) {
      this.#joinScreen.ask("");
    } else {
      this.#joinScreen.wait("Joining again…");
      this.#join(name, byCode(linkedMatch()), []);
    }
    this.#frame();
  }

  get #isPlaying() {
    const isCovered = this.#menu.isOpen || this.#chat.isOpen || this.#lobby.isOpen;
    return Boolean(this.#game?.hasBegun) && !isCovered;
  }

  /**
   * @param {string} typed
   * @param {MatchChoice} choice
   * @param {number[]} pauses The seconds to wait before each further try, if this one fails.
   */
  #join(typed, choice, pauses) {
    const { ticket } = tab;
    const hasAccount = !isSpectator && ticket === null;
    // A spectator is known by the name that this browser last played under, as an allowlist needs.
    const known = isSpectator && ticket === null && settings.name ? settings.name : null;
    const name = hasAccount ? typed : known;
    const account = name === null ? noAccount() : accountFor(name);
    const display_name = hasAccount && account.name !== typed ? typed : null;
    const wishes = { ...choice, holds_lobby: true, avoid: tab.leftMatches };
    const profile = { display_name, spectate: isSpectator, ticket, ...wishes };
    addHistoryEntry();
    this.#menu.showAccountLink(hasAccount ? accountLink(typed, account) : null);
    this.#game = new Game(
      { ...account, profile },
      { input: this.#input, synth: this.#synth },
      {
        onMatch: (code) => {
          // Every later join goes by the address, so none can make a second private match.
          setLinkedMatch(code);
          tab.leftMatches = tab.leftMatches.filter((left) => left !== code);
          // A frozen match lets nobody in until it runs again.
          this.#joinScreen.wait(`Waiting for match ${code} to let you in…`);
        },
        onBegin: () => {
          if (tab.playingAs === null) this.#rulesUntil = performance.now() + RULES_MS;
          tab.playingAs = typed;
          if (hasAccount) keepOffered(typed);
          this.#joinScreen.hide();
          if (this.#wasLooking) {
            this.#game?.keepAim();
            void this.#input.captureMouse();
          }
        },
        onClose: (goodbye) =>
          this.#end(goodbye, typed, this.#game?.hasBegun ? REJOIN_SECONDS : pauses),
      },
    );
  }

  /**
   * @param {Goodbye} goodbye
   * @param {string} typed
   * @param {number[]} pauses
   */
  #end(goodbye, typed, [pause, ...later]) {
    if (this.#game?.hasBegun) this.#wasLooking = this.#input.hasMouse;
    this.#game = null;
    this.#menu.close();
    this.#chat.close();
    this.#lobby.close();
    this.#timeline.hide();
    this.#input.releaseAll();
    document.exitPointerLock();
    patch(this.#hud, []);
    if (pause !== undefined && PASSING.includes(goodbye.why)) {
      this.#joinScreen.wait(`${goodbyeText(goodbye)} Joining again…`);
      this.#nextTry = setTimeout(
        () => this.#join(typed, byCode(linkedMatch()), later),
        1000 * pause,
      );
    } else {
      tab.playingAs = null;
      if (OUT_OF_MATCH.includes(goodbye.why)) setLinkedMatch(null);
      if (TICKET_REFUSED.includes(goodbye.why)) tab.ticket = null;
      const isOldLink = goodbye.why === "wrong_secret" && dropOffered(typed);
      this.#joinScreen.ask(isOldLink ? "That link no longer works." : goodbyeText(goodbye));
    }
  }

  /** The server would otherwise choose this match again, since it keeps the player's place. */
  #leave() {
    const match = this.#game?.view.match;
    if (match) tab.leftMatches = [match, ...tab.leftMatches];
    this.#game?.session.leave();
  }

  /** Gives up a join, and the tries that would follow it. The match may be private, so its code stays. */
  #cancel() {
    const match = linkedMatch();
    clearTimeout(this.#nextTry);
    this.#game?.session.leave();
    setLinkedMatch(match);
    tab.playingAs = null;
    this.#joinScreen.ask("");
  }

  /** A browser does not give the mouse for Escape, so after the menu the HUD asks for a click. */
  #escape() {
    if (this.#menu.isOpen) this.#closeMenu();
    else if (this.#lobby.isOpen) this.#openMenu();
  }

  /** @param {Command} command */
  #press(command) {
    if (command === "menu") {
      document.exitPointerLock();
      this.#openMenu();
    } else if (command === "rules") {
      this.#rulesUntil = performance.now() < this.#rulesUntil ? 0 : Infinity;
    } else if (command === "figures") {
      this.#showsFigures = !this.#showsFigures;
    } else if ((command === "chat" || command === "teamChat") && !isSpectator) {
      this.#input.releaseAll();
      this.#chat.open(command === "teamChat");
    } else {
      this.#game?.press(command);
    }
  }

  #openMenu() {
    this.#input.releaseAll();
    this.#menu.open();
  }

  #closeMenu() {
    this.#menu.close();
    if (this.#lobby.isOpen) this.#lobby.focus();
  }

  #resume() {
    this.#closeMenu();
    if (!this.#lobby.isOpen) void this.#input.captureMouse();
  }

  /**
   * @param {Game} game
   * @param {Lobby} lobby
   */
  #showLobby({ view, news, session }, lobby) {
    const wasOpen = this.#lobby.isOpen;
    this.#lobby.show({ view, news, isStalled: session.isStalled }, lobby);
    this.#lobby.cover(this.#menu.isOpen);
    // The mouse that was asked for on joining may be granted after the lobby has opened.
    if (this.#input.hasMouse) {
      this.#lobbyFreedMouse = true;
      document.exitPointerLock();
    }
    if (wasOpen) return;
    this.#input.releaseAll();
    patch(this.#hud, []);
    // The lobby shows the rules, so their card need not cover the start of the round.
    this.#rulesUntil = 0;
    if (!this.#menu.isOpen && !this.#chat.isOpen) this.#lobby.focus();
  }

  /** A browser gives the mouse back without a click only to a page that freed it itself. */
  #leaveLobby() {
    const { draft } = this.#lobby;
    this.#lobby.close();
    // Otherwise the rest of the line would be taken for the keys of the game.
    if (draft) this.#chat.open(false, draft);
    this.#hintUntil = performance.now() + RULES_MS;
    if (!this.#menu.isOpen && !isSpectator) void this.#input.captureMouse();
  }

  #frame() {
    requestAnimationFrame(() => this.#frame());
    const began = performance.now();
    const frameMs = began - this.#drawnAt;
    this.#drawnAt = began;
    const game = this.#game;
    game?.update();
    if (!game?.view.isReady) return;
    if (this.#menu.isOpen) this.#menu.update(game.view);
    if (game.view.timeline) this.#timeline.show(game, game.view.timeline);
    if (game.view.lobby) return this.#showLobby(game, game.view.lobby);
    if (this.#lobby.isOpen) this.#leaveLobby();

    const { view, camera, effects, actions, news } = game;
    const lens = new Lens(camera, innerWidth / innerHeight);
    const outlined = view.hasBody ? actions.blockInReach?.cell : undefined;
    const drawCalls = this.#renderer.draw({ view, lens, effects }, outlined, frameMs);
    const hud = describeHud({
      view,
      camera,
      lens,
      actions,
      news,
      input: this.#input,
      heartbeat: 1 - game.sounds.beat,
      isStalled: game.session.isStalled,
      hasNoPicture: this.#renderer.isLost,
      isChatting: this.#chat.isOpen,
      showsRules: began < this.#rulesUntil && !this.#menu.isOpen,
      hintsAtKeys: began < this.#hintUntil,
      wantsClick: this.#isPlaying && !this.#input.hasMouse,
      figures: this.#showsFigures ? this.#meter.text : null,
    });
    patch(this.#hud, hud);
    this.#meter.count(performance.now() - began, drawCalls);
  }
}
