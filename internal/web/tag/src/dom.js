// Small tools. The tag builds elements and never parses HTML, so outside text stays text.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} root
 */
export const all = (selector, root = document) => /** @type {T[]} */ ([...root.querySelectorAll(selector)]);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} name
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

/**
 * Listens ahead of the page's own handlers, which may stop the event.
 * @param {string} type
 * @param {(target: HTMLElement, event: Event) => void} handle
 */
export const on = (type, handle) => addEventListener(type, (event) => event.target instanceof Element && handle(/** @type {HTMLElement} */ (event.target), event), true);

export const randomID = () => Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @param {{pathname: string, search: string}} url */
export const pathOf = (url) => url.pathname + url.search;
