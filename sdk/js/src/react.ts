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
    return count([...element.querySelectorAll("a")], (link) => ({ page: link.href, slot: name }));
  }, [element, list, name]);
  return { items: list?.items ?? NO_ITEMS, ref };
}

/**
 * What a campaign puts in a slot, if one does. Put `ref` on the slot's element, also while
 * that shows its own content, so that every variant's impressions and clicks are counted.
 */
export function useSlot(slot: string): { content: Content | undefined; ref: Ref } {
  const content = useAnswer({ slots: [slot] }).slots?.[slot];
  const [element, ref] = useState<Element | null>(null);
  useEffect(() => {
    if (element && content) return count([element], () => ({ slot, campaign: content.campaign, variant: content.variant }));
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

/** Records each element's coming into view, and the use of a link or a button in it, until the result is called. */
function count<E extends Element>(elements: E[], describe: (element: E) => Shown): () => void {
  const visibility = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      visibility.unobserve(target);
      tag("impression", describe(target as E));
    }
  });
  const listening = new AbortController();
  for (const element of elements) {
    visibility.observe(element);
    const onClick = (event: Event) => (event as MouseEvent).button < 2 && (event.target as Element).closest("a, button") && tag("click", describe(element));
    for (const type of ["click", "auxclick"]) element.addEventListener(type, onClick, { signal: listening.signal });
  }
  return () => {
    visibility.disconnect();
    listening.abort();
  };
}
