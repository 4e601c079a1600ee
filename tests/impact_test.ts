import assert from "node:assert/strict";
import { CART } from "./support/cart.ts";
import { folder, inProcess } from "./support/project.ts";

const places = ({ items }) => items.map(({ file, line }) => `${file}:${line}`);

Deno.test("impact accounts for every line that holds the name", async () => {
  using project = folder({
    ...CART,
    "src/half.py": "def fine(): pass\n) total $ (\n",
    "src/misc.py": "def f(total): return total\ndef g(): dict(total=1)\n",
    "Page.vue": "{{ total() }}\n",
  });
  await using api = inProcess(project.root);
  const impact = await api.ask("impact", { symbol: "Cart.total" });
  assert.deepEqual(places(impact.must_change), ["src/api/checkout.py:6", "src/cart.py:13"]);
  assert.equal(impact.must_change.items[0].text, "return cart.total(5)");
  assert.deepEqual(impact.may_change.items.map(({ line, confidence }) => [line, confidence]), [[
    14,
    "guess",
  ]]);
  assert.deepEqual(impact.overrides.items.map(({ id, relation }) => [id, relation]), [[
    "src.cart.GiftCart.total",
    "override",
  ]]);
  // `monthly` reaches it only through a guess.
  assert.deepEqual(impact.transitive_callers.items.map(({ id, distance }) => [id, distance]), [[
    "src.api.checkout.order",
    2,
  ]]);
  assert.deepEqual(impact.tests.items.map(({ file, symbols }) => [file, symbols.items]), [[
    "tests/test_cart.py",
    ["test_pay"],
  ]]);
  assert.deepEqual(
    Object.fromEntries(
      Object.entries(impact.occurrences).map(([kind, list]) => [kind, places(list)]),
    ),
    {
      other_symbol: ["src/billing.py:2", "src/billing.py:8", "src/misc.py:1"],
      comment: ["src/billing.py:7"],
      string: ["src/api/checkout.py:5"],
      document: ["docs/pricing.md:3"],
      unparsed: ["Page.vue:1", "src/half.py:2"],
      unresolved: ["src/misc.py:2"],
    },
  );
  assert.equal(impact.complete, true);
  assert.match(
    await api.text("impact", { symbol: "Cart.total" }),
    /must change: 2\n[^]*may change: 1\n[^]*\ncomplete: every/,
  );
});

Deno.test("impact says when a skipped file could hold the name, and when a list is cut", async () => {
  using project = folder({ ...CART, "app.min.js": "total()", "other.min.js": "subtotal()" });
  await using api = inProcess(project.root);
  const text = await api.text("impact", { symbol: "Cart.total", limit: 1 });
  assert.match(
    text,
    /and 1 more; raise the limit[^]*skipped files that may use it: 1\n {2}app\.min\.js \(minified\)$/,
  );
  assert.match(await api.text("callers", { symbol: "Cart.total" }), /app\.min\.js/);
});

Deno.test("calls of a base method reach its override, but not calls through super", async () => {
  using project = folder(CART);
  await using api = inProcess(project.root);
  const impact = await api.ask("impact", { symbol: "GiftCart.total" });
  assert.equal(impact.must_change.total, 0);
  assert.deepEqual(impact.may_change.items.map(({ line, through }) => [line, through]), [[
    6,
    "Cart.total",
  ], [14, null]]);
  const { affected } = await api.ask("blast_radius", { symbol: "GiftCart.total", depth: 1 });
  assert.deepEqual(affected, { "src.cart.GiftCart.total": ["src.api.checkout.pay"] });
});

Deno.test("reach flows through an interface that is implemented implicitly", async () => {
  using project = folder({
    "a.go":
      "package a\ntype Saver interface{ Save() }\ntype Disk struct{}\nfunc (Disk) Save() {}\nfunc Flush(s Saver) { s.Save() }\n",
    "a_test.go": "package a\nfunc TestFlush() { Flush(nil) }\n",
  });
  await using api = inProcess(project.root);
  assert.deepEqual(
    (await api.ask("impact", { symbol: "Disk.Save" })).tests.items.map(({ file }) => file),
    ["a_test.go"],
  );
});

Deno.test("after a rename or a delete, the old name lists what is left dangling", async () => {
  using project = folder(CART);
  await using api = inProcess(project.root);
  await api.view();
  project.write({
    "src/cart.py": CART["src/cart.py"].replaceAll("def total", "def amount").replace(
      "def _sum",
      "def _add",
    ),
  });
  const method = await api.ask("impact", { symbol: "Cart.total" });
  assert.equal(method.symbol, null);
  assert.deepEqual(places(method.dangling), ["src/api/checkout.py:6", "src/cart.py:13"]);
  assert.deepEqual(places(method.possibly_dangling), ["src/api/checkout.py:14"]);
  assert.match(
    await api.text("callers", { symbol: "_sum" }),
    /Nothing in the repository defines "_sum"[^]*8 return json\.loads\(_sum/,
  );
  project.write({ "src/cart.py": null });
  assert.deepEqual(
    places((await api.ask("impact", { symbol: "Cart" })).dangling),
    [1, 4, 10].map((line) => `src/api/checkout.py:${line}`),
  );
});

Deno.test("callees tells the repository's own from outside ones and guesses", async () => {
  using project = folder(CART);
  await using api = inProcess(project.root);
  const own = await api.ask("callees", { symbol: "Cart.total" });
  assert.deepEqual([own.callees.items.map(({ target }) => target.id), own.outside], [[
    "src.cart._sum",
  ], ["json.loads"]]);
  const { callees, guesses } = await api.ask("callees", { symbol: "report" });
  assert.deepEqual([callees.total, guesses.items[0].candidates.total], [0, 3]);
});

Deno.test("calls of an override may change with its base", async () => {
  using project = folder({
    "k.py": "class K:\n    def m(self): pass\nclass L(K):\n    def m(self): pass\nL().m()\n",
  });
  await using api = inProcess(project.root);
  const { may_change } = await api.ask("impact", { symbol: "K.m" });
  assert.deepEqual(may_change.items.map(({ line, through }) => [line, through]), [[5, "L.m"]]);
});

Deno.test("a surviving namesake does not hide what is dangling", async () => {
  using project = folder({
    "a.py": "",
    "b.py": "from a import load\nload()\n",
    "c.py": "def load(): pass\n",
  });
  await using api = inProcess(project.root);
  assert.deepEqual(places((await api.ask("impact", { symbol: "load" })).dangling), [
    "b.py:1",
    "b.py:2",
  ]);
});

Deno.test("a name means a definition before the module named after it, and a path may be absolute", async () => {
  using project = folder({
    "slug.py": "def slug(): pass\n",
    "u.py": "from slug import slug\nslug()\n",
  });
  await using api = inProcess(project.root);
  for (const symbol of ["slug", `${project.root}/slug.py:1`]) {
    assert.deepEqual(places((await api.ask("callers", { symbol })).callers), ["u.py:2"]);
  }
  assert.equal((await api.ask("node", { symbol: "slug.py" })).symbol.kind, "module");
  assert.equal((await api.ask("get_symbol", { symbol: "slug" })).symbol, "slug");
  await assert.rejects(api.ask("node", { symbol: "u.py:9" }), /the file has 2 lines/);
});
