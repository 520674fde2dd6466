// A button that copies the link in the box beside it.

import { patch } from "../hud/dom.js";

const SAID_MS = 3000;

/**
 * @param {HTMLButtonElement} button
 * @param {HTMLInputElement} box
 */
export function copyOnClick(button, box) {
  box.addEventListener("focus", () => box.select());
  button.addEventListener("click", async () => {
    patch(button, [(await copy(box)) ? "Copied" : "Press Ctrl+C"]);
    setTimeout(() => patch(button, ["Copy link"]), SAID_MS);
  });
}

/**
 * Says whether it could. If not, the link is left selected.
 * @param {HTMLInputElement} box
 */
async function copy(box) {
  try {
    await navigator.clipboard.writeText(box.value);
    return true;
  } catch {
    // A page that came over plain HTTP has no `navigator.clipboard`, but may copy a selection.
    box.focus();
    box.select();
    return document.execCommand("copy");
  }
}
