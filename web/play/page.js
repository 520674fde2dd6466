// The page as a whole: joining and rejoining, the menus, and the loop that draws each frame.

import { Input } from "./controls/input.js";
import { Game } from "./game.js";
import { byId, patch } from "./hud/dom.js";
import { describeHud } from "./hud/hud.js";
import { Meter } from "./meter.js";
import { Lens } from "./render/lens.js";
import { Renderer } from "./render/renderer.js";
import { ChatBox } from "./screens/chat.js";
import { JoinScreen, goodbyeText } from "./screens/join.js";
import { LobbyScreen } from "./screens/lobby.js";
import { Menu } from "./screens/menu.js";
import { Synth } from "./sound/synth.js";
import { accountFor, changeSettings, tab } from "./storage.js";

/** @import { Command } from "./controls/input.js" */
/** @import { Goodbye } from "./wire/link.js" */
/** @import { Lobby } from "./wire/types.js" */

/** After these goodbyes the page joins again by itself, with these pauses between its tries. */
const PASSING = ["lost", "silent", "stopping", "not_reading"];
const REJOIN_SECONDS = [0.5, 1, 1, 2, 2, 2, 3, 3, 5, 5, 5, 10, 10, 10];
/** The card of rules shows for this long after joining, unless the player hides it. */
const RULES_MS = 20_000;

export class Page {
  /** @type {Game | null} */
  #game = null;
  #isSpectator = new URLSearchParams(location.search).has("spectate");
  #synth = new Synth();
  #meter = new Meter();
  #hud = byId("hud", HTMLElement);
  #chat = new ChatBox((request) => this.#game?.actions.send(request));
  #lobby = new LobbyScreen({
    send: (request) => this.#game?.actions.send(request),
    onMenu: () => this.#openMenu(),
  });
  /** Whether it was the lobby that last freed the mouse, and not the player with Escape. */
  #lobbyFreedMouse = false;
  #rulesUntil = 0;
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
      onPress: (command) => this.#press(command),
      onSlot: (slot) => this.#game?.view.hasBody && this.#game.actions.choose(slot),
    });
    this.#joinScreen = new JoinScreen(this.#isSpectator, (name) => {
      if (!this.#isSpectator) changeSettings({ name });
      void this.#input.captureMouse();
      this.#joinScreen.wait("Joining…");
      this.#join(name, []);
    });
    this.#menu = new Menu({
      onResume: () => this.#resume(),
      onOptions: () => this.#game?.sendOptions(),
      onLeave: () => this.#game?.session.leave(),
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
      if (this.#input.hasMouse) return;
      if (this.#game?.hasBegun && !this.#lobbyFreedMouse) this.#openMenu();
      this.#lobbyFreedMouse = false;
    });
    const name = tab.playingAs;
    if (name === null) {
      this.#joinScreen.ask("");
    } else {
      this.#joinScreen.wait("Joining again…");
      this.#join(name, []);
    }
    this.#frame();
  }

  get #isPlaying() {
    const isCovered = this.#menu.isOpen || this.#chat.isOpen || this.#lobby.isOpen;
    return Boolean(this.#game?.hasBegun) && !isCovered;
  }

  /**
   * @param {string} typed
   * @param {number[]} pauses The seconds to wait before each further try, if this one fails.
   */
  #join(typed, pauses) {
    const spectate = this.#isSpectator;
    const account = spectate ? { name: "", secret: Array(32).fill(0) } : accountFor(typed);
    const display_name = spectate || account.name === typed ? null : typed;
    const login = { ...account, profile: { display_name, spectate } };
    this.#game = new Game(
      login,
      { input: this.#input, synth: this.#synth },
      {
        onBegin: () => {
          if (tab.playingAs === null) this.#rulesUntil = performance.now() + RULES_MS;
          tab.playingAs = typed;
          this.#joinScreen.hide();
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
    this.#game = null;
    this.#menu.close();
    this.#chat.close();
    this.#lobby.close();
    this.#input.releaseAll();
    document.exitPointerLock();
    patch(this.#hud, []);
    if (pause !== undefined && PASSING.includes(goodbye.why)) {
      this.#joinScreen.wait(`${goodbyeText(goodbye)} Joining again…`);
      setTimeout(() => this.#join(typed, later), 1000 * pause);
    } else {
      tab.playingAs = null;
      this.#joinScreen.ask(goodbyeText(goodbye));
    }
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
    } else if ((command === "chat" || command === "teamChat") && !this.#isSpectator) {
      this.#input.releaseAll();
      this.#chat.open(command === "teamChat");
    } else {
      this.#game?.press(command);
    }
  }

  #openMenu() {
    this.#input.releaseAll();
    this.#lobby.cover();
    this.#menu.open();
  }

  #resume() {
    this.#menu.close();
    if (this.#lobby.isOpen) this.#lobby.focus();
    else void this.#input.captureMouse();
  }

  /**
   * @param {Game} game
   * @param {Lobby} lobby
   */
  #showLobby({ view, news, session }, lobby) {
    const wasOpen = this.#lobby.isOpen;
    this.#lobby.show({ view, news, isStalled: session.isStalled }, lobby);
    // The mouse that was asked for on joining may be granted after the lobby has opened.
    if (this.#input.hasMouse) {
      this.#lobbyFreedMouse = true;
      document.exitPointerLock();
    }
    if (wasOpen) return;
    this.#chat.close();
    this.#input.releaseAll();
    patch(this.#hud, []);
    // The lobby shows the rules, so their card need not cover the start of the round.
    this.#rulesUntil = 0;
    if (!this.#menu.isOpen) this.#lobby.focus();
  }

  /** A browser gives the mouse back without a click only to a page that freed it itself. */
  #leaveLobby() {
    this.#lobby.close();
    if (!this.#menu.isOpen) void this.#input.captureMouse();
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
    if (game.view.lobby) return this.#showLobby(game, game.view.lobby);
    if (this.#lobby.isOpen) this.#leaveLobby();

    const { view, camera, effects, actions, news, tally } = game;
    const lens = new Lens(camera, innerWidth / innerHeight);
    const outlined = view.hasBody ? actions.blockInReach?.cell : undefined;
    const drawCalls = this.#renderer.draw({ view, lens, effects }, outlined, frameMs);
    const hud = describeHud({
      view,
      camera,
      tally,
      lens,
      actions,
      news,
      input: this.#input,
      heartbeat: 1 - game.sounds.beat,
      isStalled: game.session.isStalled,
      hasNoPicture: this.#renderer.isLost,
      isChatting: this.#chat.isOpen,
      showsRules: began < this.#rulesUntil && !this.#menu.isOpen,
      wantsClick: this.#isPlaying && !this.#input.hasMouse,
      figures: this.#showsFigures ? this.#meter.text : null,
    });
    patch(this.#hud, hud);
    this.#meter.count(performance.now() - began, drawCalls);
  }
}
