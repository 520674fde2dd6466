// Which sound goes with what happens.

import { bleedOut, helpFor, peril, progressOf } from "../game/timers.js";
import { aimOf, length, subtract } from "../game/vector.js";
import { isDefeat } from "../hud/news.js";

/** @import { Camera } from "../game/camera.js" */
/** @import { View } from "../game/view.js" */
/** @import { Cue, Event } from "../wire/types.js" */
/** @import { Note, Synth } from "./synth.js" */

/** @type {(wave: OscillatorType, pitches: number[], gap: number, seconds: number) => Note[]} */
const tune = (wave, pitches, gap, seconds) =>
  pitches.map((hz, at) => [wave, hz, hz, seconds, 0.25, at * gap]);

// prettier-ignore
const SOUNDS = /** @satisfies {Record<string, Note[]>} */ ({
  shot: [["noise", 2400, 300, 0.2, 0.9], ["triangle", 170, 50, 0.12, 0.5]],
  swing: [["noise", 500, 1800, 0.18, 0.35]],
  hit: [["noise", 700, 200, 0.12, 0.6], ["sine", 160, 70, 0.12, 0.4]],
  impact: [["noise", 3000, 1200, 0.07, 0.3]],
  blast: [["noise", 600, 40, 1.1, 2], ["sine", 90, 28, 0.8, 0.9]],
  dig: [["noise", 500, 250, 0.12, 0.6]],
  landed: [["square", 1500, 1300, 0.05, 0.08]],
  hurt: [["sawtooth", 150, 60, 0.22, 0.35]],
  heartbeat: [["sine", 85, 42, 0.2, 1], ["sine", 75, 38, 0.2, 0.7, 0.17]],
  tick: [["square", 1320, 1320, 0.07, 0.2]],
  failure: [["square", 190, 140, 0.2, 0.14]],
  fell: [["sawtooth", 220, 45, 1.1, 0.35]],
  teammateFell: tune("triangle", [587, 440], 0.14, 0.4),
  revived: tune("triangle", [392, 494, 587, 784], 0.08, 0.5),
  treated: tune("sine", [587, 784], 0.08, 0.3),
  died: tune("triangle", [294, 220, 147], 0.2, 0.8),
  alarm: tune("square", [880, 660, 880, 660], 0.13, 0.14),
  ringClosing: [["sawtooth", 110, 165, 1.2, 0.2], ["sawtooth", 165, 110, 1.2, 0.2, 0.9]],
  wave: tune("sawtooth", [147, 196], 0.22, 0.45),
  ping: tune("sine", [1047, 1319], 0.07, 0.25),
  help: tune("triangle", [784, 988, 784, 988], 0.11, 0.2),
  progress: tune("triangle", [523, 784], 0.12, 0.6),
  victory: tune("triangle", [392, 523, 659, 784, 1047], 0.14, 1.2),
  sting: [...tune("sawtooth", [233, 220, 110], 0, 2.5), ["noise", 300, 40, 1.5, 1]],
});

const BEATS_PER_MINUTE = { calm: 60, last: 160 };
/** A rescue is heard as this many notes, each higher than the last. */
const RESCUE_NOTES = 12;

export class Sounds {
  /** How far the heart is from one beat to the next, from 0 to 1. */
  beat = 0;
  /** @type {number | null} */
  #finalSecond = null;
  /** @type {number | null} */
  #rescueNote = null;
  #synth;

  /** @param {Synth} synth */
  constructor(synth) {
    this.#synth = synth;
  }

  /** @param {keyof typeof SOUNDS} name */
  play(name) {
    this.#synth.play(SOUNDS[name]);
  }

  /** @type {(cue: Cue, camera: Camera) => void} */
  hearCue({ kind, at }, { eye, aim }) {
    const way = subtract(at, eye);
    const pan = 0.8 * Math.sin(aimOf(way).yaw - aim.yaw);
    this.#synth.play(SOUNDS[kind], 1 / (1 + length(way) / 6), pan);
  }

  /** @type {(view: View, event: Event) => void} */
  hearEvent(view, event) {
    const name = isDefeat(view, event) ? "sting" : soundOf(view, event);
    if (name) this.play(name);
  }

  /**
   * Plays what goes on for a while: the heartbeat, a countdown's last seconds, and a rescue's progress.
   * @param {View} view
   * @param {number} seconds Since the last call.
   */
  update(view, seconds) {
    const spent = peril(view);
    if (spent !== null) {
      const { calm, last } = BEATS_PER_MINUTE;
      this.beat += (seconds * (calm + spent * (last - calm))) / 60;
      if (this.beat >= 1) this.play("heartbeat");
      this.beat %= 1;
    }

    const timer = bleedOut(view, view.me);
    const starts = view.lobby?.counting_down ? view.lobby.starts : null;
    const countdown = starts === null ? null : Math.ceil(view.secondsUntil(starts));
    const finalSecond = timer?.isEnding ? timer.seconds : countdown;
    if (finalSecond && finalSecond !== this.#finalSecond) this.play("tick");
    this.#finalSecond = finalSecond;

    const work = view.status?.work ?? helpFor(view.me);
    const isRescue = work && work.kind !== "dig" && work.kind !== "drag";
    const note = isRescue ? Math.floor(progressOf(view, work) * RESCUE_NOTES) : null;
    if (note !== null && note !== this.#rescueNote) {
      const hz = 330 * 2 ** (note / RESCUE_NOTES);
      this.#synth.play([["sine", hz, hz, 0.25, 0.2]]);
    }
    this.#rescueNote = note;
  }
}

/** @type {(view: View, event: Event) => keyof typeof SOUNDS | null} */
function soundOf(view, { is, value }) {
  const me = view.me?.name;
  const isAboutMe = value && "player" in value && value.player === me;
  switch (is) {
    case "damaged":
      return value.target === me ? "hurt" : "landed";
    case "downed":
      return isAboutMe ? "fell" : "teammateFell";
    case "revived":
    case "treated":
      return is;
    case "died":
      return isAboutMe ? "died" : null;
    case "finisher_started":
    case "revives_warning":
    case "grace_started":
      return "alarm";
    case "pinged":
      return value.kind === "help" ? "help" : "ping";
    case "ring_closing":
      return "ringClosing";
    case "wave_started":
      return "wave";
    case "phase_started":
      return "progress";
    case "round_ended":
      return value.team === null || value.team === view.me?.team ? "victory" : null;
    default:
      return null;
  }
}
