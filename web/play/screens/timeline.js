// The bar under a recording: pause, speed, whose side to watch from, and a timeline with its marks.

import { watchable } from "../game/camera.js";
import { byId, h, patch } from "../hud/dom.js";
import { TICKS_PER_SECOND } from "../wire/schema.js";

/** @import { Remote } from "../controls/remote.js" */
/** @import { Game } from "../game.js" */
/** @import { Mark, Timeline } from "../wire/types.js" */

/** A mark leads to this many ticks before it, so that what led up to it is seen. */
const LEAD_IN = 2 * TICKS_PER_SECOND;
/** @type {Record<string, string>} */
const VERBS = { downed: "goes down", alive: "is revived", dead: "dies" };
const FREE = "free";

export class TimelineBar {
  #bar = byId("timeline", HTMLElement);
  #pause = byId("timeline-pause", HTMLButtonElement);
  #slider = byId("timeline-position", HTMLInputElement);
  #speed = byId("timeline-speed", HTMLSelectElement);
  #side = byId("timeline-side", HTMLSelectElement);
  #marks = byId("timeline-marks", HTMLElement);
  /** @type {Remote | null} */
  #remote = null;

  constructor() {
    this.#pause.onclick = () => this.#remote?.togglePause();
    this.#slider.oninput = () => this.#remote?.seek(this.#slider.valueAsNumber);
    this.#speed.onchange = () => this.#remote?.setSpeed(Number(this.#speed.value));
    this.#side.onchange = () => {
      this.#remote?.watch(this.#side.value === FREE ? null : Number(this.#side.value));
      // The keys that fly the camera must not pick another name.
      this.#side.blur();
    };
    this.#marks.onclick = ({ target }) => {
      const at = target instanceof HTMLElement && target.dataset.at;
      if (at) this.#remote?.seek(Number(at) - LEAD_IN);
    };
    // The letters stay the game's, and the keys that work a control are the bar's while it has focus.
    this.#bar.addEventListener("keydown", (event) => {
      if (event.key.length > 1 || event.key === " ") event.stopPropagation();
    });
  }

  hide() {
    this.#bar.hidden = true;
    this.#remote = null;
  }

  /**
   * @param {Game} game
   * @param {Timeline} timeline
   */
  show({ view, camera, remote }, timeline) {
    if (this.#remote !== remote) this.#open(remote, timeline);
    const { position, isPaused, speed } = remote;
    patch(this.#pause, [isPaused ? "Play" : "Pause"]);
    patch(byId("timeline-time", HTMLElement), [
      `${clockOf(position)} of ${clockOf(timeline.last)}, tick ${position}`,
    ]);
    if (!this.#slider.matches(":active")) this.#slider.valueAsNumber = position;
    const sides = watchable(view).map((id) => h("option", { value: id }, view.label(id)));
    patch(this.#side, [...sides, h("option", { value: FREE }, "Free camera")]);
    choose(this.#speed, String(speed));
    choose(this.#side, camera.isFree ? FREE : String(view.following));
  }

  /**
   * @param {Remote} remote
   * @param {Timeline} timeline
   */
  #open(remote, { first, last, marks }) {
    this.#remote = remote;
    this.#bar.hidden = false;
    Object.assign(this.#slider, { min: first, max: last });
    /** @param {Mark} mark */
    const button = ({ at, player, state }) => {
      const title = `${clockOf(at)}: ${player} ${VERBS[state]}`;
      const share = (at - first) / (last - first);
      return h("button", {
        class: state,
        title,
        "aria-label": title,
        "data-at": at,
        "--at": share,
      });
    };
    patch(this.#marks, marks.map(button));
  }
}

/**
 * A list that has the focus is left alone, since it may be open.
 * @param {HTMLSelectElement} list
 * @param {string} value
 */
function choose(list, value) {
  if (list.value !== value && document.activeElement !== list) list.value = value;
}

/** @param {number} tick */
function clockOf(tick) {
  const seconds = Math.floor(tick / TICKS_PER_SECOND);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
