import assert from "node:assert/strict";
import * as fc from "fast-check";
import { notesAbout, searchNotes } from "../src/notes/vault.ts";
import { certificateIn, KEY, obsidian } from "./support/obsidian.ts";
import { folder, mcpClient, server } from "./support/project.ts";
import { testWith } from "./support/tools.ts";

const CODE = {
  "shop/cart.py":
    "class Cart:\n  def total(self): ...\n  def add(self): ...\ndef pay():\n  Cart().total()\n",
  "shop/bill.py": "def add(): ...\n",
};
const PRICING = "Design/Prix & café #1?.md";
const NOTES = {
  [PRICING]: {
    content: "Rounding is half up & final.",
    frontmatter: { symbols: ["shop.cart.Cart.total"], status: "agreed" },
    tags: ["pricing"],
  },
  "Log.md": { content: "shop.cart.Cart.total was slow. So were Cart.add and old.gone.fn" },
  "Longer.md": { content: "", frontmatter: { symbols: "shop.cart.Cart.total_tax" } },
  "Setup.md": { content: `My key is ${KEY}.`, frontmatter: { key: KEY } },
};
const PRICING_NOTES = {
  status: "ok",
  detail: null,
  total: 1,
  notes: [{ filename: PRICING, path: PRICING, truncated: false, ...NOTES[PRICING] }],
};
const pathsIn = ({ notes }) => notes.map(({ path }) => path);

testWith(
  ["openssl"],
  "the routes read notes over TLS with a certificate like the plugin's",
  async () => {
    using project = folder(CODE);
    await using vault = obsidian(NOTES, certificateIn(project.beside(""), "plugin"));
    await using api = await server({ cwd: project.root, env: vault.env });
    const get = async (path) => (await api.get(path)).body;
    assert.deepEqual(await get("/notes/search?q=up+%26+rounding"), PRICING_NOTES);
    // The tenant has no repository yet.
    assert.deepEqual(await get("/notes/for-symbol/shop.cart.Cart.total"), PRICING_NOTES);

    await api.post("/index", { repo_path: project.root });
    assert.deepEqual(await get("/notes/for-symbol/total"), PRICING_NOTES);
    assert.deepEqual(pathsIn(await get("/notes/for-symbol/shop.cart.Cart.add")), ["Log.md"]);
    assert.deepEqual(pathsIn(await get("/notes/for-symbol/old.gone.fn")), ["Log.md"]);
    assert.deepEqual(await get("/notes/for-symbol/pay"), { ...PRICING_NOTES, total: 0, notes: [] });
    assert.equal((await api.get("/notes/for-symbol/add")).status, 409);
    assert.deepEqual(await get("/blast-radius-with-context/Cart.total?depth=1"), {
      symbol: "shop.cart.Cart.total",
      depth: 1,
      affected: { "shop.cart.Cart.total": ["shop.cart.pay"] },
      notes_context: PRICING_NOTES,
    });
    assert.equal((await api.get("/blast-radius-with-context/nothing")).status, 404);
    assert.equal((await api.get("/notes/search")).status, 422);

    const [setup] = (await get("/notes/search?q=my+key")).notes;
    assert.deepEqual([setup.content, setup.frontmatter], ["My key is [key].", { key: "[key]" }]);
    vault.intercept = () => new Response(`Bad key ${KEY}`, { status: 401 });
    const refused = await api.get("/notes/search?q=x");
    assert.deepEqual([refused.status, refused.body.status], [200, "unauthorized"]);
    assert.ok(!(JSON.stringify(refused) + api.log()).includes(KEY));
  },
);

testWith(["openssl"], "the tools read notes, with a certificate that is no authority", async () => {
  using project = folder(CODE);
  const certificate = certificateIn(project.beside(""), "leaf", { isAuthority: false });
  await using vault = obsidian(NOTES, certificate);
  await using mcp = await mcpClient({ cwd: project.root, env: vault.env });
  const call = async (name, input) => (await mcp.call(name, input)).structuredContent;
  assert.deepEqual(await call("search_notes", { query: "rounding" }), PRICING_NOTES);
  assert.deepEqual(await call("get_notes_for_symbol", { symbol: "Cart.total" }), PRICING_NOTES);
  assert.deepEqual(await call("get_symbol_context", { symbol: "Cart.total" }), {
    symbol: "shop.cart.Cart.total",
    depth: 3,
    affected: { "shop.cart.Cart.total": ["shop.cart.pay"], "shop.cart.pay": [] },
    notes_context: PRICING_NOTES,
  });
});

Deno.test("without both variables, notes are unconfigured", async () => {
  using project = folder(CODE);
  await using api = await server({ cwd: project.root, env: { OBSIDIAN_API_KEY: KEY } });
  for (const path of ["/notes/search?q=a", "/notes/for-symbol/a"]) {
    const { status, body } = await api.get(path);
    assert.deepEqual([status, body.status, body.notes], [200, "unconfigured", []]);
    assert.match(body.detail, /OBSIDIAN_REST_API_URI/);
  }
});

