// The page being viewed, and what Usher has said of it.
import { post, record } from "./api.js";
import { pathOf } from "./dom.js";
import { checkRecord, identified, person } from "./identity.js";

/** For one view, however restless the page. */
const MAX_QUESTIONS = 30;

export const view = {
  page: document.referrer,
  referrer: "",
  /** Empty until the first view. */
  path: "",
  /** @type {Set<string>} The suggestions that have been counted as seen. */
  seen: new Set(),
  /** @type {WeakSet<object>} The slots, menus and watchers that have been dealt with. */
  done: new WeakSet(),
};

/** @type {Map<string, Promise<unknown>>} By question. */
let answers = new Map();
let timer = 0;
/** @type {(() => void) | undefined} */
let decorate;

export function beginView() {
  view.referrer = view.page;
  view.page = location.href.split("#")[0];
  view.path = pathOf(location);
  view.seen.clear();
  record({ page: view.page, referrer: view.referrer || undefined });
}

/** Drops the answers so far, and asks again. */
export function refresh() {
  answers = new Map();
  view.done = new WeakSet();
  decorateSoon(0);
}

/** @param {number} delay */
export function decorateSoon(delay) {
  timer ||= setTimeout(async () => {
    await identified;
    checkRecord();
    timer = 0;
    decorate?.();
  }, delay);
}

/** @param {() => void} how brings the page up to date */
export const decorateWith = (how) => (decorate = how);

/**
 * Asks each question once a view. An answer that comes after the page or the
 * person has changed is dropped.
 * @template T
 * @param {string} question
 * @param {() => Promise<T>} ask
 */
export async function once(question, ask) {
  const mine = answers;
  if (!mine.has(question) && mine.size < MAX_QUESTIONS) mine.set(question, ask());
  const answer = /** @type {T | undefined} */ (await mine.get(question));
  return mine === answers ? answer : undefined;
}

/**
 * @param {Usher.Question} question
 * @returns {Promise<Usher.Answer | undefined>}
 */
export const personalize = (question) =>
  once(JSON.stringify(question), () =>
    post("personalize", {
      page: view.page,
      visitor: person.visitor,
      history: !person.visitor && view.referrer ? [view.referrer] : undefined,
      language: document.documentElement.lang,
      ...question,
    }),
  );

/** @param {unknown} goal */
export const recordGoal = (goal) => record({ type: "goal", goal, page: view.page });

/**
 * Makes the call for a type of feedback. It takes one line or several, which are about
 * this page unless they name another or an item. The slots follow once Usher has them.
 * @param {string} type
 */
export const feedback = (type) => (/** @type {unknown} */ lines) =>
  record(.../** @type {Usher.Event[]} */ ([lines || {}].flat()).map((line) => ({ page: line.item ? undefined : view.page, ...line, type }))).then(refresh);
