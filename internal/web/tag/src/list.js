// The list in a slot, and what the visitor makes of it.
import { record } from "./api.js";
import { all, make } from "./dom.js";
import { view } from "./view.js";

/**
 * Replaces Usher's list in a slot, and hides a slot that has nothing to show.
 * @param {HTMLElement} slot
 * @param {HTMLElement[]} items
 */
export function show(slot, items) {
  for (const old of all(".usher-list", slot)) old.remove();
  if (items.length) slot.append(make("ul", { className: "usher-list" }, ...items));
  slot.hidden = !items.length;
}

/**
 * Shows pages in a slot, once a view.
 * @param {HTMLElement} slot
 * @param {Usher.Suggestion[]} pages
 */
export function showPages(slot, pages) {
  if (view.done.has(slot)) return;
  view.done.add(slot);
  show(slot, suggestions(slot.querySelector("template"), pages));
  for (const link of all(".usher-list a", slot)) visibility.observe(link);
}

/**
 * @param {HTMLTemplateElement | null} template
 * @param {Usher.Suggestion[]} pages
 */
export const suggestions = (template, pages) =>
  [...new Map(pages.map((page) => [page.page, page])).values()].filter(({ page }) => isWebAddress(page)).map((page) => suggestion(template, page));

/** @param {string} address */
const isWebAddress = (address) => /^(https?:\/\/|\/(?!\/))[^\\{\s]*$/.test(address);

/** @param {Usher.Attributes} attributes */
function priceOf({ price, currency }) {
  try {
    return price?.toLocaleString(document.documentElement.lang || undefined, { style: "currency", currency }) || "";
  } catch {
    return price?.toFixed(2) || ""; // there is no currency, or it has no standard code
  }
}

/**
 * One entry of a list, in the slot's own template if it has one.
 * @param {HTMLTemplateElement | null} template
 * @param {Usher.Suggestion} page
 */
function suggestion(template, { page: href, title = href, summary = "", reason = "", image = "", attributes = {} }) {
  const price = priceOf(attributes);
  if (!template) {
    return make("li", {}, make("a", { href }, title), price && make("span", { className: "usher-price" }, " " + price), reason && make("small", { className: "usher-reason" }, reason));
  }
  return make("li", {}, fromTemplate(template, { ...attributes, title, summary, reason, price }, href, image));
}

/**
 * @param {HTMLTemplateElement} template
 * @param {object} fields
 * @param {string} href
 * @param {string} image
 */
export function fromTemplate(template, fields, href, image) {
  const item = document.importNode(template.content, true);
  const texts = new Map(Object.entries(fields));
  for (const field of all("[data-field]", item)) field.textContent = [texts.get(field.dataset.field || "")].flat().join(", ");
  for (const link of item.querySelectorAll("a")) {
    if (href) link.href = href;
    else if (!link.href && !link.dataset.field && !link.querySelector("[data-field], img")) link.remove(); // such as "Find out more"
  }
  for (const img of item.querySelectorAll("img")) {
    if (isWebAddress(image)) img.src = image;
    else img.remove();
  }
  return item;
}

/**
 * @param {string} type
 * @param {Element} link
 */
function aboutSuggestion(type, link) {
  const names = /** @type {HTMLElement | null} */ (link.closest("[data-usher]"))?.dataset;
  return { type, page: /** @type {HTMLAnchorElement} */ (link).href, slot: names?.name || names?.usher };
}

const visibility = new IntersectionObserver((entries) => {
  const events = [];
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    visibility.unobserve(target);
    const event = aboutSuggestion("impression", target);
    if (!view.seen.has(event.slot + event.page)) events.push(event);
    view.seen.add(event.slot + event.page);
  }
  record(...events);
});

/** @param {HTMLElement} target of a click */
export function recordClick(target) {
  const link = target.closest("[data-usher] .usher-list a");
  if (link) record(aboutSuggestion("click", link));
}
