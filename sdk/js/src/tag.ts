// The types of Usher's tag, the script that a site's pages include. Importing this file declares them on window.
import type { Answer, Event, PersonalizeRequest } from "./types.js";

/** It is about the current page unless it has a `page` or an `item`. */
export type Feedback = Pick<Event, "id" | "page" | "item" | "value" | "quantity" | "order">;

/** A suggested page or a campaign's variant, and where it was shown. */
export type Shown = Pick<Event, "page" | "slot" | "campaign" | "variant">;

/** A script that shows answers itself. */
export interface Watcher {
  request: Pick<PersonalizeRequest, "lists" | "slots">;
  /** Gets each view's answer, and an empty one as soon as the person whom that was for has left. */
  show(answer: Partial<Answer>): void;
  /** Ends the watching. */
  signal?: AbortSignal;
}

export type Call =
  | ["consent", boolean]
  | ["signin" | "signout" | "refresh"]
  | ["goal" | "search", string]
  | ["cart" | "purchase" | "like" | "dislike" | "rating", (Feedback | Feedback[])?]
  | ["impression" | "click", Shown]
  | ["submitted", HTMLElement]
  | ["watch", Watcher];

declare global {
  interface Window {
    /** Only push to it. */
    usherCalls?: Call[];
  }

  interface WindowEventMap {
    "usher:answer": CustomEvent<Answer>;
  }
}

/** Calls the tag, before or after it has loaded: `tag("consent", true)`. On a server it does nothing. */
export function tag(...call: Call): void {
  if (typeof window !== "undefined") (window.usherCalls ??= []).push(call);
}
