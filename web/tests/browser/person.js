// Someone at a browser of their own, who has only a keyboard, a mouse and the screen.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { HOST, VIEWPORT, capturedPath, launch, socketFailure } from "./browsers.js";
import { PATIENCE_MS } from "./server.js";

const RADIANS_PER_PIXEL = 0.0022;

/** Runs in the page, and notes each tone that it plays. */
function listen() {
  globalThis.tones = [];
  const { setValueAtTime } = AudioParam.prototype;
  AudioParam.prototype.setValueAtTime = function (value, time) {
    if (value > 0) globalThis.tones.push(value);
    return setValueAtTime.call(this, value, time);
  };
}

/** Serves the page from the source, so that a change to it can be tried without a build. */
function fromDisk(route) {
  const path = new URL(route.request().url()).pathname.replace(/\/$/, "/index.html");
  if (path === "/matches") return route.continue();
  return route.fulfill({ path: fileURLToPath(new URL(`../../play${path}`, import.meta.url)) });
}

export class Person {
  #mouse = { x: 0, y: 0 };

  /** Opens the page. The test fails if the page throws, logs an error or asks another host. */
  static async open(test, address, { query = "", before } = {}) {
    const person = new Person();
    // People cannot share a browser, because only one of Firefox's windows can hold the mouse.
    const browser = await launch();
    const origin = `http://${HOST}:${address.split(":")[1]}`;
    const faults = [];
    test.after(async () => {
      const seen = [...new Set(faults)];
      await browser.close();
      // The server stops first, and the page then rightly fails to join it again.
      assert.deepEqual(
        seen.filter((fault) => !socketFailure.test(fault)),
        [],
      );
    });
    const context = await browser.newContext({ viewport: VIEWPORT });
    const page = await context.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
    page.on("request", (request) => request.url().startsWith(origin) || faults.push(request.url()));
    if (process.env.SECONDWIND_PAGE_FROM_DISK) await context.route("**/*", fromDisk);
    await page.addInitScript(listen);
    if (before) await page.addInitScript(before);
    await page.goto(`${origin}/${query}`);
    return Object.assign(person, { page, keyboard: page.keyboard, mouse: page.mouse });
  }

  /** Opens the page, and joins under `name`. */
  static async join(test, server, name) {
    const person = await Person.open(test, server.ready.play);
    await person.enter(name);
    await person.sees(".squad", name);
    return person;
  }

  async enter(name) {
    await this.page.locator("#enter:enabled").waitFor();
    if (name) await this.page.locator("#name").fill(name);
    await this.click("#enter");
  }

  /** Clicks on a control, and keeps track of where that leaves the mouse. */
  async click(selector) {
    const control = this.page.locator(selector);
    await control.scrollIntoViewIfNeeded();
    const { x, y, width, height } = await control.boundingBox();
    this.#mouse = { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
    await this.mouse.click(this.#mouse.x, this.#mouse.y);
  }

  /** Waits until an element shows this text. */
  async sees(selector, text) {
    try {
      await this.page.locator(selector, { hasText: text }).first().waitFor();
    } catch (cause) {
      const screen = await this.page.locator("body").innerText();
      throw new Error(`no ${selector} shows ${text}. The screen has:\n${screen}`, { cause });
    }
  }

  async stopsSeeing(selector) {
    await this.page.locator(selector).waitFor({ state: "hidden" });
  }

  /** Waits until a tone of this pitch has been played. */
  async hears(hz) {
    await this.page.waitForFunction((pitch) => globalThis.tones.includes(pitch), hz);
  }

  /** Turns the head with the mouse, by so many degrees. */
  async turn({ right = 0, down = 0 }) {
    await this.page.waitForFunction(() => document.pointerLockElement);
    const pixels = (degrees) => Math.round((degrees * Math.PI) / 180 / RADIANS_PER_PIXEL);
    for (const place of capturedPath(this.#mouse, { x: pixels(right), y: pixels(down) })) {
      this.#mouse = place;
      await this.mouse.move(place.x, place.y);
    }
  }

  /** Holds a key for as long as `meanwhile` takes. */
  async hold(key, meanwhile) {
    await this.keyboard.down(key);
    await meanwhile();
    await this.keyboard.up(key);
  }

  /** The red, green and blue that the world is drawn in, at shares of its width and height. */
  colourAt(x, y) {
    const read = async ([across, down]) => {
      // The picture can be read only in the frame that drew it.
      await new Promise(requestAnimationFrame);
      const world = document.getElementById("world");
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy.drawImage(world, across * world.width, down * world.height, 1, 1, 0, 0, 1, 1);
      return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)];
    };
    return this.page.evaluate(read, [x, y]);
  }
}
