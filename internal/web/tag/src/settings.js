// What the page's script element says.
import { all } from "./dom.js";

/** An imported script has no element of its own, so it looks for its loader's. */
export const script = /** @type {HTMLScriptElement} */ (document.currentScript || all("script[data-key][data-src*='usher.js']")[0]);

export const { key, theme } = script.dataset;

const { src = script.src, tokenUrl } = script.dataset;

/** @param {string} address */
const resolve = (address, base = document.baseURI) => new URL(address, base).href;

export const tokenURL = tokenUrl && resolve(tokenUrl);
export const apiURL = resolve("v1/", resolve(src));
export const formsURL = resolve("usher-forms.js", resolve(src));

/** How many milliseconds any request may take. */
export const TIMEOUT = 5000;