async function assertFails(settings, status, detail) {
  const result = await searchNotes(settings, "rounding", 20);
  assert.deepEqual([result.status, result.notes], [status, []], result.detail);
  assert.match(result.detail, detail);
  assert.ok(!result.detail.includes(KEY));
}

testWith(["openssl"], "the key is never sent to a server that fails verification", async () => {
  using project = folder({ "empty.crt": "" }, { git: false });
  const own = certificateIn(project.root, "own");
  const other = certificateIn(project.root, "other", { host: "DNS:vault.invalid" });
  await using vault = obsidian(NOTES, own);
  await using misnamed = obsidian(NOTES, other);
  const trusting = (certificate) => ({ ...vault.settings, certificate });
  await assertFails(trusting(undefined), "error", /self-signed.*set REPOGRAPH_OBSIDIAN_CERT/);
  await assertFails(trusting(other.path), "error", /is not the certificate that it serves/);
  await assertFails(trusting(`${project.root}/empty.crt`), "error", /no readable PEM/);
  await assertFails(trusting(`${project.root}/absent.crt`), "error", /no readable PEM/);
  await assertFails(misnamed.settings, "error", /a name of the certificate/);
  assert.deepEqual([...vault.requests, ...misnamed.requests], []);
});

Deno.test("each failure of the plugin is a status with a cause", async () => {
  await using vault = obsidian(NOTES);
  await assertFails({ ...vault.settings, key: "wrong" }, "unauthorized", /OBSIDIAN_API_KEY/);
  await assertFails({ ...vault.settings, key: `${KEY}\nX: y` }, "error", /line breaks/);
  const secure = new URL(vault.url.replace("http", "https"));
  await assertFails({ ...vault.settings, url: secure }, "error", /scheme and port/);
  for (
    const [reply, detail] of [
      [Response.redirect(`${vault.url}/moved`, 307), /307, a redirect/],
      [new Response(KEY, { status: 500 }), /answered 500/],
      [new Response("<html>"), /does not answer as/],
      [Response.json([{ filename: 1 }]), /does not answer as/],
      [new Response(new Uint8Array(33 * 2 ** 20)), /more than 32 MiB/],
    ]
  ) {
    vault.requests.length = 0;
    vault.intercept = () => reply;
    await assertFails(vault.settings, "error", detail);
    assert.deepEqual(vault.requests, ["POST /search/simple/"]);
  }
  await vault[Symbol.asyncDispose]();
  await assertFails(vault.settings, "error", /Check that Obsidian runs/);
});

Deno.test("a silent server, and one that stops mid-reply, time out", async () => {
  using silent = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  await using vault = obsidian(NOTES);
  const start = (stream) => stream.enqueue(new TextEncoder().encode("["));
  vault.intercept = () => new Response(new ReadableStream({ start }));
  const url = new URL(`https://127.0.0.1:${silent.addr.port}`);
  await Promise.all([
    assertFails({ ...vault.settings, url }, "timeout", /no connection within 2 s/),
    assertFails(vault.settings, "timeout", /no whole answer within 5 s/),
  ]);
});

Deno.test("the number and size of notes are bounded, and one bad note costs only itself", async () => {
  const sizes = [5 * 2 ** 20, 100_001, 3, 3, 3];
  await using vault = obsidian(
    Object.fromEntries(sizes.map((size, i) => [`${i}.md`, { content: "x".repeat(size) }])),
  );
  vault.intercept = (route) => route === "GET /vault/2.md" && new Response("", { status: 404 });
  const { total, notes } = await searchNotes(vault.settings, "x", 4);
  assert.equal(total, 5);
  assert.deepEqual(
    notes.map(({ content, truncated }) => [content?.length ?? null, truncated]),
    [[null, false], [100_000, true], [null, false], [3, false]],
  );
});

Deno.test("a refused front matter search falls back on text", async () => {
  await using vault = obsidian(NOTES);
  vault.intercept = (route) => route === "POST /search/" && new Response("", { status: 400 });
  const found = await notesAbout(vault.settings, ["shop.cart.Cart.total"], 20);
  assert.deepEqual(pathsIn(found), ["Log.md"]);
});

Deno.test("any query and any note's name reach the plugin as they are", async () => {
  const notes = {};
  await using vault = obsidian(notes);
  const text = fc.string({ unit: fc.constantFrom(..."a %+&#?=;'\"é語😀"), minLength: 1 });
  await fc.assert(
    fc.asyncProperty(text, text, async (name, content) => {
      const path = `${name}/${name}.md`;
      notes[path] = { content };
      assert.equal((await searchNotes(vault.settings, content, 1)).notes[0].content, content);
      delete notes[path];
    }),
    { seed: 1, numRuns: 30 },
  );
});
