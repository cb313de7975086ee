// The questionnaire: a box for each category, saved as it is ticked.
import { asUser, userPath } from "./api.js";
import { all, make } from "./dom.js";
import { identify, person } from "./identity.js";
import { show } from "./list.js";
import { once, refresh } from "./view.js";

/** @param {HTMLElement} slot */
export async function askInterests(slot) {
  if (!person.token) return show(slot, []);
  /** @type {[{categories?: {name: string}[]}?, Usher.User?]} */
  const [known, user] = (await once("interests", () => Promise.all([asUser("categories"), asUser(userPath())]))) || [];
  if (!known || !user || all(".usher-list", slot)[0]) return;
  const status = make("li", { className: "usher-reason", ariaLive: "polite" });
  let saving = Promise.resolve();

  /**
   * Only the one answer is sent, since another tab may have changed the others.
   * @param {HTMLInputElement} box
   */
  async function save(box) {
    await identify();
    if (!box.isConnected) return; // the user has changed
    const saved = await asUser(userPath() + "/interests", { method: "PATCH", body: JSON.stringify({ interests: { [box.value]: box.checked ? 1 : null } }) });
    status.textContent = saved ? slot.dataset.saved || "Saved." : slot.dataset.failed || "Not saved.";
    refresh();
  }

  const boxes = (known.categories || []).map(({ name }) => {
    const box = make("input", { type: "checkbox", value: name, checked: Number(user.interests?.[name]) > 0 });
    box.onchange = () => (saving = saving.then(() => save(box)));
    return make("li", {}, make("label", {}, box, name));
  });
  show(slot, boxes.length ? [...boxes, status] : []);
}
