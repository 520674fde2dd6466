// The browsers that the tests run in, and how they differ. SECONDWIND_BROWSER chooses one.

import { execFileSync } from "node:child_process";
import { chromium, firefox } from "playwright-core";

/** A name that is not localhost makes the page an insecure context, as it is on a LAN. */
export const HOST = "secondwind.test";
/** With no graphics card every pixel is drawn by the processor, so the window is small. */
export const VIEWPORT = { width: 400, height: 240 };

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {object} BrowserKind
 * @property {() => Promise<import("playwright-core").Browser>} launch
 * @property {(from: Point, by: Point) => Point[]} capturedPath The places to send a captured
 *   mouse to, in order, for the page to see it move `by` so many pixels.
 * @property {RegExp} socketFailure What the browser logs when no server answers.
 */

/** @type {Record<string, BrowserKind>} */
const BROWSERS = {
  chromium: {
    launch: () =>
      chromium.launch({
        executablePath: findProgram("chromium"),
        args: [
          "--enable-unsafe-swiftshader",
          "--no-proxy-server",
          `--host-resolver-rules=MAP ${HOST} 127.0.0.1`,
          "--disable-features=LocalNetworkAccessChecks",
        ],
      }),
    capturedPath: (from, by) => [{ x: from.x + by.x, y: from.y + by.y }],
    socketFailure: /^WebSocket connection|ERR_CONNECTION_REFUSED$/,
  },
  firefox: {
    // This channel drives a stock Firefox, over WebDriver BiDi. Playwright 1.65 and 1.66 send it a
    // command that Firefox 153 does not know, so package.json stays at 1.64.
    launch: () =>
      firefox.launch({
        channel: "moz-firefox",
        executablePath: findProgram("firefox-esr", "firefox"),
        firefoxUserPrefs: {
          // With no sound card, audio would never start.
          "media.cubeb.force_mock_context": true,
          "network.proxy.type": 0,
          "network.dns.localDomains": HOST,
        },
      }),
    capturedPath: (_, by) => strokesFromCentre(by),
    socketFailure: /^(The connection to|Firefox can.t establish a connection to the server at) ws:/,
  },
};

const chosen = process.env.SECONDWIND_BROWSER || "chromium";
if (!Object.hasOwn(BROWSERS, chosen)) {
  const known = Object.keys(BROWSERS).join(" or ");
  throw new Error(`SECONDWIND_BROWSER is ${chosen}, but must be ${known}`);
}
if (chosen === "firefox" && process.platform === "linux" && !process.env.DISPLAY) {
  throw new Error("Firefox has no WebGL without a display: use `npm run firefox`, which makes one");
}
export const { launch, capturedPath, socketFailure } = BROWSERS[chosen];

/**
 * The path of the first of these programs that is installed.
 * @param {string[]} names
 * @returns {string}
 */
function findProgram(...names) {
  const search = names.map((name) => `command -v ${name}`).join(" || ");
  const path = execFileSync("sh", ["-c", `${search} || true`], { encoding: "utf8" }).trim();
  if (!path) throw new Error(`${names.join(" or ")} must be installed`);
  return path;
}

/**
 * Firefox measures each move of a captured mouse from the window's centre, and takes no place
 * outside the window. So a long move is several short strokes.
 * @param {Point} by
 * @returns {Point[]}
 */
function strokesFromCentre(by) {
  const centre = { x: VIEWPORT.width / 2, y: VIEWPORT.height / 2 };
  const stroke = (left, room) => Math.sign(left) * Math.min(Math.abs(left), room - 1);
  const path = [];
  for (let { x, y } = by; x !== 0 || y !== 0;) {
    const [across, down] = [stroke(x, centre.x), stroke(y, centre.y)];
    path.push(centre, { x: centre.x + across, y: centre.y + down });
    [x, y] = [x - across, y - down];
  }
  return path;
}
