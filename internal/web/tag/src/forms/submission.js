// Recording what a form really sent: its entry, and its goal.
import { all, on } from "../dom.js";
import { fieldsOf, forSending, same, valuesOf, writing } from "./fields.js";
import { tag } from "./tag.js";
import { forms, look } from "./watch.js";

/** For how many milliseconds a page that stopped a submission may start to send it itself. */
const TIME_TO_SEND = 2000;
/** And how long its server may then take. */
const TIME_TO_REPLY = 30000;

/** @type {WeakMap<HTMLElement, string>} What each form last sent, until it is edited. Enter is often pressed twice. */
const lastSent = new WeakMap();

/** Ends the latest submission's time to send. */
let userActed = () => {};

/**
 * Reads a form as it is now, and returns a function that records it.
 * @param {HTMLElement} form
 */
function capture(form) {
  const { usherForm, usherFillOnly, usherGoal } = form.dataset;
  const state = forms.get(form);
  if (!state && !usherGoal) return undefined;
  if (state) look(state);
  const who = tag.person();
  const values = forSending(form, valuesOf(fieldsOf(form).filter((field) => field.value && !field.matches(":disabled"))), state?.secret || []);
  const text = JSON.stringify(values);
  return () => {
    if (lastSent.get(form) === text) return;
    lastSent.set(form, text);
    if (usherGoal) tag.recordGoal(usherGoal);
    if (state && who.user && usherFillOnly === undefined) tag.whenConfirmed(who, () => tag.send({ type: "form", form: usherForm, values }));
  };
}

/** @param {unknown} form is one that the page says it has sent */
export const submitted = (form) => form instanceof Element && capture(/** @type {HTMLElement} */ (form))?.();

/**
 * A page stops a submission both to reject it and to send it by script. It has sent it if, before
 * the user does anything more, it starts a request that succeeds, or clears or removes most of the fields.
 * @param {HTMLElement} form
 * @param {number} since
 * @param {() => void} record
 */
function recordIfSent(form, since, record) {
  const texts = fieldsOf(form).filter((field) => field.value && !field.matches("select, [type=radio]"));
  const before = valuesOf(texts);
  let until = since + TIME_TO_SEND;
  userActed = () => (until = Math.min(until, performance.now()));
  /** @param {boolean} [sent] */
  function finish(sent) {
    requests.disconnect();
    clearInterval(timer);
    if (sent && !all("[aria-invalid=true]", form)[0]) record();
  }
  /** @param {PerformanceResourceTiming} request Safari does not tell its status. */
  const succeeded = ({ name, initiatorType, startTime, responseStatus = 200 }) =>
    !name.startsWith(tag.apiURL) && name !== tag.tokenURL && /fetch|xml/.test(initiatorType) && startTime >= since && startTime <= until && responseStatus > 0 && responseStatus < 400;
  const requests = new PerformanceObserver((list) => /** @type {PerformanceResourceTiming[]} */ (list.getEntries()).some(succeeded) && finish(true));
  const timer = setInterval(() => {
    const now = performance.now();
    const cleared = texts.filter((field) => !field.isConnected || !same(field.value, before[field.name]));
    if (now < until && 2 * cleared.length > texts.length) finish(true);
    else if (now > since + TIME_TO_REPLY) finish();
  }, 50);
  requests.observe({ type: "resource" });
}

export function watchSubmissions() {
  for (const type of ["keydown", "pointerdown"]) on(type, () => userActed());
  on("input", (field) => lastSent.delete(/** @type {Usher.Field} */ (field).form || field));
  on("submit", (form, event) => {
    if (writing) {
      // The page submits on change, and the change was not the person's.
      event.preventDefault();
      return event.stopImmediatePropagation();
    }
    const record = capture(form);
    if (!record) return;
    recordIfSent(form, event.timeStamp, record);
    setTimeout(() => event.defaultPrevented || record());
  });

  // This one fires no event.
  const { submit } = HTMLFormElement.prototype;
  HTMLFormElement.prototype.submit = function () {
    if (writing) return;
    submitted(this);
    submit.call(this);
  };
}
