// Carries the protocol's three lanes over one WebSocket. Each message starts with its lane's number.

import { Reader, Writer } from "./bytes.js";
import { schema } from "./schema.js";

export const LANE = { control: 0, terrain: 1, datagram: 2 };

/** A WebSocket's close code is this plus the protocol's. */
const FIRST_CLOSE_CODE = 4000;

/** @typedef {{ why: string, reason: string }} Goodbye `why` is the name of a close code. */

export class Link {
  #socket;
  #onClose;

  /**
   * @param {object} listener
   * @param {() => void} listener.onOpen
   * @param {(lane: number, bytes: Uint8Array) => void} listener.onPacket One frame or datagram.
   * @param {(goodbye: Goodbye) => void} listener.onClose Called once, whichever end closes.
   */
  constructor({ onOpen, onPacket, onClose }) {
    const address = new URL("ws", location.href);
    address.protocol = address.protocol.replace("http", "ws");
    this.#onClose = onClose;
    this.#socket = new WebSocket(address);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = onOpen;
    this.#socket.onmessage = ({ data }) => {
      const message = new Uint8Array(data);
      const [lane, bytes] = [message[0], message.subarray(1)];
      if (lane === LANE.datagram) return onPacket(lane, bytes);
      const frames = new Reader(bytes);
      while (!frames.isEmpty) onPacket(lane, frames.take(frames.fixed32()));
    };
    this.#socket.onclose = ({ code, reason }) => {
      onClose({ why: schema.closes[code - FIRST_CLOSE_CODE] ?? "lost", reason });
    };
  }

  /** @param {Uint8Array} bytes */
  sendFrame(bytes) {
    const message = new Writer();
    message.u8(LANE.control);
    message.fixed(bytes.length, 4);
    message.put(bytes);
    this.#send(message.finish());
  }

  /** @param {Uint8Array} bytes */
  sendDatagram(bytes) {
    // A datagram repeats what the earlier ones said, so none is worth a place in a long queue.
    const isBackedUp = this.#socket.bufferedAmount > 1024;
    if (!isBackedUp) this.#send(Uint8Array.of(LANE.datagram, ...bytes));
  }

  /** @param {Uint8Array<ArrayBuffer>} message */
  #send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(message);
  }

  /**
   * Closes without waiting for the server, which may never answer.
   * @param {string} why The name of a close code.
   * @param {string} [reason] For the player.
   */
  close(why, reason = "") {
    if (!this.#socket.onclose) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close(FIRST_CLOSE_CODE + schema.closes.indexOf(why));
    this.#onClose({ why, reason });
  }
}
