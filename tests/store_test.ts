import * as fc from "fast-check";
import assert from "node:assert/strict";
import { join } from "node:path";
import { pack, unpack } from "../src/columns.ts";
import { INDEX_FORMAT } from "../src/store/format.ts";
import { DATABASE } from "../src/settings.ts";
import { Store } from "../src/store/store.ts";
import { CART } from "./support/cart.ts";
import { currentFormat } from "./support/format.ts";
import { CHECKOUT, folder, inProcess, run } from "./support/project.ts";

const bytes = (length, seed) => Uint8Array.from({ length }, (_, i) => (i * seed) % 251);
const parts = (seed) => ({
  root: "/repo",
  indexedAt: String(seed),
  growth: 0,
  manifest: bytes(8, seed),
  layers: [{ graph: bytes(1_500_000, seed), groundwork: bytes(8, seed) }],
});

async function rawEntries(project, use = () => {}) {
  using kv = await Deno.openKv(join(project.root, ".repograph", DATABASE));
  const entries = await Array.fromAsync(kv.list({ prefix: [] }));
  await use(kv, entries);
  return entries;
}

Deno.test("the index format matches the code that writes it", () => {
  assert.equal(
    INDEX_FORMAT,
    currentFormat(),
    "Run `deno task stamp`, so that old indexes are rebuilt",
  );
});

Deno.test("packed columns read back as they were written", () => {
  const schema = { rows: { number: "int", text: "text" } };
  const text = fc.string({ unit: "grapheme" }).map((one) => `\uFEFF${one}`.replaceAll("\0", ""));
  const number = fc.oneof(fc.nat(255), fc.nat(70_000), fc.integer({ min: 0, max: 2 ** 32 - 1 }));
  fc.assert(
    fc.property(fc.array(number), fc.array(fc.oneof(text, fc.constant(""))), (number, text) => {
      const { rows } = unpack(schema, pack(schema, { rows: { number, text } }));
      assert.deepEqual([[...rows.number], rows.text.all], [number, text]);
    }),
    { seed: 3 },
  );
});

Deno.test("of two writers on one generation the first wins whole, and old blobs go", async () => {
  using project = folder();
  const store = await Store.open(join(project.root, ".repograph"));
  const graphs = store.graphOf("one", "/repo");
  const empty = await graphs.head();
  const first = await graphs.publish(empty, parts(3));
  assert.equal(await graphs.publish(empty, parts(5)), undefined);
  assert.deepEqual((await graphs.head()).value, first);
  assert.deepEqual(await graphs.readBlob(first.layers[0].graph), parts(3).layers[0].graph);
  const before = (await rawEntries(project)).length;

  const second = await graphs.publish(await graphs.head(), parts(7));
  assert.deepEqual(await graphs.readBlob(second.layers[0].graph), parts(7).layers[0].graph);
  assert.equal(await graphs.readBlob(first.layers[0].graph), undefined);
  assert.equal((await rawEntries(project)).length, before);
  for (const other of [store.graphOf("two", "/repo"), store.graphOf("one", "/other")]) {
    assert.equal((await other.head()).value, null);
  }
  store.close();
});

Deno.test("writers in several processes wait for each other", async () => {
  using project = folder();
  const script = `
    import { Store } from "${new URL("../src/store/store.ts", import.meta.url)}";
    const graphs = (await Store.open(Deno.args[0])).graphOf("one", "/repo");
    const bytes = new Uint8Array(8);
    for (let i = 0; i < 60; i++) await graphs.publish(await graphs.head(), { manifest: bytes, layers: [] });`;
  const write = () =>
    run(["eval", "--config", join(CHECKOUT, "deno.json"), script, project.beside("store")]);
  for (const { code, stderr } of await Promise.all([write(), write(), write(), write()])) {
    assert.equal(code, 0, stderr);
  }
});

Deno.test("every key carries its tenant", async () => {
  using project = folder(CART);
  await using api = inProcess(project.root, { tenant: "acme" });
  await api.ask("index");
  const prefixes = (await rawEntries(project)).map(({ key }) => key.slice(0, 2).join("/"));
  assert.deepEqual([...new Set(prefixes)], ["tenant/acme"]);
});

const DAMAGE = {
  "a lost snapshot": (kv, { key }) => key.includes("blob") && kv.delete(key),
  "lost facts": (kv, { key }) => key.includes("facts") && kv.delete(key),
  "a flipped bit in every segment": (kv, { key, value }) =>
    value instanceof Uint8Array &&
    kv.set(key, value.with(value.length >> 1, value[value.length >> 1] ^ 1)),
  "a head that is no head": (kv, { key }) => key.includes("head") && kv.set(key, "junk"),
  "another version's format": (kv, { key, value }) =>
    kv.atomic().delete(key).set(key.map((part) => part === INDEX_FORMAT ? "older" : part), value)
      .commit(),
};

for (const [name, damage] of Object.entries(DAMAGE)) {
  Deno.test(`${name} is rebuilt on the next query`, async () => {
    using project = folder(CART);
    const impact = async () => {
      await using api = inProcess(project.root);
      return await api.ask("impact", { symbol: "Cart.total" });
    };
    const before = await impact();
    await rawEntries(
      project,
      (kv, entries) => Promise.all(entries.map((entry) => damage(kv, entry))),
    );
    assert.deepEqual(await impact(), before);
  });
}
