// Highlights, prefetching and sorted menus.
import { all, make, pathOf } from "./dom.js";
import { script } from "./settings.js";
import { view } from "./view.js";

const MAX_LINKS = 2000;
const MAX_LINK_BYTES = 50000; // leaves room in a request of 64 KiB

/** @returns {HTMLAnchorElement[]} */
const anchors = () => all("a[href]:not([data-usher=off] a, [data-usher=off], .usher-list a)");

/** @param {HTMLAnchorElement} link */
const leadsOn = (link) => link.origin === location.origin && pathOf(link) !== view.path && link.href.length < 2000;

/** The addresses to ask about. */
export function linkAddresses() {
  let bytes = 0;
  return [...new Set(anchors().filter(leadsOn).map(pathOf))].filter((address, i) => i < MAX_LINKS && (bytes += address.length + 3) < MAX_LINK_BYTES).sort();
}

/** @param {Usher.Link[]} rated */
export function markLinks(rated) {
  const ratings = new Map(rated.map((rating) => [rating.page, rating]));
  /** @param {HTMLAnchorElement} link */
  const rate = (link) => (link.origin === location.origin ? ratings.get(pathOf(link)) : undefined);
  const met = new Set();
  const links = anchors();
  for (const link of links) {
    const rating = rate(link);
    // A table of contents may link to a hundred parts of one likely page.
    if (rating) link.dataset.usherLevel = link.hash && met.has(rating) ? "normal" : rating.level;
    else delete link.dataset.usherLevel;
    met.add(rating);
  }
  prefetch(links.filter((link) => rate(link)?.prefetch && !link.hasAttribute("download")));
  if (rated.length) for (const menu of all("[data-usher=sort]")) sortMenu(menu, (link) => rate(link)?.probability || 0);
}

/** @type {HTMLElement[]} */
let hints = [];
let prefetched = "";
/** @type {Usher.Policy | undefined} */
let policy;

/**
 * Uses speculation rules, or link elements where the browser or the page's
 * security policy does not allow them.
 * @param {HTMLAnchorElement[]} links
 */
function prefetch(links) {
  // A prefetch serves only a link with the same fragment, so each page's first link gets it.
  const urls = [...new Map(links.reverse().map((link) => [pathOf(link), link.href])).values()].sort();
  if (urls.join() === prefetched) return;
  prefetched = urls.join();
  /** @param {HTMLElement[]} elements */
  const hint = (elements) => {
    for (const old of hints) old.remove();
    document.head.append(...(hints = elements));
  };
  const useLinks = () => hint(urls.map((href) => make("link", { rel: "prefetch", href, nonce: script.nonce })));
  try {
    if (!urls.length || !HTMLScriptElement.supports("speculationrules")) return useLinks();
    policy ||= window.trustedTypes?.createPolicy("usher", { createScript: (text) => text });
    const rules = JSON.stringify({ prefetch: [{ source: "list", urls }] });
    hint([make("script", { type: "speculationrules", nonce: script.nonce, text: policy?.createScript(rules) || rules, onsecuritypolicyviolation: useLinks })]);
  } catch {
    useLinks();
  }
}

/**
 * Sorts once a view, and not under someone's pointer or keyboard.
 * @param {HTMLElement} menu
 * @param {(link: HTMLAnchorElement) => number} chance
 */
function sortMenu(menu, chance) {
  if (view.done.has(menu) || menu.matches(":hover, :focus-within")) return;
  view.done.add(menu);
  /** @param {Element} entry */
  const best = (entry) => Math.max(0, ...[entry, ...all("a", entry)].map((link) => (link instanceof HTMLAnchorElement ? chance(link) : 0)));
  menu.append(...[...menu.children].sort((a, b) => best(b) - best(a)));
}
