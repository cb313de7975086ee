// Reading and writing a form's fields. The tag knows a secret only by its markup.
// What a name or a value gives away is for the server to say.
import { all } from "../dom.js";
import { tag } from "./tag.js";

const MAX_FIELDS = 100;
const MAX_VALUE = 1000; // characters, which fit in 4 KiB

/** @param {Usher.Field} field */
const markedSecret = (field) => tag.passwords.has(field.name) || /passw|(^|\s)cc-|one-time-code/i.test(field.type + field.id + " " + field.getAttribute("autocomplete"));

/**
 * Nobody's boxes are ticked for them, so those are left out, and so are lists of values.
 * @param {HTMLElement} form
 */
const controlsOf = (form) =>
  /** @type {Usher.Field[]} */ (all(":is(input, select, textarea)[name]:not([multiple], [name$='[]'])", form)).filter(
    (field) => field.name && !/hidden|file|checkbox|submit|button|reset|image/.test(field.type),
  );

/**
 * The fields that may be remembered.
 * @param {HTMLElement} form
 */
export const fieldsOf = (form) =>
  controlsOf(form)
    .filter((field) => !markedSecret(field) && !field.closest("[data-usher=off]"))
    .slice(0, MAX_FIELDS - 1);

/** @param {Usher.Field[]} fields */
export function valuesOf(fields) {
  /** @type {Usher.Values} */
  const values = Object.create(null);
  for (const field of fields) values[field.name] ||= field.type !== "radio" || field.checked ? field.value : "";
  return values;
}

/**
 * What may be sent of some values. A secret is sent as its name alone, from
 * which the server can tell that a month or a code beside it belongs to a card.
 * @param {HTMLElement} form
 * @param {Usher.Values} values
 * @param {string[]} secret the names that the server has said hold secrets
 */
export function forSending(form, values, secret) {
  const secrets = controlsOf(form).filter((field) => markedSecret(field) || secret.includes(field.name));
  /** @param {string} value */
  const isSafe = (value) => value.length < MAX_VALUE && !(value.length > 2 && secrets.some((field) => field.value === value));
  const sent = Object.fromEntries(Object.entries(values).filter(([name, value]) => isSafe(value) && !tag.passwords.has(name)));
  for (const name of secret) sent[name] = "";
  if (all("[autocomplete*=cc-]", form)[0]) sent["cc-number"] = "";
  return sent;
}

/** @param {string} [value] */
const plain = (value = "") => value.toLowerCase().replace(/[\s-]/g, "");

/**
 * Whether two values differ only in case or grouping, as after an input mask.
 * @param {string} [a]
 * @param {string} [b]
 */
export const same = (a, b) => plain(a) === plain(b);

/**
 * A list that the page has left at its first option holds nobody's choice.
 * @param {Usher.Field} field
 */
export const isUnchosen = (field) => !!field.options && !field.selectedIndex && !field.options[0].defaultSelected;

/**
 * What a field would hold if it were given a value, or nothing if it cannot be. A
 * radio button never is, since a framework cannot be told that it was unchosen.
 * @param {Usher.Field} field
 * @param {string} [value]
 */
export function fitted(field, value) {
  if (typeof value !== "string" || field.matches(":disabled, [readonly], [type=radio]")) return undefined;
  return field.options ? [...field.options].find((option) => !option.disabled && same(option.value, value))?.value : value;
}

/** @param {HTMLElement} form */
export const firstMarked = (form) => all("[data-usher-filled]", form)[0];

/** True while the tag, not the person, is changing a field. */
export let writing = false;

/**
 * React and its like put a setter on the element to tell their own writes
 * from typing. The prototype's setter goes past it, as typing does.
 * @param {Usher.Field} field
 * @param {string} value
 */
export function write(field, value) {
  if (field.value === value) return;
  writing = true;
  Reflect.set(Object.getPrototypeOf(field), "value", value, field);
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
  writing = false;
}
