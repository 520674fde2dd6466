// The little that the passes share of WebGL.

/** @typedef {Record<string, number | number[] | Float32Array>} Uniforms */

export class Program {
  #gl;
  #program;
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #locations = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {{ vertex: string, fragment: string }} source
   */
  constructor(gl, { vertex, fragment }) {
    this.#gl = gl;
    this.#program = gl.createProgram();
    const logs = [
      this.#attach(gl.VERTEX_SHADER, vertex),
      this.#attach(gl.FRAGMENT_SHADER, fragment),
    ];
    gl.linkProgram(this.#program);
    if (!gl.getProgramParameter(this.#program, gl.LINK_STATUS) && !gl.isContextLost()) {
      throw new Error([...logs, gl.getProgramInfoLog(this.#program)].join("\n"));
    }
  }

  /**
   * @param {number} type
   * @param {string} source
   */
  #attach(type, source) {
    const gl = this.#gl;
    const shader = /** @type {WebGLShader} */ (gl.createShader(type));
    gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${source}`);
    gl.compileShader(shader);
    gl.attachShader(this.#program, shader);
    return gl.getShaderInfoLog(shader);
  }

  /** @param {Uniforms} uniforms Each is a float, a vec3 or a mat4. */
  use(uniforms) {
    this.#gl.useProgram(this.#program);
    for (const [name, value] of Object.entries(uniforms)) this.set(name, value);
  }

  /**
   * @param {string} name
   * @param {Uniforms[string]} value
   */
  set(name, value) {
    const gl = this.#gl;
    if (!this.#locations.has(name)) {
      this.#locations.set(name, gl.getUniformLocation(this.#program, name));
    }
    const location = this.#locations.get(name) ?? null;
    if (typeof value === "number") gl.uniform1f(location, value);
    else if (value.length === 3) gl.uniform3fv(location, value);
    else gl.uniformMatrix4fv(location, false, value);
  }
}
