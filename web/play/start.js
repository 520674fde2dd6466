// Starts the page, or says why this browser cannot run it. This file keeps to old syntax and loads
// the rest itself, so that an old browser gets as far as the message.

/** @param {string} text */
function giveUp(text) {
  const message = document.getElementById("message");
  if (!message) return;
  message.textContent = text;
  message.className = "bad";
}

const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("world"));
const gl = canvas.getContext("webgl2", { alpha: false });
const TOO_OLD = "This browser is too old to run Secondwind. Use a current Chrome, Edge or Firefox.";

if (!gl) {
  giveUp(
    "Secondwind needs WebGL 2, which this browser lacks or has switched off. Turn on graphics acceleration, or use a current Chrome, Edge or Firefox.",
  );
} else if (!canvas.requestPointerLock) {
  giveUp("Secondwind needs a keyboard and a mouse, and this browser cannot capture a mouse.");
} else if (!("toSorted" in [])) {
  giveUp(TOO_OLD);
} else {
  import("./page.js")
    .then(({ Page }) => new Page(canvas, gl).start())
    .catch((error) => {
      console.error(error);
      giveUp(
        error instanceof SyntaxError ? TOO_OLD : "The page could not start. Try reloading it.",
      );
    });
}
