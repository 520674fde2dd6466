// Lets Node load the page's modules, which fetch the schema as they would in a browser.

import { readFile } from "node:fs/promises";

globalThis.fetch = async (url) => new Response(await readFile(url));
