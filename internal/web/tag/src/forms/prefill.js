// Asking Usher what to fill in, and what the user does with its offers.
import { fieldsOf, firstMarked, fitted, forSending, isUnchosen, valuesOf } from "./fields.js";
import { adopt, fill, isFree, takeBack } from "./fill.js";
import { button, showNote, suggest } from "./note.js";
import { tag } from "./tag.js";

/**
 * @param {Usher.Form} state
 * @param {Usher.Values} defaults
 * @returns {Promise<Usher.Prefill | undefined>}
 */
function ask({ form, typed, secret }, defaults) {
  const values = forSending(form, Object.fromEntries(typed), secret);
  const fields = Object.keys({ ...valuesOf(fieldsOf(form)), ...values });
  return tag.post("prefill", { form: form.dataset.usherForm, values, defaults: forSending(form, defaults, secret), fields });
}

/**
 * Fills the form's free fields. What is filled already stays.
 * @param {Usher.Form} state
 * @param {number} [delay] lets the user finish a word. Without one, the person has only just been identified.
 */
export async function prefill(state, delay) {
  const turn = ++state.turn;
  const late = () => turn !== state.turn || !tag.person().token;
  if (delay) {
    await new Promise((resolve) => setTimeout(resolve, delay));
    if (turn === state.turn) await tag.identify();
  }
  if (late()) return;

  const fields = fieldsOf(state.form);
  const untouched = fields.filter((field) => !state.typed.has(field.name) && !state.filled.has(field));
  const defaults = { ...state.overtyped, ...valuesOf(untouched.filter((field) => !isUnchosen(field))) };
  const first = await ask(state, defaults);
  if (late() || !first) return;
  state.depends = new Map(Object.entries(first.depends || {}));
  state.secret = first.secret || [];
  state.overtyped = {};
  if (adopt(state, first.recognized || [], defaults)) return prefill(state);

  // A list that gets no value goes on showing its first option, and the rest must fit that.
  const lists = valuesOf(untouched.filter((field) => field.value && isFree(state, field) && !fitted(field, first.values[field.name])));
  const answer = Object.keys(lists).length ? await ask(state, { ...defaults, ...lists }) : first;
  if (late() || !answer) return;

  const given = { ...defaults, ...lists, ...Object.fromEntries(state.typed) };
  if (!state.undone) {
    if (state.chosen) fill(state, state.chosen);
    // A guess that only an amount led to goes when the amount changes again.
    fill(state, { values: answer.values, given, cause: state.settled ? [...state.typed.keys()] : [] });
  }
  // A single set is no choice, unless it has more than is filled in.
  const sets = first.alternatives.filter(({ values }, _, all) => all[1] || fields.some((field) => !field.value && values[field.name]));
  showNote(state, state.settled ? undefined : sets.map(({ label, values }) => button(label, () => choose(state, { values, given }))));
  suggest(state, first.suggestions);
  state.settled = true;
}

/**
 * @param {Usher.Form} state
 * @param {Usher.Offer} offer
 */
async function choose(state, offer) {
  const { user } = tag.person();
  await tag.identify();
  if (tag.person().user !== user) return;
  takeBack(state, () => true);
  for (const [name, value] of state.typed) if (!value) state.typed.delete(name);
  fill(state, (state.chosen = offer));
  showNote(state);
}

/** @param {Usher.Form} state */
export function undo(state) {
  const first = firstMarked(state.form);
  takeBack(state, (fill) => !fill.adopted);
  state.undone = true;
  state.chosen = undefined;
  first?.focus(); // the button is about to go
  showNote(state);
}
