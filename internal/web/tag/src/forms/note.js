// What the user sees beside the values: the note with its buttons, and each field's earlier values.
import { make, randomID } from "../dom.js";
import { fieldsOf, firstMarked } from "./fields.js";

/**
 * @param {string} label
 * @param {() => void} onclick
 */
export const button = (label, onclick) => make("button", { type: "button", onclick }, label);

/**
 * @param {HTMLElement} form
 * @param {() => void} undo
 */
export function makeNote(form, undo) {
  const { usherNote = "Filled in from your earlier entries.", usherUndo = "Undo" } = form.dataset;
  return make("p", { className: "usher-note", ariaLive: "polite" }, make("span", {}, usherNote, button(usherUndo, undo)));
}

/**
 * Shows the note while it has something to say or to offer.
 * @param {Usher.Form} state
 * @param {HTMLElement[]} [buttons] replace those for the user's usual sets
 */
export function showNote({ form, note, undone }, buttons) {
  const [message, ...old] = /** @type {HTMLElement[]} */ ([...note.children]);
  if (buttons) {
    // The keyboard keeps its place.
    const focused = old.find((button) => button.matches(":focus"));
    for (const button of old) button.remove();
    note.append(...buttons);
    if (focused) buttons.find((button) => button.textContent === focused.textContent)?.focus();
  }
  message.toggleAttribute("hidden", !firstMarked(form));
  if (undone || (message.hidden && !(buttons || old).length)) note.remove();
  else if (!note.isConnected) form.append(note);
}

/**
 * Has the browser offer earlier values as the user types, in fields that have no offers of the page's own.
 * @param {Usher.Form} state
 * @param {Record<string, string[]>} [suggestions] by field
 */
export function suggest({ form }, suggestions = {}) {
  const byName = new Map(Object.entries(suggestions));
  for (const field of fieldsOf(form)) {
    const values = byName.get(field.name);
    if (values && field.matches("input:not([list], [role], [aria-autocomplete], [type=radio])")) {
      const id = "usher-" + randomID();
      form.append(make("datalist", { id }));
      field.setAttribute("list", id);
    }
    if (field.list?.id.startsWith("usher-")) field.list.replaceChildren(...(values || []).map((value) => make("option", { value })));
  }
}
