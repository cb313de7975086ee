"use client";
// These hooks ask through the page's tag, which knows of consent and of who is signed in.
import { useEffect, useState } from "react";
import { tag, type Shown, type Watcher } from "./tag.js";
import type { Answer, Content, ListRequest, Recommendation } from "./types.js";

type Ref = (element: Element | null) => void;

const NO_ITEMS: Recommendation[] = [];

/**
 * A list for the person on this page. It is empty until Usher answers, and stays so if it does not.
 * Put `ref` on an element around the links, to count their impressions and clicks under `name`.
 */
export function useList(request: ListRequest, name = request.list): { items: Recommendation[]; ref: Ref } {
  const list = useAnswer({ lists: [request] }).lists?.[0];
  const [element, ref] = useState<Element | null>(null);
  useEffect(() => {
    if (list?.error) console.error("Usher:", list.error);
    if (!element || !list?.items.length) return;
    const shown = (link: Element) => ({ page: (link as HTMLAnchorElement).href, slot: name });
    const visibility = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) if (isIntersecting) tag("impression", shown(target));
    });
    for (const link of element.querySelectorAll("a")) visibility.observe(link);
    const stop = countClicks(element, "a", shown);
    return () => {
      visibility.disconnect();
      stop();
    };
  }, [element, list, name]);
  return { items: list?.items ?? NO_ITEMS, ref };
}

/**
 * What a campaign puts in a slot, if one does. That counts as an impression at once, since an empty variant could never
 * be scrolled to. Put `ref` on the slot's element, also while that shows its own content, to count the clicks in it.
 */
export function useSlot(slot: string): { content: Content | undefined; ref: Ref } {
  const content = useAnswer({ slots: [slot] }).slots?.[slot];
  const [element, ref] = useState<Element | null>(null);
  useEffect(() => {
    if (!content) return;
    const shown = { slot, campaign: content.campaign, variant: content.variant };
    tag("impression", shown);
    if (element) return countClicks(element, "a, button", () => shown);
  }, [element, content, slot]);
  return { content, ref };
}

function useAnswer(request: Watcher["request"]): Partial<Answer> {
  const question = JSON.stringify(request);
  const [latest, setLatest] = useState<{ question: string; answer: Partial<Answer> }>();
  useEffect(() => {
    const watching = new AbortController();
    tag("watch", { request: JSON.parse(question), show: (answer) => setLatest({ question, answer }), signal: watching.signal });
    return () => watching.abort();
  }, [question]);
  return latest?.question === question ? latest.answer : {};
}

/** Records the use of what `selector` finds in an element, with the main or the middle button, until the result is called. */
function countClicks(element: Element, selector: string, describe: (target: Element) => Shown): () => void {
  const listening = new AbortController();
  const onClick = (event: Event) => {
    const target = (event.target as Element).closest(selector);
    if (target && (event as MouseEvent).button < 2) tag("click", describe(target));
  };
  for (const type of ["click", "auxclick"]) element.addEventListener(type, onClick, { signal: listening.signal });
  return () => listening.abort();
}
