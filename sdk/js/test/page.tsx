// A site's page. sdk/js_test.go checks its types against the installed package, and runs it in a browser.
import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { Usher } from "usher-client";
import { useList, useSlot } from "usher-client/react";
import { tag } from "usher-client/tag";

function List({ id, list, filter }: { id: string; list: string; filter?: string }) {
  const { items, ref } = useList({ list, filter, limit: 1 }, id);
  return (
    items.length > 0 && (
      <nav id={id} ref={ref}>
        {items.map((item) => (
          <a key={item.page} href={item.page} onClick={(event) => event.preventDefault()}>
            {item.title}
          </a>
        ))}
      </nav>
    )
  );
}

function Page() {
  const [filter, setFilter] = useState("price < 10");
  const { content, ref } = useSlot("hero");
  return (
    <>
      <header ref={ref}>
        <button>{content?.title ?? "Welcome"}</button>
      </header>
      <List id="cheap" list="popular" filter={filter} />
      <List id="mine" list="recent" />
      <button id="dearer" onClick={() => setFilter("price > 10 && price < 100")} />
      <button id="agree" onClick={() => tag("consent", true)} />
      <button id="refuse" onClick={() => tag("consent", false)} />
    </>
  );
}

createRoot(document.querySelector("main")!).render(
  <StrictMode>
    <Page />
  </StrictMode>,
);
addEventListener("usher:answer", ({ detail }) => (document.title = detail.page));
Object.assign(window, { Usher });

export async function mistakes(usher: Usher) {
  // @ts-expect-error consent is true or false
  tag("consent", "yes");
  // @ts-expect-error there is no such type of event
  usher.track({ type: "bought" });
  // @ts-expect-error a list has items
  return (await usher.recommend({ list: "new" })).pages;
}
