// sdk/js_test.go runs these on the installed package, and sdk/usher_test.go describes the server.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { beforeEach, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { signToken, Usher, UsherError } from "usher-client";

const { FRONT, SECRET_KEY, IDENTITY_KEY } = process.env;

let errors;
beforeEach(() => void (errors = []));

const client = (path, key = SECRET_KEY, timeout = 60_000) => new Usher(FRONT + path, key, { timeout, writeTimeout: timeout, onError: (error) => errors.push(error) });
const usher = client("/usher/");
const pagesOf = async (user) => (await usher.exportUser(user)).events.map((event) => event.page);

async function eventually(condition) {
  while (!(await condition())) await sleep(20);
}

test("answers", async () => {
  const answer = await usher.personalize({ page: "/tent", links: ["/pegs"], lists: [{ list: "popular", limit: 1 }] });
  assert.deepEqual([answer.next[0].page, answer.links[0].level, answer.lists[0].items.length], ["/pegs", "high", 1]);
  const together = { list: "together", pages: ["/tent"], filter: "price < 10" };
  assert.deepEqual((await usher.recommend(together)).items[0].attributes, { price: 4.5 });
  assert.match(await usher.render("text", together), /1\. Tent pegs/);
  assert.match(await usher.render("voicexml", { page: "/tent" }), /<vxml/);
  assert.equal((await usher.search("gas & flame", { limit: 1, filter: undefined })).results[0].page, "/stove");
  assert.ok((await usher.categories()).categories.some(({ name }) => name === "Camping"));
  assert.deepEqual(errors, []);
});

test("a slot and its impression", async () => {
  const { title, campaign, variant } = (await usher.personalize({ page: "/tent", user: "shopper", slots: ["hero"] })).slots.hero;
  assert.equal(title, "Half price");
  usher.track({ type: "impression", user: "shopper", slot: "hero", campaign, variant });
  await usher.flush();
  assert.equal((await usher.exportUser("shopper")).events[0].variant, "sale/" + variant);
});

test("pages", async () => {
  assert.deepEqual(await usher.putPages([{ url: "/lamp", title: "Lämp", published: new Date(), attributes: { price: 20.5 } }]), { changed: 1 });
  await usher.patchPages([{ url: "/lamp", attributes: { brand: "Fjell" } }]);
  const [item] = (await usher.recommend({ list: "new", filter: "brand == 'Fjell'" })).items;
  assert.deepEqual([item.title, item.attributes.price], ["Lämp", 20.5]);
  await assert.rejects(usher.patchPages([{ url: "/never", title: "x" }]), { name: "UsherError", status: 404, message: /no page \/never/ });
});

test("users", async () => {
  for (const user of ["a/b?c d%é", 7]) {
    await usher.putUser(user, { email: "ada@example.com", attributes: { age: 36 } });
    await usher.putInterests(user, { Camping: 1, Cooking: 0.5 });
    await usher.patchInterests(user, { Cooking: null });
    await usher.putLists(user, ["all"]);
    const got = await usher.getUser(user);
    assert.deepEqual([got.user, got.interests, got.lists], [String(user), { Camping: 1 }, ["all"]]);
    assert.ok((await usher.home(user)).categories.includes("Camping"));
    usher.track({ user, page: "/tent" });
    await usher.flush();
    assert.equal((await usher.recommend({ list: "recent", user })).items[0]?.page, "/tent");
    usher.track({ user, page: "/pegs" });
    await usher.eraseUser(user);
    await usher.flush();
    assert.deepEqual(await pagesOf(user), []);
  }
});

test("forms, with a token", async () => {
  const app = client("/usher", await signToken(IDENTITY_KEY + "\n", "zoë", 86400));
  for (let i = 0; i < 5; i++) app.track({ type: "form", form: "pay", values: { payee: "Acme", account: "DE01" } });
  await app.flush();
  const draft = { form: "pay", values: { payee: "Acme" } };
  assert.deepEqual((await app.prefill(draft)).values, { account: "DE01" });
  await app.forget("zoë", { form: "pay" });
  assert.deepEqual((await app.prefill(draft)).values, {});
  assert.deepEqual(errors, []);
  await assert.rejects(app.getUser("another"), { status: 403 });
});

