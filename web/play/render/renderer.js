// Draws one frame of the world.

import { addEntities } from "./bodies.js";
import { BoxPass, Boxes } from "./boxes.js";
import { GroundPass } from "./ground.js";
import { addHands } from "./hands.js";
import { lightAt } from "./light.js";
import { addOutline, addProps } from "./props.js";
import { RingPass } from "./ring.js";
import { SkyPass } from "./sky.js";

/** @import { View } from "../game/view.js" */
/** @import { BlockPos } from "../wire/types.js" */
/** @import { Effects } from "./effects.js" */
/** @import { Lens } from "./lens.js" */

/**
 * @typedef {object} Scene
 * @property {View} view
 * @property {Lens} lens
 * @property {Effects} effects
 * @property {number} seconds The time, for whatever moves by itself.
 * @property {Boxes} solid
 * @property {Boxes} clear Boxes that can be seen through.
 * @property {Boxes} hands Boxes that are drawn over all else.
 */

/** A screen with more pixels than this is drawn at this many and scaled up. */
const MOST_PIXELS = 1920 * 1200;
/** Meshing may take this share of a frame's time, and at least this long. */
const MESHING_SHARE = 0.25;
const LEAST_MESHING_MS = 3;

export class Renderer {
  #canvas;
  #gl;
  #passes;
  #boxes = { solid: new Boxes(), clear: new Boxes(), hands: new Boxes() };

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {WebGL2RenderingContext} gl
   */
  constructor(canvas, gl) {
    this.#canvas = canvas;
    this.#gl = gl;
    this.#passes = makePasses(gl);
    // A browser takes the context away when a laptop sleeps, and gives one back only if asked.
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => (this.#passes = makePasses(gl)));
  }

  /** Whether the browser has taken the graphics away. */
  get isLost() {
    return this.#gl.isContextLost();
  }

  /**
   * @param {Pick<Scene, "view" | "lens" | "effects">} shown
   * @param {BlockPos | undefined} outlined
   * @param {number} frameMs How long the last frame took.
   * @returns {number} The number of draw calls.
   */
  draw(shown, outlined, frameMs) {
    const gl = this.#gl;
    if (this.isLost) return 0;
    const { view, lens, effects } = shown;
    const eye = lens.frame.origin;
    const scene = { ...shown, ...this.#boxes, seconds: performance.now() / 1000 };
    for (const boxes of Object.values(this.#boxes)) boxes.clear(eye);
    addEntities(scene);
    addProps(scene);
    addHands(scene);
    if (outlined) addOutline(scene, outlined);
    effects.addTo(scene.solid, eye);

    const { ground, boxes, sky, ring } = this.#passes;
    ground.update(view.terrain, eye, Math.max(frameMs * MESHING_SHARE, LEAST_MESHING_MS));
    const uniforms = { ...lightAt(view, eye), lens: lens.matrix, seconds: scene.seconds };
    this.#fitCanvas();
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);

    let calls = boxes.draw(scene.solid, uniforms);
    calls += ground.draw("solid", uniforms, lens);
    calls += sky.draw(uniforms, lens);

    gl.enable(gl.BLEND);
    gl.disable(gl.CULL_FACE);
    gl.depthMask(false);
    calls += ground.draw("water", uniforms, lens);
    calls += ring.draw(view, uniforms, eye);
    calls += boxes.draw(scene.clear, uniforms);
    gl.depthMask(true);
    gl.enable(gl.CULL_FACE);
    gl.disable(gl.BLEND);

    // The hands are drawn over the world, so that they never sink into a wall.
    gl.clear(gl.DEPTH_BUFFER_BIT);
    return calls + boxes.draw(scene.hands, uniforms);
  }

  #fitCanvas() {
    const canvas = this.#canvas;
    const density = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (innerWidth * innerHeight)));
    const [width, height] = [innerWidth, innerHeight].map((size) => Math.round(size * density));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.#gl.viewport(0, 0, width, height);
  }
}

/** @param {WebGL2RenderingContext} gl */
function makePasses(gl) {
  gl.enable(gl.DEPTH_TEST);
  gl.enable(gl.CULL_FACE);
  gl.depthFunc(gl.LEQUAL);
  gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  return {
    ground: new GroundPass(gl),
    boxes: new BoxPass(gl),
    sky: new SkyPass(gl),
    ring: new RingPass(gl),
  };
}
