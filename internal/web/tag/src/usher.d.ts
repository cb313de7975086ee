// The types that the tag's modules share.

/** The server supplies a style sheet as its minified text. */
declare module "*.css" {
  const text: string;
  export default text;
}

interface Window {
  usherCalls?: Usher.Call[] | { push(call: Usher.Call): void };
  trustedTypes?: { createPolicy(name: string, rules: Usher.Policy): Usher.Policy };
}

interface Navigator {
  globalPrivacyControl?: boolean;
}

interface Document {
  prerendering?: boolean;
}

declare namespace Usher {
  type Call = [name: string, argument?: unknown];

  interface Watcher {
    request: Partial<Question>;
    show(answer: Answer): void;
    signal?: AbortSignal;
  }

  interface Policy {
    createScript(text: string): string;
  }

  interface Person {
    visitor?: string;
    user?: string;
    token?: string;
  }

  interface Stored {
    visitor: string;
    /** A fingerprint of the user who has had this id. */
    user?: string;
  }

  interface Event {
    type?: string;
    page?: string;
    item?: string | number;
    referrer?: string;
    slot?: string;
    campaign?: string;
    variant?: string;
    goal?: unknown;
    query?: unknown;
    form?: string;
    values?: Values;
  }

  interface Question {
    links?: string[];
    limit: number;
    shortcuts?: boolean;
    lists?: ListRequest[];
    slots?: string[];
  }

  interface ListRequest {
    list?: string;
    pages?: string[];
    filter?: string;
    category?: string;
    prefix?: string;
    limit: number;
  }

  interface Attributes {
    price?: number;
    currency?: string;
    [name: string]: string | number | boolean | string[] | undefined;
  }

  interface User {
    interests?: Record<string, number>;
  }

  /**
   * What the tag lends to its file for forms. Browsers cache the two apart, so after an
   * upgrade either may be the older: a change here or in Forms must work both ways.
   */
  interface Tag {
    person(): Person;
    identify(): Promise<void>;
    whenConfirmed(who: Person, act: () => void): void;
    post(path: "prefill", body: object): Promise<Prefill | undefined>;
    send(event: Event): void;
    recordGoal(goal: string): void;
    /** The names of the fields that have ever been passwords. */
    passwords: Set<string | null>;
    apiURL: string;
    tokenURL?: string;
  }

  /** What that file does for the tag. */
  interface Forms {
    find(): void;
    empty(): void;
    askAgain(delay?: number): void;
    submitted(form: unknown): void;
  }

  /** An input, a select or a textarea. */
  type Field = HTMLInputElement & Partial<Pick<HTMLSelectElement, "options" | "selectedIndex">>;

  /** By the field's name. */
  type Values = Record<string, string>;

  /** Values that go together. */
  interface Offer {
    values: Values;
    /** What the form held when they were asked for. */
    given: Values;
    /** Fields that they depend on, beside those that identify them. */
    cause?: string[];
  }

  /** Where a value came from. */
  interface Origin {
    /** The fields that it depends on. */
    keys: string[];
    /** What those held in its set. */
    set: Values;
  }

  interface Fill extends Origin {
    value: string;
    /** The page came with it. */
    adopted?: boolean;
  }

  /** What the tag knows of a marked form. */
  interface Form {
    form: HTMLElement;
    /** The values that the tag may take back. */
    filled: Map<Field, Fill>;
    /** What the user has left in each field that they have edited. */
    typed: Map<string, string>;
    /** What the page had put in those fields, until Usher has been asked about it. */
    overtyped: Values;
    /** The values when the tag last looked. */
    seen: Values;
    /** The fields and their options when it did. */
    shape?: string;
    /** For each field, those that identify it, by the latest answer. */
    depends: Map<string, string[]>;
    /** The fields that hold secrets, by the latest answer. */
    secret: string[];
    note: HTMLElement;
    /** Counts requests, so that only the latest one's answer is used. */
    turn: number;
    /** Counts those since the user's last key. */
    unprompted: number;
    /** No field that identifies another has changed since the last answer, so its buttons stay. */
    settled?: boolean;
    /** The set whose button the user pressed, for fields that come later. */
    chosen?: Offer;
    undone?: boolean;
  }

  interface Link {
    page: string;
    probability: number;
    level: string;
    prefetch?: boolean;
  }

  interface Suggestion {
    page: string;
    title?: string;
    summary?: string;
    image?: string;
    reason?: string;
    attributes?: Attributes;
  }

  interface Segment {
    id: string;
    name: string;
  }

  interface Answer {
    page?: string;
    links?: Link[];
    next?: Suggestion[];
    recommendations?: Suggestion[];
    shortcuts?: Suggestion[];
    lists?: { items: Suggestion[]; error?: string }[];
    segment?: Segment;
    slots?: Record<string, Content>;
    held_out?: boolean;
  }

  /** What a campaign puts in a slot. */
  interface Content {
    campaign?: string;
    variant?: string;
    title?: string;
    text?: string;
    image?: string;
    link?: string;
    items?: Suggestion[];
  }

  interface Home {
    articles?: Suggestion[];
    directories?: Suggestion[];
    searches?: { query: string; results: Suggestion[] }[];
  }

  interface Prefill {
    values: Values;
    alternatives: { label: string; values: Values }[];
    depends?: Record<string, string[]>;
    recognized?: string[];
    suggestions?: Record<string, string[]>;
    secret?: string[];
  }
}
