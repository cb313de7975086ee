// The code for forms is a file of its own, forms/main.js, which only a page with a marked form loads.
import { post, send } from "./api.js";
import { all } from "./dom.js";
import { identify, person, whenConfirmed } from "./identity.js";
import { apiURL, formsURL, TIMEOUT, tokenURL } from "./settings.js";
import { recordGoal } from "./view.js";

/** @type {Usher.Forms | undefined} */
export let forms;
/** @type {Promise<unknown> | undefined} */
let loading;

/** @type {Set<string | null>} */
const passwords = new Set();

/** A Show button makes a password text, so this cannot wait for the other file. */
export function watchPasswords() {
  const note = () => all("input[type=password][name]").forEach((field) => passwords.add(field.getAttribute("name")));
  note();
  new MutationObserver(note).observe(document, { subtree: true, childList: true, attributeFilter: ["type"] });
}

/** It fetches the file before it imports it, because the page's load event would wait for an import. */
async function load() {
  await (await fetch(formsURL)).blob();
  /** @type {typeof import("./forms/main.js")} */
  const { start } = await import(formsURL);
  forms = start({ person: () => person, identify, whenConfirmed, post, send, recordGoal, passwords, apiURL, tokenURL });
}

/** Takes up the forms that have come since the last call. */
export function findForms() {
  if (forms) forms.find();
  else if (all("form[data-usher-form], form[data-usher-goal]")[0]) loading ||= load().catch(() => setTimeout(() => (loading = undefined), TIMEOUT));
}

/** @param {unknown} form is read at once if it can be, since the page may be about to clear it */
export const submitted = (form) => (forms ? forms.submitted(form) : loading?.then(() => forms?.submitted(form)));
