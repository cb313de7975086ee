// Usher's tag starts here: the page's calls, its navigation, and the order of the work.
import { record } from "./api.js";
import { campaignSlots, recordCampaignClick, showCampaigns } from "./campaigns.js";
import { on, pathOf } from "./dom.js";
import { findForms, forms, submitted, watchPasswords } from "./forms.js";
import { identify, NEW_VIEW, setConsent, SIGN_IN, signOut, watchPerson } from "./identity.js";
import { linkAddresses, markLinks } from "./links.js";
import { recordClick } from "./list.js";
import { script, theme } from "./settings.js";
import { emptySlots, fillSlots, showSegment, slotNeeds } from "./slots.js";
import STYLE from "./usher.css";
import { beginView, decorateSoon, decorateWith, feedback, personalize, recordGoal, refresh, view } from "./view.js";
import { answerWatchers, emptyWatchers, shown, watch } from "./watchers.js";

/** Brings the page up to date. It changes nothing when the page has not changed. */
async function decorate() {
  const question = { links: linkAddresses(), slots: campaignSlots(), ...slotNeeds() };
  fillSlots(question);
  answerWatchers();
  const answer = await personalize(question);
  if (!answer) return;
  markLinks((!answer.held_out && answer.links) || []);
  showSegment(answer.segment);
  showCampaigns(answer.slots || {});
  if (!view.done.has(script)) dispatchEvent(new CustomEvent("usher:answer", { detail: answer }));
  view.done.add(script);
}

/** @param {boolean} someoneLeft if so, what was meant for them comes off the page, even with Usher down */
function personChanged(someoneLeft) {
  if (someoneLeft) {
    forms?.empty();
    emptySlots();
    emptyWatchers();
    showCampaigns();
    markLinks([]);
    showSegment();
  }
  forms?.askAgain();
  refresh();
}

/** @type {Record<string, (argument?: unknown) => void>} */
const calls = {
  consent(given) {
    setConsent(given);
    if (view.path) identify();
  },
  signout() {
    signOut();
    if (view.path) identify();
  },
  signin: () => identify(SIGN_IN),
  goal: recordGoal,
  search: (query) => record({ type: "query", query, page: view.page }),
  submitted,
  refresh,
  watch,
  impression: shown("impression"),
  click: shown("click"),
};
for (const type of ["cart", "purchase", "like", "dislike", "rating"]) calls[type] = feedback(type);

/** @param {Usher.Call} call */
const run = ([name, argument]) => (Object.hasOwn(calls, name) ? calls[name](argument) : console.warn("Usher: unknown call", name));

/** @param {number} [reason] for asking who is here */
function newView(reason) {
  identify(reason);
  beginView();
  refresh();
}

/** @param {boolean} [replaced] the address was replaced, as a filter or a search box does at each key */
function navigated(replaced) {
  if (replaced && location.pathname === view.path.split("?")[0]) view.path = pathOf(location);
  if (pathOf(location) !== view.path) newView(NEW_VIEW);
}

function watchNavigation() {
  for (const method of /** @type {const} */ (["pushState", "replaceState"])) {
    const original = history[method];
    history[method] = (...parameters) => {
      original.apply(history, parameters);
      navigated(method === "replaceState");
    };
  }
  addEventListener("popstate", () => navigated());
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    view.page = ""; // the cache does not say where they came back from
    newView();
    forms?.askAgain(1);
  });
}

/** @param {Usher.Call[]} waiting */
function start(waiting) {
  if (document.readyState === "loading") return document.addEventListener("DOMContentLoaded", () => start(waiting), { once: true });
  if (document.prerendering) return document.addEventListener("prerenderingchange", () => start(waiting), { once: true });
  decorateWith(decorate);
  watchPerson(personChanged);
  watchNavigation();
  findForms();
  newView();
  window.usherCalls = { push: run };
  waiting.forEach(run);

  for (const type of ["click", "auxclick"]) {
    on(type, (target, event) => {
      if (/** @type {MouseEvent} */ (event).button > 1) return;
      const goal = target.closest("[data-usher-goal]:not(form)")?.getAttribute("data-usher-goal");
      recordClick(target);
      recordCampaignClick(target);
      if (goal) recordGoal(goal);
    });
  }
  new MutationObserver((changes) => {
    if (!changes.some((change) => change.attributeName || [...change.addedNodes].some((node) => node instanceof Element))) return;
    findForms();
    decorateSoon(100);
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["href", "data-usher-form", "data-usher-goal"] });
}

const queued = window.usherCalls || [];
// It is no array where the page has the tag twice.
if (Array.isArray(queued)) {
  // Consent and sign-out decide whose the first view is. Other calls wait for it.
  /** @type {Usher.Call[]} */
  const waiting = [];
  /** @param {Usher.Call} call */
  const early = (call) => (/consent|signout/.test(call[0]) ? run(call) : waiting.push(call));
  window.usherCalls = { push: early };
  queued.forEach(early);

  // A constructed sheet needs no permission from the page's security policy.
  if (theme) document.documentElement.dataset.usherTheme = theme;
  if (theme !== "none" && document.adoptedStyleSheets) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  }
  watchPasswords();
  start(waiting);
}
