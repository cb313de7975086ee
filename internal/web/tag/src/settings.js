// What the page's script element says.
import { all } from "./dom.js";

/** An imported script has no element of its own, so it looks for its loader's. */
export const script = /** @type {HTMLScriptElement} */ (document.currentScript || all("script[data-key][data-src*='usher.js']")[0]);

export const { key, theme } = script.dataset;

const { src = script.src, tokenUrl } = script.dataset;

export const tokenURL = tokenUrl && new URL(tokenUrl, document.baseURI).href;
export const apiURL = new URL("v1/", new URL(src, document.baseURI)).href;

/** How many milliseconds any request may take. */
export const TIMEOUT = 5000;
