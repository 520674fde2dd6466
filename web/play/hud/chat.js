// What players have said, and what the server has answered.

import { h } from "./dom.js";

/** @import { Hud } from "./hud.js" */
/** @import { ChatLine } from "./news.js" */

/** More lines than this would cover the game. The lobby has room for all that are kept. */
const MOST_LINES = 8;

/** @type {(line: ChatLine) => ReturnType<typeof h>} */
export const chatLine = ({ speaker, text, tone }) =>
  h("li", { class: tone }, speaker && h("b", {}, `${speaker}: `), h("bdi", {}, text));

/** @param {Hud} hud */
export function chatLog({ news, isChatting }) {
  const lines = news.chat.shown(isChatting ? Infinity : undefined).slice(-MOST_LINES);
  return h("ul.chat", { role: "log", "aria-label": "Chat" }, lines.map(chatLine));
}