test("events go in batches", async () => {
  const counted = client("/count/batches");
  for (let i = 0; i < 1200; i++) counted.track({ user: "busy", page: "/p/" + i });
  await eventually(async () => (await pagesOf("busy")).length === 1200);
  assert.equal(await (await fetch(FRONT + "/count/batches")).json(), 3);
});

test("a retried event counts once", async () => {
  assert.deepEqual(await client("/flaky/once").record([{ user: "retried", page: "/tent" }]), { stored: 0, duplicates: 1 });
  assert.deepEqual(await pagesOf("retried"), ["/tent"]);
});

test("a bad event costs no other", async () => {
  const pages = Array.from({ length: 20 }, (_, i) => `/p/${10 + i}`);
  for (const page of pages) usher.track({ user: "mixed", page, type: page === "/p/23" ? "wrong" : "view" });
  assert.ok(await usher.flush());
  assert.deepEqual(await pagesOf("mixed"), pages.toSpliced(13, 1));
  assert.deepEqual(errors.map((error) => error.status), [400]);
});

test("events outlast an outage, and keep their time", async () => {
  client("/late/outage").track({ user: "patient", page: "/tent" });
  const tracked = new Date();
  await eventually(async () => (await pagesOf("patient")).length);
  assert.ok(new Date((await usher.exportUser("patient")).events[0].time) <= tracked);
});

test("the queue has a limit", async () => {
  const seen = [];
  const down = new Usher(FRONT + "/down", SECRET_KEY, { onError: (error) => seen.push(error.message) });
  for (let i = 0; i < 10_003; i++) down.track({ page: "/" });
  assert.equal(await down.flush(), false);
  assert.match(seen[0], /^3 events were dropped/);
  await assert.rejects(down.eraseUser("u7"), /not erased/);
});

test("an exit sends the events, and comes with Usher down", async () => {
  const script = `import { Usher } from "usher-client";
    for (const path of ["/usher", "/down"]) new Usher("${FRONT}" + path, "${SECRET_KEY}").track({ user: "leaving", page: "/tent" });`;
  execFileSync(process.execPath, ["--input-type=module", "-e", script], { stdio: "pipe" });
  assert.deepEqual(await pagesOf("leaving"), ["/tent"]);
});

test("answers are empty when Usher is unwell", async () => {
  for (const path of ["/hung", "/trickle", "/down", "/nowhere"]) {
    const unwell = client(path, SECRET_KEY, 50);
    assert.deepEqual(await unwell.recommend({ list: "popular" }), { items: [] });
    assert.deepEqual((await unwell.personalize({ page: "/", lists: [{ list: "new" }] })).lists, [{ items: [] }]);
    assert.equal(await unwell.render("html", { page: "/" }), "");
    await assert.rejects(unwell.putPages([{ url: "/lamp" }]), UsherError);
  }
  assert.equal(errors.length, 12);
});

test("by default a failure is logged", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  assert.deepEqual(await new Usher(FRONT + "/hung", SECRET_KEY).recommend({ list: "popular" }), { items: [] });
  assert.match(warn.mock.calls[0].arguments[0], /did not answer within 500 ms/);
});

test("mistakes are named", async () => {
  await usher.recommend({ list: "popular", filter: "prize < 1" });
  assert.match(errors[0].message, /prize/);
  for (const user of [undefined, null, "", "."]) {
    await assert.rejects(usher.eraseUser(user), /is not a user's id/);
    assert.deepEqual((await usher.home(user)).articles, []);
    assert.match(errors.pop().message, /is not a user's id/);
  }
  assert.throws(() => new Usher("localhost:8700", SECRET_KEY), /must be a URL/);
  assert.throws(() => new Usher(FRONT, undefined), /key is empty/);
  await assert.rejects(signToken(SECRET_KEY, "u7"), /an identity key/);
  await assert.rejects(signToken(IDENTITY_KEY, undefined), /needs a user/);
  await assert.rejects(signToken(IDENTITY_KEY, "u7", 86401), /to a day/);
});

test("CommonJS can require it", { skip: !process.features.require_module }, () => {
  assert.equal(createRequire(import.meta.url)("usher-client").Usher, Usher);
});
