// What each kind of slot holds.
import { asUser, userPath } from "./api.js";
import { all } from "./dom.js";
import { person } from "./identity.js";
import { askInterests } from "./interests.js";
import { show, showPages } from "./list.js";
import { once, personalize } from "./view.js";

/**
 * By the value of data-usher. A new kind of slot is one more entry.
 * @type {Record<string, (slot: HTMLElement, question: Usher.Question) => void>}
 */
const kinds = {
  recommendations: fromAnswer,
  next: fromAnswer,
  shortcuts: fromAnswer,
  home: fromHome,
  interests: askInterests,
};

/** The unknown values of data-usher that the console has been told of. */
const reported = new Set();

function slots() {
  return all("[data-usher]:not([data-usher=off], [data-usher=sort])").filter((slot) => {
    const kind = slot.dataset.usher || "";
    if (Object.hasOwn(kinds, kind)) return true;
    if (!reported.has(kind)) console.error(`Usher: unknown data-usher="${kind}"`, slot);
    reported.add(kind);
  });
}

/** @param {HTMLElement} slot */
const limitOf = (slot) => Math.min(100, Math.max(0, parseInt(slot.dataset.limit || "")) || 4);

/** What the page's one question must ask for, so that it serves most slots too. */
export const slotNeeds = () => ({ limit: Math.max(4, ...slots().map(limitOf)), shortcuts: !!all("[data-usher=shortcuts]")[0] });

/** @param {Usher.Question} question */
export const fillSlots = (question) => slots().forEach((slot) => kinds[slot.dataset.usher || ""](slot, question));

export const emptySlots = () => slots().forEach((slot) => show(slot, []));

/**
 * @param {HTMLElement} slot
 * @param {Usher.Question} question
 */
async function fromAnswer(slot, question) {
  const { usher: kind, category, prefix } = slot.dataset;
  const limit = limitOf(slot);
  const answer = await personalize(category || prefix ? { category, prefix, limit } : question);
  if (answer) showPages(slot, answer[/** @type {"next" | "shortcuts" | "recommendations"} */ (kind)]?.slice(0, limit) || []);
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
