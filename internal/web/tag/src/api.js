// Talking to Usher.
import { randomID } from "./dom.js";
import { checkRecord, identified, person } from "./identity.js";
import { apiURL, key, TIMEOUT } from "./settings.js";

/**
 * Resolves to nothing on any failure: the page goes on as if there were no tag.
 * @param {string} path
 * @param {RequestInit} options
 */
const request = (path, options) =>
  fetch(apiURL + path, { credentials: "omit", signal: AbortSignal.timeout(TIMEOUT), ...options })
    .then((response) => (response.ok ? response.json() : undefined))
    .catch(() => undefined);

/**
 * With its credentials in a text/plain body, a POST needs no preflight.
 * @param {string} path
 * @param {object} body
 * @param {boolean} [keepalive]
 */
export const post = (path, body, keepalive) => request(path, { method: "POST", keepalive, body: JSON.stringify({ key, token: person.token, ...body }) });

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
export const asUser = (path, options) => request(path, { ...options, headers: { Authorization: "Bearer " + person.token, "Content-Type": "application/json" } });

export const userPath = () => "users/" + encodeURIComponent(person.user || "");

/** @param {Usher.Event[]} events */
export function send(...events) {
  checkRecord();
  if (events.length) return post("events", { events: events.map((event) => ({ id: randomID(), visitor: person.visitor, ...event })) }, true);
}

/**
 * Sends events once it is known whose they are.
 * @param {Usher.Event[]} events
 */
export const record = (...events) => identified.then(() => send(...events));
