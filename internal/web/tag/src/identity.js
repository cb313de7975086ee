// Who is here. The site's token address says who is signed in. One record on the
// device holds the consent and the visitor id, and its changes tell the other windows.
import { randomID } from "./dom.js";
import { key, script, TIMEOUT, tokenURL } from "./settings.js";

const STORAGE = "usher:" + key;

// Why the tag asks who is here. Each reason allows what the ones before it do.
/** Another window changed the record. Writing to it now could set that window off in turn. */
const ECHO = 0;
const ROUTINE = 1;
/** An application showed a new view, which may follow a sign-in of its own. */
export const NEW_VIEW = 2;
/** The page says that its user has changed. */
export const SIGN_IN = 3;

/** @type {Usher.Person} Empty without consent, and while it is not known who is here. */
export let person = {};
/** Settles when the latest question is answered. */
export let identified = Promise.resolve();

/** The user whom the page was made for. It serves no other. */
let owner = script.dataset.user || undefined;
/** Whether another user than that was signed in, when last asked. */
let outdated = false;
/** Whether the window has been away since then. */
let doubt = false;
/** @type {string | undefined} The record as it was then. */
let known;
/** @type {number | undefined} The reason for a question that waits its turn. */
let waiting;
/** @type {(someoneLeft: boolean) => void} */
let onChange;

/** @returns {string | undefined} */
function stored() {
  try {
    if (navigator.globalPrivacyControl) store();
    return localStorage[STORAGE];
  } catch {
    return undefined;
  }
}

/** @param {string} [record] */
function store(record) {
  try {
    if (record && !navigator.globalPrivacyControl) localStorage[STORAGE] = record;
    else delete localStorage[STORAGE];
  } catch {
    // Where storage is blocked, the visitor stays anonymous.
  }
}

const newVisitor = () => ({ visitor: "tag-" + randomID() });

/**
 * Tells users apart on the device without naming them there (FNV-1a).
 * @param {string} [user]
 */
const fingerprint = (user) => user && "u" + [...user].reduce((hash, c) => Math.imul(hash ^ c.charCodeAt(0), 16777619), 2166136261);

/**
 * Asks the site who is signed in. It throws if the site cannot say.
 * @returns {Promise<Usher.Person>}
 */
async function signedIn() {
  if (!tokenURL) return {};
  // Without keepalive, Firefox drops the request as soon as a form is submitted.
  const response = await fetch(tokenURL, { cache: "no-store", redirect: "manual", keepalive: true, signal: AbortSignal.timeout(TIMEOUT) });
  if (response.status >= 500) throw response;
  const token = response.ok ? (await response.text()).trim() : "";
  if (!token) return {};
  const payload = atob(token.split(".")[1].replace(/-/g, "+").replace(/_/g, "/"));
  return { token, user: JSON.parse(new TextDecoder().decode(Uint8Array.from(payload, (c) => c.charCodeAt(0)))).sub };
}

/** @param {Usher.Person} next */
function become(next) {
  const { visitor, user } = person;
  person = next;
  if (visitor !== next.visitor || user !== next.user) onChange(!!visitor && visitor !== next.visitor);
}

/** Drops the person at once if the record has changed, in whichever window. */
export const checkRecord = () => stored() === known || become({});

/**
 * An id that a user has had is never used for anyone else.
 * @param {number} reason
 * @returns {Promise<Usher.Person>}
 */
async function findPerson(reason) {
  let before, account;
  do {
    before = stored();
    account = before && (await signedIn());
  } while (before !== stored()); // the answer may be older than that change
  if (!before || !account) return {};

  /** @type {Usher.Stored} */
  let record = JSON.parse(before);
  const user = fingerprint(account.user);
  if (record.user !== user) {
    if (reason === ECHO) return {};
    store(JSON.stringify((record = { ...(record.user ? newVisitor() : record), user })));
  }
  if (reason >= (outdated ? SIGN_IN : NEW_VIEW)) owner = undefined;
  owner ??= account.user;
  outdated = !!user && account.user !== owner;
  return outdated ? {} : { ...account, visitor: record.visitor };
}

/** Settles who is here, by a question that starts after this call. */
export function identify(reason = ROUTINE) {
  checkRecord();
  if (waiting === undefined) {
    identified = identified.then(async () => {
      const strongest = waiting || ECHO;
      waiting = undefined;
      const found = await findPerson(strongest).catch(() => ({}));
      known = stored();
      doubt &&= waiting !== undefined;
      become(found);
    });
  }
  waiting = Math.max(reason, waiting || ECHO);
  return identified;
}

/**
 * Acts for a user once the site confirms that they are still signed in. If the page
 * is left before that, it acts unless there has been a chance for someone else to sign in.
 * @param {Usher.Person} who
 * @param {() => void} act
 */
export function whenConfirmed(who, act) {
  const sure = !doubt;
  const finish = () => checkRecord() && person.user === who.user && act();
  const onLeaving = () => sure && finish();
  addEventListener("pagehide", onLeaving, { once: true });
  identify().then(() => {
    removeEventListener("pagehide", onLeaving);
    finish();
  });
}

/** @param {unknown} given */
export const setConsent = (given) => store(given === true ? stored() || JSON.stringify(newVisitor()) : undefined);

export function signOut() {
  if (stored()) store(JSON.stringify(newVisitor()));
  owner = ""; // nobody, even if the session has yet to end
}

/** @param {typeof onChange} handle is called whenever the person changes */
export function watchPerson(handle) {
  onChange = handle;
  addEventListener("storage", () => stored() === known || identify(ECHO));
  // The user may have changed on a page that has no tag.
  const onReturn = () => {
    doubt = true;
    identify();
  };
  addEventListener("focus", onReturn);
  document.addEventListener("visibilitychange", () => document.hidden || onReturn());
}
