// What each kind of slot holds.
import { asUser, userPath } from "./api.js";
import { all } from "./dom.js";
import { person } from "./identity.js";
import { askInterests } from "./interests.js";
import { show, showPages } from "./list.js";
import { once, personalize, view } from "./view.js";

/**
 * By the value of data-usher. Any other value names a list, or a part of the answer.
 * @type {Map<string | undefined, (slot: HTMLElement, question: Usher.Question) => void>}
 */
const kinds = new Map([
  ["home", fromHome],
  ["interests", askInterests],
]);

const MAX_LISTS = 30;

const slots = () => all("[data-usher]:not([data-usher=off], [data-usher=sort])");

/** The slots that need a list of their own. */
const listSlots = () =>
  slots().filter(({ dataset: { usher = "", filter, category, prefix } }) => (usher === "recommendations" ? filter || category || prefix : !/^(next|shortcuts|home|interests)$/.test(usher)));

/** @param {HTMLElement} slot */
const limitOf = (slot) => Math.min(100, Math.max(0, parseInt(slot.dataset.limit || "")) || 4);

/** @param {HTMLElement} slot */
function listOf(slot) {
  const { usher, filter, category, prefix, pages } = slot.dataset;
  return { list: usher === "recommendations" ? "for_you" : usher, filter, category, prefix, pages: pages?.split(/\s+/).filter(Boolean), limit: limitOf(slot) };
}

/** What the page's one question must ask for, so that it serves the slots too. */
export const slotNeeds = () => ({
  limit: Math.max(4, ...slots().map(limitOf)),
  shortcuts: !!all("[data-usher=shortcuts]")[0],
  lists: listSlots().slice(0, MAX_LISTS).map(listOf),
});

/** @param {Usher.Question} question */
export const fillSlots = (question) => slots().forEach((slot) => (kinds.get(slot.dataset.usher) || fromAnswer)(slot, question));

export const emptySlots = () => slots().forEach((slot) => show(slot, []));

/**
 * @param {HTMLElement} slot
 * @param {Usher.Question} question
 */
async function fromAnswer(slot, question) {
  const place = listSlots().indexOf(slot);
  const answer = await personalize(question);
  if (!answer || view.done.has(slot)) return;
  const { items = answer[/** @type {"next"} */ (slot.dataset.usher)], error } = answer.lists?.[place] || {};
  if (!error) return showPages(slot, items?.slice(0, limitOf(slot)) || []);
  view.done.add(slot);
  console.error("Usher:", error, slot);
}

/** @param {HTMLElement} slot */
async function fromHome(slot) {
  const { part } = slot.dataset;
  const limit = limitOf(slot);
  /** @type {Usher.Home | undefined} */
  const home = person.token ? await once("home" + limit, () => asUser(userPath() + "/home?limit=" + limit)) : {};
  if (!home) return;
  const parts = { articles: home.articles, directories: home.directories, searches: home.searches?.flatMap((search) => search.results) };
  showPages(slot, Object.entries(parts).flatMap(([name, list]) => (list && (!part || part === name) ? list.slice(0, limit) : [])));
}

/** @param {Usher.Segment} [segment] */
export function showSegment(segment) {
  for (const block of all("[data-usher-segment]")) {
    block.hidden = !block.dataset.usherSegment?.split(/\s*,\s*/).some((name) => name === segment?.id || name === segment?.name);
  }
}
