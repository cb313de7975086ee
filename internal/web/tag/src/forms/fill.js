// Filling values in and taking them back, by one rule: a filled value stays only
// while each field that identifies it shows what it showed in the value's own set.
import { fieldsOf, fitted, isUnchosen, same, valuesOf, write } from "./fields.js";

/**
 * All that the form shows, with what was typed in fields that have since gone.
 * @param {Usher.Form} state
 */
const shownIn = (state) => ({ ...Object.fromEntries(state.typed), ...valuesOf(fieldsOf(state.form)) });

/**
 * A field that is empty contradicts nothing, unless the user has emptied it.
 * @param {Usher.Form} state
 * @param {Usher.Origin} origin
 * @param {Usher.Values} shown
 */
const belongs = (state, { keys, set }, shown) => keys.every((key) => same(shown[key], set[key]) || (!shown[key] && !state.typed.has(key)));

/**
 * Whether a field holds nothing of the user's, the page's or the tag's.
 * @param {Usher.Form} state
 * @param {Usher.Field} field
 */
export const isFree = (state, field) => !state.typed.has(field.name) && !state.filled.has(field) && (!field.value || isUnchosen(field));

/**
 * @param {Usher.Form} state
 * @param {Usher.Field} field
 * @param {string} value
 */
function put(state, field, value) {
  write(field, value);
  state.seen[field.name] = field.value;
}

/**
 * Leaves a field's value to whoever changed it.
 * @param {Usher.Form} state
 * @param {Usher.Field} field
 */
export function release(state, field) {
  state.filled.delete(field);
  delete field.dataset.usherFilled;
}

/**
 * @param {Usher.Form} state
 * @param {(fill: Usher.Fill) => unknown} unwanted
 */
export function takeBack(state, unwanted) {
  for (const [field, fill] of state.filled) {
    if (!unwanted(fill)) continue;
    release(state, field);
    if (same(field.value, fill.value)) put(state, field, field.options?.[0]?.value || "");
  }
}

/**
 * Takes back what no longer belongs with the rest of the form.
 * @param {Usher.Form} state
 */
export function takeBackStrays(state) {
  const shown = shownIn(state);
  takeBack(state, (fill) => !belongs(state, fill, shown));
}

/**
 * Fills the free fields with those values of an offer that belong with the rest of the form.
 * @param {Usher.Form} state
 * @param {Usher.Offer} offer
 */
export function fill(state, { values, given, cause = [] }) {
  const set = { ...given, ...values };
  const free = fieldsOf(state.form).filter((field) => isFree(state, field) && fitted(field, values[field.name]));
  const shown = shownIn(state);
  for (const { name } of free) shown[name] = values[name];
  for (const field of free) {
    const origin = { keys: [...(state.depends.get(field.name) || []), ...cause], set };
    if (!belongs(state, origin, shown)) continue;
    const before = field.value;
    put(state, field, fitted(field, values[field.name]) || "");
    set[field.name] = shown[field.name] = field.value; // as the page has formatted it
    state.filled.set(field, { ...origin, value: field.value });
    if (field.value !== before) field.dataset.usherFilled = "";
    if (field.matches(":focus")) field.select?.(); // so that typing replaces it
  }
  takeBackStrays(state);
}

/**
 * Looks after values that the page came with as if the tag had filled them, since it
 * probably did before the page was refused and sent back. They get no mark.
 * @param {Usher.Form} state
 * @param {string[]} names
 * @param {Usher.Values} set
 */
export function adopt(state, names, set) {
  const fields = fieldsOf(state.form).filter((field) => names.includes(field.name) && !state.typed.has(field.name) && fitted(field, field.value));
  for (const field of fields) state.filled.set(field, { keys: state.depends.get(field.name) || [], set, value: set[field.name], adopted: true });
  takeBackStrays(state);
  return fields.length > 0;
}
