// Makes every sound from tones and noise, with Web Audio.

import { settings } from "../storage.js";

/**
 * A tone, or noise around a pitch, that slides from one pitch to another as it dies away.
 * @typedef {[wave: OscillatorType | "noise", fromHz: number, toHz: number, seconds: number,
 *   loudness: number, delay?: number]} Note
 */

/** In a crowd, further notes are left out while this many sound. */
const MOST_NOTES = 32;

export class Synth {
  /** @type {{ context: AudioContext, output: AudioNode, noise: AudioBuffer } | null} */
  #audio = null;
  #sounding = 0;

  /** A browser allows sound only after a click or a key, so this is called on each. */
  wake() {
    if (!this.#audio && "AudioContext" in globalThis) {
      const context = new AudioContext();
      const output = new DynamicsCompressorNode(context);
      output.connect(context.destination);
      const noise = context.createBuffer(1, context.sampleRate, context.sampleRate);
      noise.copyToChannel(
        new Float32Array(noise.length).map(() => 2 * Math.random() - 1),
        0,
      );
      this.#audio = { context, output, noise };
    }
    if (this.#audio?.context.state === "suspended") void this.#audio.context.resume();
  }

  /**
   * @param {Note[]} notes
   * @param {number} loudness
   * @param {number} pan From -1, at the left, to 1.
   */
  play(notes, loudness = 1, pan = 0) {
    if (this.#audio?.context.state !== "running" || settings.volume === 0) return;
    const { context, output, noise } = this.#audio;
    for (const [wave, fromHz, toHz, seconds, share, delay = 0] of notes) {
      if (this.#sounding >= MOST_NOTES) return;
      const start = context.currentTime + delay;
      const envelope = new GainNode(context, { gain: 0 });
      envelope.gain.setValueAtTime(0, start);
      envelope.gain.linearRampToValueAtTime(share * loudness * settings.volume ** 2, start + 0.005);
      envelope.gain.exponentialRampToValueAtTime(0.0001, start + seconds);
      envelope.connect(new StereoPannerNode(context, { pan })).connect(output);

      const source =
        wave === "noise"
          ? new AudioBufferSourceNode(context, { buffer: noise, loop: true })
          : new OscillatorNode(context, { type: wave });
      const pitched =
        source instanceof OscillatorNode
          ? source
          : source.connect(new BiquadFilterNode(context, { type: "bandpass" }));
      const { frequency } = /** @type {OscillatorNode | BiquadFilterNode} */ (pitched);
      frequency.setValueAtTime(fromHz, start);
      frequency.exponentialRampToValueAtTime(toHz, start + seconds);
      pitched.connect(envelope);
      this.#sounding += 1;
      source.onended = () => (this.#sounding -= 1);
      source.start(start);
      source.stop(start + seconds);
    }
  }
}
