// What campaigns put in the slots marked data-usher-slot.
import { record } from "./api.js";
import { all, make } from "./dom.js";
import { person } from "./identity.js";
import { fromTemplate, suggestions } from "./list.js";
import { view } from "./view.js";

/** @type {WeakMap<Element, {nodes: Node[], hidden: HTMLElement["hidden"], template: HTMLTemplateElement | null}>} What the page itself had in each slot that is filled. */
const own = new WeakMap();
/** @type {WeakMap<Element, Usher.Event>} What each slot shows, as an event names it. */
const shown = new WeakMap();

const slots = () => all("[data-usher-slot]");

export const campaignSlots = () => [...new Set(slots().map((slot) => slot.dataset.usherSlot || ""))].slice(0, 30);

/**
 * Fills each slot once a view. Without contents, every slot gets its own content back.
 * @param {Record<string, Usher.Content>} [contents] by slot
 */
export function showCampaigns(contents) {
  for (const slot of slots()) {
    if (contents && view.done.has(slot)) continue;
    if (contents) view.done.add(slot);
    const name = slot.dataset.usherSlot || "";
    const { campaign, variant, ...content } = contents?.[name] || {};
    fill(slot, content);
    shown.delete(slot);
    if (!campaign) continue;
    shown.set(slot, { slot: name, campaign, variant });
    // It counts whether or not it is scrolled to: a variant that shows nothing could never be.
    const key = [name, campaign, variant, person.visitor, person.user].join();
    if (!view.seen.has(key)) record({ type: "impression", ...shown.get(slot) });
    view.seen.add(key);
  }
}

/**
 * @param {HTMLElement} slot
 * @param {Usher.Content} content
 */
function fill(slot, { title = "", text = "", image = "", link = "", items = [] }) {
  const before = own.get(slot) || { nodes: [...slot.childNodes], hidden: slot.hidden, template: slot.querySelector("template") };
  const { template } = before;
  const parts = [];
  if (template && title + text + image) parts.push(fromTemplate(template, { title, text }, link, image));
  else if (title + text + image) {
    parts.push(make("a", link ? { href: link } : {}, image && make("img", { src: image, alt: "" }), make("strong", {}, title || text)), title && text && make("p", {}, text));
  }
  if (items.length) parts.push(make("ul", { className: "usher-list" }, ...suggestions(null, items)));
  if (parts.length) {
    own.set(slot, before);
    slot.replaceChildren(make("div", { className: "usher-campaign" }, ...parts));
    slot.hidden = false;
  } else if (own.delete(slot)) {
    slot.replaceChildren(...before.nodes);
    slot.hidden = before.hidden;
  }
}

/** @param {HTMLElement} target of a click, which counts in the slot's own content too where that is a variant */
export function recordCampaignClick(target) {
  const slot = target.closest("a, button")?.closest("[data-usher-slot]");
  const event = slot && shown.get(slot);
  if (event) record({ type: "click", ...event });
}
