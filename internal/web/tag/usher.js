// Usher's tag. It is served minified, with usher.css as the value of STYLE.
// It builds elements and never parses HTML, so outside text stays text.
(() => {
  "use strict";
  const queued = window.usherCalls || [];
  if (!Array.isArray(queued)) return; // the page has the tag twice

  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const { key, tokenUrl, theme } = script.dataset;
  const STORAGE = "usher:" + key;
  const OFF = "[data-usher=off]";
  const MAX_LINKS = 2000;
  const MAX_LINK_BYTES = 50000; // leaves room in a request of 64 KiB
  const MAX_QUESTIONS = 30; // for one view, however restless the page
  const MAX_VALUE = 1000; // characters, which fit in 4 KiB
  const TIMEOUT = 5000;

  // Small tools

  /**
   * @template {HTMLElement} [T=HTMLElement]
   * @param {string} selector
   * @param {ParentNode} root
   */
  const all = (selector, root = document) => /** @type {T[]} */ ([...root.querySelectorAll(selector)]);

  /**
   * @template {keyof HTMLElementTagNameMap} K
   * @param {K} name
   * @param {Partial<HTMLElementTagNameMap[K]>} properties
   * @param {(Node | string)[]} children
   */
  function make(name, properties, ...children) {
    const element = Object.assign(document.createElement(name), properties);
    element.append(...children);
    return element;
  }

  /**
   * Listens ahead of the page's own handlers, which may stop the event.
   * @param {string} type
   * @param {(target: HTMLElement, event: Event) => void} handle
   */
  const on = (type, handle) => addEventListener(type, (event) => event.target instanceof Element && handle(/** @type {HTMLElement} */ (event.target), event), true);

  const randomID = () => Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

  /** @param {{pathname: string, search: string}} url */
  const pathOf = (url) => url.pathname + url.search;

  // Who is here

  /** @type {Usher.Person} Empty without consent. */
  let person = {};
  /** Settles when the person is known. */
  let identified = Promise.resolve();

  /**
   * The one record on the device, which is also the record of consent.
   * @returns {Usher.Stored | undefined}
   */
  function stored() {
    try {
      if (navigator.globalPrivacyControl) store();
      return JSON.parse(localStorage[STORAGE]);
    } catch {
      return undefined;
    }
  }

  /** @param {Usher.Stored} [record] */
  function store(record) {
    try {
      if (record && !navigator.globalPrivacyControl) localStorage[STORAGE] = JSON.stringify(record);
      else delete localStorage[STORAGE];
    } catch {
      // Where storage is blocked, the visitor stays anonymous.
    }
  }

  const newVisitor = () => ({ visitor: "tag-" + randomID() });

  /**
   * Asks the site who is signed in. It throws if the site cannot say.
   * @returns {Promise<Usher.Person>}
   */
  async function signedIn() {
    if (!tokenUrl) return {};
    const response = await fetch(tokenUrl, { cache: "no-store", redirect: "manual", signal: AbortSignal.timeout(TIMEOUT) });
    if (response.status >= 500) throw response;
    const token = response.ok ? (await response.text()).trim() : "";
    if (!token) return {};
    const payload = atob(token.split(".")[1].replace(/-/g, "+").replace(/_/g, "/"));
    const { sub, exp } = JSON.parse(new TextDecoder().decode(Uint8Array.from(payload, (c) => c.charCodeAt(0))));
    return { token, user: sub, expires: exp * 1000 };
  }

  /**
   * Tells users apart on the device without naming them there (FNV-1a).
   * @param {string} [user]
   */
  const fingerprint = (user) => user && "u" + [...user].reduce((hash, c) => Math.imul(hash ^ c.charCodeAt(0), 16777619), 2166136261);

  /**
   * Settles who is here, after any earlier attempt. An id that a user has had
   * is never used for anyone else, nor while it is unknown who is here.
   * @param {() => Promise<Usher.Person>} ask
   */
  function identify(ask = signedIn) {
    return (identified = identified.then(async () => {
      const account = stored() && (await ask().catch(() => undefined));
      const before = person;
      let record = stored();
      person = {};
      if (account && record) {
        const user = fingerprint(account.user);
        if (record.user && record.user !== user) record = newVisitor();
        store({ ...record, user });
        person = { ...account, visitor: record.visitor };
      }
      if (before.visitor && before.visitor !== person.visitor) forgetPerson();
      if (before.visitor !== person.visitor || before.user !== person.user) refresh();
    }));
  }

  /** Takes off the page what was meant for the last person, even with Usher down. */
  function forgetPerson() {
    for (const form of forms.keys()) resetForm(form);
    for (const slot of slots()) show(slot, []);
    for (const link of all("[data-usher-level]")) delete link.dataset.usherLevel;
    showSegment();
    prefetch([]);
  }

  // Talking to Usher

  /**
   * Resolves to nothing on any failure: the page goes on as if there were no tag.
   * @param {string} path
   * @param {RequestInit} options
   */
  const request = (path, options) =>
    fetch(new URL("v1/" + path, script.src), { credentials: "omit", signal: AbortSignal.timeout(TIMEOUT), ...options })
      .then((response) => (response.status === 204 ? {} : response.ok ? response.json() : undefined))
      .catch(() => undefined);

  /**
   * With its credentials in a text/plain body, a POST needs no preflight.
   * @param {string} path
   * @param {object} body
   * @param {boolean} [keepalive]
   */
  const post = (path, body, keepalive) => request(path, { method: "POST", keepalive, body: JSON.stringify({ key, token: person.token, ...body }) });

  /**
   * @param {string} path
   * @param {RequestInit} [options]
   */
  const asUser = (path, options) => request(path, { ...options, headers: { Authorization: "Bearer " + person.token, "Content-Type": "application/json" } });

  const userPath = () => "users/" + encodeURIComponent(person.user || "");

  /** @param {object[]} events */
  const send = (events) => events.length && post("events", { events: events.map((event) => ({ id: randomID(), visitor: person.visitor, ...event })) }, true);

  /** @param {object[]} events */
  const record = (...events) => identified.then(() => send(events));

  // The page being viewed

  let page = document.referrer;
  let referrer = "";
  let path = "";
  let timer = 0;
  /** Suggestions already counted as seen in this view. */
  const impressions = new Set();
  /** @type {Map<string, Promise<any>>} This view's answers, by question. */
  let answers = new Map();
  /** @type {WeakSet<Element>} The slots and menus that this view has dealt with. */
  let done = new WeakSet();

  function view() {
    referrer = page;
    page = location.href.split("#")[0];
    path = pathOf(location);
    impressions.clear();
    identify();
    record({ page, referrer: referrer || undefined });
    refresh();
  }

  /** Drops the answers so far, and asks again. */
  function refresh() {
    answers = new Map();
    done = new WeakSet();
    decorateSoon(0);
  }

  /** @param {number} delay */
  function decorateSoon(delay) {
    timer ||= setTimeout(async () => {
      await identified;
      timer = 0;
      if (path) decorate();
    }, delay);
  }

  /**
   * Asks each question once a view. An answer that comes after the page or the
   * person has changed is dropped.
   * @template T
   * @param {string} question
   * @param {() => Promise<T>} ask
   * @returns {Promise<T | undefined>}
   */
  async function once(question, ask) {
    const mine = answers;
    if (!mine.has(question) && mine.size < MAX_QUESTIONS) mine.set(question, ask());
    const answer = await mine.get(question);
    return mine === answers ? answer : undefined;
  }

  /**
   * @param {object} question
   * @returns {Promise<Usher.Answer | undefined>}
   */
  const personalize = (question) =>
    once(JSON.stringify(question), () => post("personalize", { page, visitor: person.visitor, history: !person.visitor && referrer ? [referrer] : undefined, ...question }));

  /** Brings the page up to date. It changes nothing when the page has not changed. */
  async function decorate() {
    /** @type {HTMLAnchorElement[]} */
    const anchors = all("a[href]:not([data-usher=off] a, [data-usher=off], .usher-list a)");
    const links = anchors.filter((link) => link.origin === location.origin && pathOf(link) !== path && link.href.length < 2000);
    let bytes = 0;
    const addresses = [...new Set(links.map(pathOf))].filter((address, i) => i < MAX_LINKS && (bytes += address.length + 3) < MAX_LINK_BYTES);
    const question = {
      links: addresses.sort(),
      limit: Math.max(4, ...slots().map(limitOf)),
      shortcuts: !!all("[data-usher=shortcuts]")[0],
    };
    for (const slot of slots()) fillSlot(slot, question);
    for (const form of all("form[data-usher-form]")) if (person.token && !forms.has(form)) watchForm(form);

    const answer = await personalize(question);
    if (!answer?.page) return;
    const ratings = new Map((answer.links || []).map((rating) => [rating.page, rating]));
    /** @param {HTMLAnchorElement} link */
    const rate = (link) => (link.origin === location.origin && !answer.held_out ? ratings.get(pathOf(link)) : undefined);
    const met = new Set();
    for (const link of anchors) {
      const rating = rate(link);
      // A table of contents may link to a hundred parts of one likely page.
      if (rating) link.dataset.usherLevel = link.hash && met.has(rating) ? "normal" : rating.level;
      else delete link.dataset.usherLevel;
      met.add(rating);
    }
    prefetch(links.filter((link) => rate(link)?.prefetch && !link.hasAttribute("download")));
    for (const menu of all("[data-usher=sort]")) sortMenu(menu, (link) => rate(link)?.probability || 0);
    showSegment(answer.segment);
    if (!done.has(script)) dispatchEvent(new CustomEvent("usher:answer", { detail: answer }));
    done.add(script);
  }

  // Links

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
    if (done.has(menu) || menu.matches(":hover, :focus-within")) return;
    done.add(menu);
    /** @param {Element} entry */
    const best = (entry) => Math.max(0, ...[entry, ...all("a", entry)].map((link) => (link instanceof HTMLAnchorElement ? chance(link) : 0)));
    menu.append(...[...menu.children].sort((a, b) => best(b) - best(a)));
  }

  // Slots

  const slots = () => all("[data-usher]:not([data-usher=off], [data-usher=sort])");

  /** @param {HTMLElement} slot */
  const limitOf = (slot) => Math.min(100, Math.max(0, parseInt(slot.dataset.limit || "")) || 4);

  /** @param {Usher.Segment} [segment] */
  function showSegment(segment) {
    for (const block of all("[data-usher-segment]")) {
      block.hidden = !block.dataset.usherSegment?.split(/\s*,\s*/).some((name) => name === segment?.id || name === segment?.name);
    }
  }

  /**
   * Replaces Usher's list in a slot, and hides a slot that has nothing to show.
   * @param {HTMLElement} slot
   * @param {HTMLElement[]} items
   */
  function show(slot, items) {
    for (const old of all(".usher-list", slot)) old.remove();
    if (items.length) slot.append(make("ul", { className: "usher-list" }, ...items));
    slot.hidden = !items.length;
  }

  /**
   * @param {HTMLElement} slot
   * @param {object} question
   */
  async function fillSlot(slot, question) {
    const { usher: kind = "", category, prefix, part } = slot.dataset;
    const limit = limitOf(slot);
    if (kind === "interests") return askInterests(slot);
    /** @type {Usher.Suggestion[] | undefined} */
    let pages;
    if (kind === "home") {
      /** @type {Usher.Home | undefined} */
      const home = person.token ? await once(kind + limit, () => asUser(userPath() + "/home?limit=" + limit)) : {};
      if (!home) return;
      const parts = { articles: home.articles, directories: home.directories, searches: home.searches?.flatMap((search) => search.results) };
      pages = Object.entries(parts).flatMap(([name, list]) => (list && (!part || part === name) ? list.slice(0, limit) : []));
    } else {
      const answer = await personalize(category || prefix ? { category, prefix, limit } : question);
      if (!answer?.page) return;
      pages = answer[/** @type {"next" | "shortcuts" | "recommendations"} */ (kind)]?.slice(0, limit);
    }
    if (done.has(slot)) return;
    done.add(slot);
    const distinct = new Map((pages || []).map((page) => [page.page, page]));
    show(slot, [...distinct.values()].filter(({ page }) => isWebAddress(page)).map((page) => suggestion(slot, page)));
    for (const link of all(".usher-list a", slot)) visibility.observe(link);
  }

  /** @param {string} address */
  const isWebAddress = (address) => /^(https?:\/\/|\/(?!\/))[^\\{\s]*$/.test(address);

  /**
   * One entry of a list, in the slot's own template if it has one.
   * @param {HTMLElement} slot
   * @param {Usher.Suggestion} page
   */
  function suggestion(slot, { page: href, title = href, summary = "", reason = "", image = "" }) {
    const template = slot.querySelector("template");
    if (!template) return make("li", {}, make("a", { href }, title), reason && make("small", { className: "usher-reason" }, reason));
    const item = make("li", {}, template.content.cloneNode(true));
    /** @type {Record<string, string>} */
    const texts = { title, summary, reason };
    for (const field of all("[data-field]", item)) field.textContent = texts[field.dataset.field || ""];
    for (const link of item.querySelectorAll("a")) link.href = href;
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
      if (!impressions.has(event.slot + event.page)) events.push(event);
      impressions.add(event.slot + event.page);
    }
    record(...events);
  });

  /**
   * The questionnaire: a box for each category, saved as it is ticked.
   * @param {HTMLElement} slot
   */
  async function askInterests(slot) {
    if (!person.token) return show(slot, []);
    /** @type {[{categories?: {name: string}[]}?, {interests?: Record<string, number>}?]} */
    const [known, user] = (await once("interests", () => Promise.all([asUser("categories"), asUser(userPath())]))) || [];
    if (!known || !user || all(".usher-list", slot)[0]) return;
    const interests = new Map(Object.entries(user.interests || {}));
    const status = make("li", { className: "usher-reason", ariaLive: "polite" });
    let saving = Promise.resolve();
    const boxes = (known.categories || []).map(({ name }) => {
      const box = make("input", { type: "checkbox", checked: !!interests.get(name) });
      box.onchange = () => {
        if (box.checked) interests.set(name, 1);
        else interests.delete(name);
        saving = saving.then(async () => {
          await identify();
          if (!box.isConnected) return; // the user has changed
          const saved = await asUser(userPath() + "/interests", { method: "PUT", body: JSON.stringify({ interests: Object.fromEntries(interests) }) });
          status.textContent = saved ? slot.dataset.saved || "Saved." : slot.dataset.failed || "Not saved.";
          refresh();
        });
      };
      return make("li", {}, make("label", {}, box, name));
    });
    show(slot, boxes.length ? [...boxes, status] : []);
  }

  // Forms

  /** @type {Map<HTMLElement, Usher.Form>} */
  const forms = new Map();
  /** True while the tag, not the person, is changing a field. */
  let filling = false;

  /**
   * The fields that may be remembered. Nobody's boxes are ticked for them.
   * @param {HTMLElement} form
   */
  const fieldsOf = (form) =>
    /** @type {HTMLInputElement[]} */ (all(":is(input, select, textarea)[name]:not(:disabled, [multiple])", form)).filter(
      (field) =>
        !/password|hidden|file|checkbox|submit|button|reset|image/.test(field.type) &&
        !/cc-|one-time-code|passw|pwd|cv[cv]|card.?n/i.test(field.getAttribute("autocomplete") + " " + field.name) &&
        !field.closest(OFF),
    );

  /** @param {HTMLInputElement[]} fields */
  function valuesOf(fields) {
    const given = fields.filter((field) => field.value && field.value.length < MAX_VALUE && (field.type !== "radio" || field.checked));
    return Object.fromEntries(given.map((field) => [field.name, field.value]));
  }

  /**
   * React and its like put a setter on the element to tell their own writes
   * from typing. The prototype's setter goes past it, as typing does.
   * @param {HTMLInputElement} field
   * @param {string} value
   */
  function write(field, value) {
    filling = true;
    Reflect.set(Object.getPrototypeOf(field), "value", value, field);
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    filling = false;
  }

  /** @param {HTMLElement} form */
  function watchForm(form) {
    forms.set(form, { filled: new Map(), own: new Set(), note: make("p", { className: "usher-note", ariaLive: "polite" }), turn: 0 });
    prefill(form, 0);
  }

  /** @param {HTMLElement} form */
  function resetForm(form) {
    const state = forms.get(form);
    if (state) undo(state);
    forms.delete(form);
  }

  /**
   * Takes back what the tag filled in and nobody has changed since.
   * @param {Usher.Form} state
   * @param {(field: HTMLInputElement) => boolean} [keep]
   */
  function withdraw(state, keep) {
    for (const [field, { before, value }] of state.filled) {
      if (keep?.(field)) continue;
      if (field.value === value) write(field, before);
      release(state, field);
    }
  }

  /**
   * @param {Usher.Form} state
   * @param {HTMLInputElement} field
   */
  function release(state, field) {
    state.filled.delete(field);
    delete field.dataset.usherFilled;
  }

  /** @param {Usher.Form} state */
  function undo(state) {
    state.undone = true;
    withdraw(state);
    state.note.remove();
  }

  /**
   * Whether a field holds nothing of the person's or the site's choosing. A radio
   * button is never free, since a framework cannot be told that it was unchosen.
   * @param {Usher.Form} state
   * @param {HTMLInputElement} field
   */
  function isFree(state, field) {
    if (state.own.has(field) || field.readOnly || field.type === "radio") return false;
    return state.filled.has(field) || !field.value || (field instanceof HTMLSelectElement && !field.selectedIndex && !field.options[0].defaultSelected);
  }

  /**
   * Makes the tag's part of the form equal to values. What they no longer back
   * is withdrawn, so that one payee's account never stays beside another's name.
   * @param {HTMLElement} form
   * @param {Usher.Form} state
   * @param {Record<string, string>} values
   */
  function fill(form, state, values) {
    withdraw(state, (field) => field.value === values[field.name] || (!!state.chosen && !(field.name in values)));
    for (const field of fieldsOf(form)) {
      const value = values[field.name];
      const before = field.value;
      const possible = !(field instanceof HTMLSelectElement) || [...field.options].some((option) => option.value === value);
      if (typeof value !== "string" || value === before || !isFree(state, field) || !possible) continue;
      write(field, value);
      state.filled.set(field, { before, value: field.value });
      field.dataset.usherFilled = "";
      if (field.matches(":focus")) field.select?.(); // so that typing replaces it
    }
  }

  /**
   * @param {HTMLElement} form
   * @param {number} delay lets the person finish a word
   */
  async function prefill(form, delay) {
    const state = forms.get(form);
    if (!state) return;
    const turn = ++state.turn;
    const stale = () => turn !== state.turn || state.undone;
    await new Promise((resolve) => setTimeout(resolve, delay));
    if (!stale() && Date.now() + 60000 > (person.expires || 0)) await identify();
    if (stale()) return;
    const { usherForm: name, usherNote = "Filled in from your earlier entries.", usherUndo = "Undo" } = form.dataset;
    const typed = fieldsOf(form).filter((field) => !isFree(state, field) || (state.chosen && state.filled.has(field)));
    /** @type {Usher.Prefill | undefined} */
    const answer = await post("prefill", { form: name, values: valuesOf(typed) });
    if (stale()) return;

    /**
     * @param {string} label
     * @param {() => void} onclick
     */
    const button = (label, onclick) => make("button", { type: "button", onclick }, label);
    const message = make("span", {}, usherNote, button(usherUndo, () => undo(state)));
    /** @param {Record<string, string>} values */
    const offer = (values) => {
      fill(form, state, values);
      message.hidden = !state.filled.size;
    };
    offer(answer?.values || {});
    const alternatives = (answer?.alternatives || []).map(({ label, values }) =>
      button(label, () => {
        state.turn++;
        withdraw(state);
        state.chosen = true;
        offer(values);
      }),
    );
    state.note.replaceChildren(message, ...alternatives);
    if (message.hidden && !alternatives.length) state.note.remove();
    else if (!state.note.isConnected) form.append(state.note);
  }

  on("input", (target) => {
    const field = /** @type {HTMLInputElement} */ (target);
    const state = field.form && forms.get(field.form);
    if (filling || !field.form || !state) return;
    const disputed = state.filled.has(field) && !state.chosen;
    state.own.add(field);
    release(state, field);
    if (disputed) withdraw(state); // now, since they may submit before the next answer
    prefill(field.form, 250);
  });

  on("submit", (form, event) => {
    if (filling) {
      // The page submits on change, and the change was not the person's.
      event.preventDefault();
      return event.stopImmediatePropagation();
    }
    const { usherForm, usherFillOnly, usherGoal } = form.dataset;
    const state = forms.get(form);
    if (usherGoal) calls.goal(usherGoal);
    if (!state) return;
    const entry = { type: "form", form: usherForm, values: valuesOf(fieldsOf(form)) };
    const { user } = person;
    // If another user turns out to be here, the values are not theirs.
    if (usherFillOnly === undefined) identified.then(() => person.user === user && send([entry]));
    state.turn++;
    for (const field of state.filled.keys()) release(state, field);
    state.note.remove();
  });

  on("reset", (form) => {
    resetForm(form);
    decorateSoon(0);
  });

  // Clicks, and the page's own calls

  for (const type of ["click", "auxclick"]) {
    on(type, (target, event) => {
      if (/** @type {MouseEvent} */ (event).button > 1) return;
      const link = target.closest("[data-usher] .usher-list a");
      const goal = target.closest("[data-usher-goal]:not(form)")?.getAttribute("data-usher-goal");
      if (link) record(aboutSuggestion("click", link));
      if (goal) calls.goal(goal);
    });
  }

  /** @type {Record<string, (argument?: any) => void>} */
  const calls = {
    consent(given) {
      store(given === true ? stored() || newVisitor() : undefined);
      if (path) identify();
    },
    signin: () => identify(),
    signout() {
      if (stored()) store(newVisitor());
      identify(async () => ({}));
    },
    goal: (goal) => record({ type: "goal", goal, page }),
    search: (query) => record({ type: "query", query, page }),
    refresh,
  };

  /** @param {Usher.Call} call */
  const run = ([name, argument]) => calls[name]?.(argument);

  // Starting

  /** @param {boolean} [replaced] the address was replaced, as a filter or a search box does at each key */
  function navigated(replaced) {
    if (replaced && location.pathname === path.split("?")[0]) path = pathOf(location);
    if (pathOf(location) === path) return;
    for (const form of forms.keys()) if (!form.isConnected) forms.delete(form);
    view();
  }

  function start() {
    if (document.readyState === "loading") return document.addEventListener("DOMContentLoaded", start, { once: true });
    if (document.prerendering) return document.addEventListener("prerenderingchange", start, { once: true });
    view();
    window.usherCalls = { push: run };
    waiting.forEach(run);
    for (const method of /** @type {const} */ (["pushState", "replaceState"])) {
      const original = history[method];
      history[method] = (...parameters) => {
        original.apply(history, parameters);
        navigated(method === "replaceState");
      };
    }
    addEventListener("popstate", () => navigated());
    // Whoever comes back to this page may be someone else.
    addEventListener("pagehide", () => [...forms.keys()].forEach(resetForm));
    addEventListener("pageshow", (event) => {
      if (!event.persisted) return;
      page = ""; // the cache does not say where they came back from
      view();
    });
    // Another tab may have signed out, or withdrawn consent.
    document.addEventListener("visibilitychange", () => document.hidden || identify());
    new MutationObserver((changes) => {
      if (changes.some((change) => change.attributeName || [...change.addedNodes].some((node) => node instanceof Element))) decorateSoon(100);
    }).observe(document.documentElement, { subtree: true, childList: true, attributeFilter: ["href"] });
  }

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
  start();
})();
