// Following the page's marked forms as the user and the page's scripts change them.
import { all, on } from "../dom.js";
import { fieldsOf, same, valuesOf, writing } from "./fields.js";
import { release, takeBack, takeBackStrays } from "./fill.js";
import { makeNote, showNote, suggest } from "./note.js";
import { prefill, undo } from "./prefill.js";
import { tag } from "./tag.js";

/** A script that sets a value fires no event, so each form is looked at this often, in milliseconds. */
const LOOK_EVERY = 300;
/** How long the user or the page gets to finish a change before Usher is asked. */
const PAUSE = 250;
/** How often the page's own changes lead to a request, between one key of the user's and the next. */
const MAX_UNPROMPTED = 20;

/** @type {Map<HTMLElement | null, Usher.Form>} */
export const forms = new Map();

/** @param {HTMLElement} form */
function watch(form) {
  /** @type {Usher.Form} */
  const state = {
    form,
    filled: new Map(),
    typed: new Map(),
    overtyped: {},
    seen: valuesOf(fieldsOf(form)),
    depends: new Map(),
    secret: [],
    note: makeNote(form, () => undo(state)),
    turn: 0,
    unprompted: 0,
  };
  // The user may have typed over a value before the tag came.
  for (const { name, value, defaultValue } of fieldsOf(form)) {
    if (!defaultValue || value === defaultValue) continue;
    state.typed.set(name, value);
    state.overtyped[name] = defaultValue;
  }
  forms.set(form, state);
  const timer = setInterval(() => {
    if (form.isConnected) return look(state);
    clearInterval(timer);
    empty(state);
    forms.delete(form);
  }, LOOK_EVERY);
  look(state);
}

/**
 * Notes that a field has changed, whoever changed it.
 * @param {Usher.Form} state
 * @param {string} name
 * @param {boolean} afresh whether this ends an Undo, if the field identifies others
 */
function changed(state, name, afresh) {
  for (const field of state.filled.keys()) if (field.name === name) release(state, field);
  for (const [other, keys] of state.depends) {
    if (!keys.includes(name)) continue;
    state.settled = false;
    state.undone &&= !afresh;
    if (afresh) state.chosen = undefined;
    if (state.typed.get(other) === "") state.typed.delete(other);
  }
}

/** @param {Usher.Form} state */
function tidy(state) {
  takeBackStrays(state);
  showNote(state);
}

/**
 * Catches up with what the page's scripts have done: set or cleared values, added fields or options.
 * @param {Usher.Form} state
 */
export function look(state) {
  const fields = fieldsOf(state.form);
  const shown = valuesOf(fields);
  const shape = fields.map((field) => [field.name, field.options?.length, field.matches(":disabled")]).join();
  let news = shape !== state.shape;
  for (const field of state.filled.keys()) if (!field.isConnected) news = state.filled.delete(field);
  for (const name in shown) {
    if (same(shown[name], state.seen[name])) continue;
    news = true;
    if (shown[name] && state.typed.has(name)) state.typed.set(name, shown[name]);
    else state.typed.delete(name);
    changed(state, name, !shown[name]);
  }
  state.shape = shape;
  Object.assign(state.seen, shown);
  tidy(state);
  if (news && tag.person().token && state.unprompted++ < MAX_UNPROMPTED) prefill(state, PAUSE);
}

/** @param {Usher.Field} field */
function edited(field) {
  const state = forms.get(field.form);
  const { name, value } = field;
  if (writing || !state || !fieldsOf(state.form).includes(field)) return;
  if (!state.typed.has(name) && !state.filled.has(field)) state.overtyped[name] = state.seen[name];
  changed(state, name, true);
  state.typed.set(name, (state.seen[name] = value));
  state.unprompted = 0;
  prefill(state, PAUSE);

  // Strays go at once, since the user may submit before the next answer. But the page must have its
  // event first, or React would draw the form again with the old value. The page may stop the event.
  const last = field.options ? "change" : "input";
  const after = () => {
    removeEventListener(last, after);
    tidy(state);
  };
  addEventListener(last, after);
  setTimeout(after);
}

/**
 * Takes all that is Usher's off a form. The page's own values stay.
 * @param {Usher.Form} state
 */
function empty(state) {
  state.turn++;
  takeBack(state, (fill) => !fill.adopted);
  state.chosen = undefined;
  state.settled = state.undone = false;
  showNote(state, []);
  suggest(state);
}

export const emptyForms = () => forms.forEach(empty);

/** @param {number} [delay] as for prefill */
export const askAgain = (delay) => forms.forEach((state) => prefill(state, delay));

export const findForms = () => all("form[data-usher-form]").forEach((form) => forms.has(form) || watch(form));

export function watchEdits() {
  on("input", (target) => edited(/** @type {Usher.Field} */ (target)));
  on("reset", (form, event) =>
    setTimeout(() => {
      const state = forms.get(form);
      if (!state || event.defaultPrevented) return;
      state.typed.clear();
      state.undone = false;
      state.shape = ""; // so that it counts as news
      look(state);
    }),
  );
}
