// A page's own scripts may show answers themselves, as the hooks for React do.
import { record } from "./api.js";
import { person } from "./identity.js";
import { decorateSoon, personalize, view } from "./view.js";

/** @type {Set<Usher.Watcher>} */
const watchers = new Set();

/** @param {unknown} argument */
export function watch(argument) {
  const watcher = /** @type {Usher.Watcher} */ (argument);
  if (watcher.signal?.aborted) return;
  watcher.signal?.addEventListener("abort", () => watchers.delete(watcher));
  watchers.add(watcher);
  decorateSoon(0);
}

export const answerWatchers = () =>
  watchers.forEach(async (watcher) => {
    const answer = await personalize({ limit: 1, ...watcher.request });
    if (!answer || !watchers.has(watcher) || view.done.has(watcher)) return;
    view.done.add(watcher);
    watcher.show(answer);
  });

// Being async, a watcher that throws does not stop the others.
export const emptyWatchers = () => watchers.forEach(async (watcher) => watcher.show({}));

/**
 * Makes the call that reports on what such a script showed. An impression counts once a view.
 * @param {string} type
 */
export const shown = (type) => (/** @type {unknown} */ what) => {
  const event = { .../** @type {Usher.Event} */ (what), type };
  const name = JSON.stringify([event, person.visitor, person.user]);
  if (type === "click" || !view.seen.has(name)) record(event);
  view.seen.add(name);
};
