// Four conveniences. Every view and form works without them.

/** Moves a sign-in link's code into the form. Only a person's press of the button spends it. */
function takeCode() {
  const field = document.getElementById("credential");
  if (!(field instanceof HTMLInputElement) || !location.hash) return;
  field.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  for (const part of document.querySelectorAll("[data-with-link], [data-without-link]")) {
    part.toggleAttribute("hidden", part.hasAttribute("data-without-link"));
  }
  field.form?.querySelector("button")?.focus();
}

/** @param {Element} button copies the text before it */
function offerCopy(button) {
  button.removeAttribute("hidden");
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling?.textContent ?? "");
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

/** Reports whether loading the page again would lose something. */
function isBusy() {
  const typed = [...document.querySelectorAll("input")].some((input) => input.value !== input.defaultValue);
  return typed || document.querySelector(":popover-open") !== null;
}

/** @param {HTMLAnchorElement} link is followed once the server's state is no longer the page's */
function watch(link) {
  const timer = setInterval(async () => {
    if (document.hidden || isBusy()) return;
    const reply = await fetch(link.dataset.watch ?? "").catch(() => null);
    const changed = reply?.ok ? (await reply.text()) !== link.dataset.state : reply?.redirected;
    if (!changed) return;
    clearInterval(timer);
    location.replace(link.href);
  }, 1000);
}

/** @param {HTMLElement} part is kept as the server has it now, and the rest of the page stays */
function keepCurrent(part) {
  let shown = "";
  setInterval(async () => {
    if (document.hidden) return;
    const reply = await fetch(part.dataset.current ?? "").catch(() => null);
    if (!reply?.ok || reply.redirected) return;
    const latest = new DOMParser().parseFromString(await reply.text(), "text/html").body.firstElementChild;
    if (!latest || latest.outerHTML === shown) return;
    shown = latest.outerHTML;
    part.className = latest.className;
    part.replaceChildren(...latest.childNodes);
  }, 1000);
}

takeCode();
for (const part of document.querySelectorAll("[data-current]")) {
  if (part instanceof HTMLElement) keepCurrent(part);
}
addEventListener("hashchange", takeCode);
if (navigator.clipboard) document.querySelectorAll("[data-copy]").forEach(offerCopy);
for (const link of document.querySelectorAll("a")) {
  if (link.dataset.watch) watch(link);
}
