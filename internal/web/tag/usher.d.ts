// The types of usher.js.

/** The text of usher.css, which the server supplies. */
declare const STYLE: string;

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

  interface Policy {
    createScript(text: string): string;
  }

  interface Person {
    visitor?: string;
    user?: string;
    token?: string;
    /** When the token does, in milliseconds since 1970. */
    expires?: number;
  }

  interface Stored {
    visitor: string;
    /** A fingerprint of the user who has had this id. */
    user?: string;
  }

  interface Form {
    /** What the tag wrote into each field, and what was there before. */
    filled: Map<HTMLInputElement, { before: string; value: string }>;
    /** The fields that the person has edited. */
    own: Set<HTMLInputElement>;
    note: HTMLElement;
    /** Counts requests, so that only the latest one's answer is used. */
    turn: number;
    /** The person picked an alternative, so its values count as typed. */
    chosen?: boolean;
    undone?: boolean;
  }

  interface Suggestion {
    page: string;
    title?: string;
    summary?: string;
    image?: string;
    reason?: string;
  }

  interface Segment {
    id: string;
    name: string;
  }

  interface Answer {
    page?: string;
    links?: { page: string; probability: number; level: string; prefetch?: boolean }[];
    next?: Suggestion[];
    recommendations?: Suggestion[];
    shortcuts?: Suggestion[];
    segment?: Segment;
    held_out?: boolean;
  }

  interface Home {
    articles?: Suggestion[];
    directories?: Suggestion[];
    searches?: { query: string; results: Suggestion[] }[];
  }

  interface Prefill {
    values?: Record<string, string>;
    alternatives?: { label: string; values: Record<string, string> }[];
  }
}
