import { Outbox } from "./outbox.js";
import { decode, send, UsherError } from "./transport.js";
import type * as T from "./types.js";

export interface Options {
  /** Milliseconds to wait for an answer: 500, or in a browser 3,000. */
  timeout?: number;
  /** Milliseconds to wait in the other calls: 10,000. */
  writeTimeout?: number;
  /** Is told of failed answers and of queued events that could not be sent. By default it warns in the console. */
  onError?: (error: UsherError) => void;
}

type UserID = string | number;

/**
 * A client of one site. Make one, and share it.
 *
 * A call for an answer does not fail: it tells `onError`, and gives an empty answer. The other calls throw an `UsherError`.
 */
export class Usher {
  readonly #address: string;
  readonly #key: string;
  readonly #secret: boolean;
  readonly #options: Required<Options>;
  readonly #outbox: Outbox;

  /** The key is the site's secret key, a public key or a user's token. */
  constructor(address: string, key: string, options: Options = {}) {
    const inBrowser = typeof document !== "undefined";
    if (!/^(https?:\/\/[^/?#]|\/)[^?#]*$/.test(address)) throw new TypeError("the address must be a URL such as http://127.0.0.1:8700");
    if (!key?.trim()) throw new TypeError("the key is empty");
    this.#address = address.replace(/\/$/, "");
    this.#key = key.trim();
    this.#secret = this.#key.startsWith("usher_secret_");
    if (inBrowser && this.#secret) throw new TypeError("the secret key has reached a browser; revoke it, and use a public key or a token here");
    const { timeout = inBrowser ? 3000 : 500, writeTimeout = 10_000, onError = (error) => console.warn(String(error)) } = options;
    this.#options = { timeout, writeTimeout, onError };
    // Without the secret key, a body may have only 64 KiB.
    this.#outbox = new Outbox(this.#secret ? 500 : 50, (events) => this.#record(events), onError);
    if (inBrowser) document.addEventListener("visibilitychange", () => document.hidden && this.flush());
  }

  /** Queues an event, and returns at once. It is sent in the background, with others. */
  track(event: T.Event): void {
    this.#outbox.add(withID(this.#secret ? { ...event, time: event.time ?? new Date() } : event));
  }

  /** Sends the queued events now. False means that some still wait. */
  flush(): Promise<boolean> {
    return this.#outbox.flush();
  }

  /** Stores up to 5,000 events, all or none. They are on disk when it resolves. */
  record(events: T.Event[]): Promise<T.Receipt> {
    return this.#record(events.map(withID));
  }

  /** Predicts next pages, rates links, and fills lists and slots, for someone on a page. */
  personalize(request: T.PersonalizeRequest): Promise<T.Answer> {
    const lists = request.lists?.map(() => ({ items: [] }));
    return this.#ask("POST", "/v1/personalize", request, { page: request.page, next: [], links: [], recommendations: [], lists, continues: 0, model: 0 });
  }

  /** Makes one list, or orders given pages. */
  recommend(request: T.RecommendRequest): Promise<T.Items> {
    return this.#ask("POST", "/v1/recommend", request, { items: [] });
  }

  search(words: string, options: { limit?: number; prefix?: string; filter?: string } = {}): Promise<T.Search> {
    return this.#ask("GET", "/v1/search" + query({ q: words, ...options }), undefined, { query: words, results: [] });
  }

  home(user: UserID, options: { limit?: number } = {}): Promise<T.Home> {
    const ask = () => this.#call<T.Home>("GET", userPath(user) + "/home" + query(options), undefined, this.#options.timeout);
    return this.#orElse(ask, { articles: [], categories: [], directories: [], searches: [] });
  }

  prefill(draft: T.Draft): Promise<T.Prefill> {
    return this.#ask("POST", "/v1/prefill", draft, { values: {}, confidence: {}, alternatives: [] });
  }

  categories(): Promise<T.Categories> {
    return this.#ask("GET", "/v1/categories", undefined, { categories: [] });
  }

  /** Has the server write out a list, or the answer for a page. */
  render(channel: T.Channel, request: T.PersonalizeRequest | T.RecommendRequest): Promise<string> {
    const path = "list" in request ? "/v1/recommend" : "/v1/personalize";
    return this.#orElse(() => this.#send("POST", path, { ...request, channel }, this.#options.timeout), "");
  }

  /** Adds or replaces pages of the catalogue. */
  putPages(pages: T.Page[]): Promise<T.Changed> {
    return this.#call("PUT", "/v1/pages", { pages });
  }

  /** Changes only the fields and attributes that are named. */
  patchPages(pages: T.Page[]): Promise<T.Changed> {
    return this.#call("PATCH", "/v1/pages", { pages });
  }

  async getUser(user: UserID): Promise<T.Member> {
    return this.#call("GET", userPath(user));
  }

  async putUser(user: UserID, registration: T.Registration): Promise<T.Member> {
    return this.#call("PUT", userPath(user), registration);
  }

  async putInterests(user: UserID, interests: Record<string, number>): Promise<T.Member> {
    return this.#call("PUT", userPath(user) + "/interests", { interests });
  }

  async patchInterests(user: UserID, interests: Record<string, number | null>): Promise<T.Member> {
    return this.#call("PATCH", userPath(user) + "/interests", { interests });
  }

  /** Sets the mailing lists that a user has just chosen. Only this undoes an unsubscribe. */
  async putLists(user: UserID, lists: string[]): Promise<T.Member> {
    return this.#call("PUT", userPath(user) + "/lists", { lists });
  }

  async exportUser(user: UserID): Promise<T.PersonalData> {
    return this.#call("GET", userPath(user) + "/data");
  }

  /** Erases a user and their linked visitors. Queued events go first, or they would outlive the erasure. */
  async eraseUser(user: UserID): Promise<void> {
    if (!(await this.flush())) throw new UsherError("the user was not erased, because queued events could not be sent first");
    await this.#send("DELETE", userPath(user));
  }

  /** Forgets remembered form values: all, or those that match. */
  async forget(user: UserID, match: { form?: string; field?: string; value?: string } = {}): Promise<void> {
    await this.#send("DELETE", userPath(user) + "/forms" + query(match));
  }

  #record(events: string[]): Promise<T.Receipt> {
    const body = `{"events":[${events.join()}]}`;
    return send({ method: "POST", url: this.#address + "/v1/events", key: this.#key, body, timeout: this.#options.writeTimeout, keepalive: true }).then(decode<T.Receipt>);
  }

  #send(method: string, path: string, body?: object, timeout = this.#options.writeTimeout): Promise<string> {
    return send({ method, url: this.#address + path, key: this.#key, body: body && encode(body), timeout });
  }

  #call<Reply>(method: string, path: string, body?: object, timeout?: number): Promise<Reply> {
    return this.#send(method, path, body, timeout).then(decode<Reply>);
  }

  #ask<Answer>(method: string, path: string, body: object | undefined, empty: Answer): Promise<Answer> {
    return this.#orElse(() => this.#call(method, path, body, this.#options.timeout), empty);
  }

  async #orElse<Answer>(ask: () => Promise<Answer>, empty: Answer): Promise<Answer> {
    try {
      return await ask();
    } catch (error) {
      this.#options.onError(error as UsherError);
      return empty;
    }
  }
}

/** A page that is not served over HTTPS has no `crypto.randomUUID`. */
const randomID = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(16).padStart(8, "0")).join("");

/** Most sites number their users, and the API takes an id only as text. */
const encode = (body: object) => JSON.stringify("user" in body && typeof body.user === "number" ? { ...body, user: String(body.user) } : body);

const withID = (event: T.Event) => encode({ ...event, id: event.id || randomID() });

function userPath(user: UserID): string {
  // A missing id must not pass for the user "undefined". `fetch` reads dots as steps in the path, even if they are escaped.
  if (["", ".", ".."].includes(String(user ?? ""))) throw new UsherError(`${JSON.stringify(user)} is not a user's id`);
  return "/v1/users/" + encodeURIComponent(user);
}

const query = (parameters: Record<string, string | number | undefined>) =>
  "?" + new URLSearchParams(Object.entries(parameters).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])));
