import * as fc from "fast-check";
import assert from "node:assert/strict";
import { pack } from "../src/columns.ts";
import { GRAPH } from "../src/graph/layer.ts";
import { Snapshot } from "../src/graph/snapshot.ts";
import { readCases } from "./support/cases.ts";
import { applyEdit } from "./support/edits.ts";
import { linked } from "./support/graph.ts";

function assertSameGraph(updated, fresh, message) {
  const edges = ({ graph }) => [...new Snapshot(graph).edges()];
  assert.deepEqual(edges(updated), edges(fresh), message);
  assert.deepEqual(pack(GRAPH, updated.graph), pack(GRAPH, fresh.graph), message);
}

Deno.test("in every case of several files, an updated graph equals a fresh one byte for byte", async () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(), fc.nat()), {
    minLength: 6,
    maxLength: 6,
  });
  const cases = readCases().filter(({ texts }) => Object.keys(texts).length > 1);
  const samples = await fc.sample(edits, { seed: 5, numRuns: cases.length, unbiased: true });
  for (const [i, { name, texts: original }] of cases.entries()) {
    let [texts, state] = [original, await linked(original)];
    for (const edit of [...samples[i], undefined]) {
      texts = edit ? applyEdit(texts, edit) : original;
      state = await linked(texts, state);
      assertSameGraph(state, await linked(texts), `${name}: ${JSON.stringify(texts)}`);
    }
  }
});

const SHOP = {
  "cart.py": "class Cart:\n    def total(self):\n        return 1\n    def clear(self): pass\n",
  "make.py": "from cart import Cart\ndef make():\n    return Cart()\n",
  "till.py": "from make import make\nmake().total()\n",
  "reset.py": "from make import make\nmake().clear()\n",
  "later.py": "from make import make\nimport tax\nmake().discount()\n",
};

const TOUCHED = {
  "a body or a position": [
    { "cart.py": `\n\n${SHOP["cart.py"].replace("pass", "print()")}` },
    "cart.py",
  ],
  "a name that nothing asks for": [
    { "cart.py": `def other(): pass\n${SHOP["cart.py"]}` },
    "cart.py",
  ],
  "a method that one file calls": [
    { "cart.py": SHOP["cart.py"].replace("total", "sum") },
    "cart.py till.py",
  ],
  "a method that one file has missed": [{
    "cart.py": `${SHOP["cart.py"]}    def discount(self): pass\n`,
  }, "cart.py later.py"],
  "a result": [
    { "make.py": SHOP["make.py"].replace("Cart()", "None") },
    "later.py make.py reset.py till.py",
  ],
  "a module that one file has missed": [{ "tax.py": "" }, "later.py tax.py"],
};

for (const [change, [changes, touched]] of Object.entries(TOUCHED)) {
  Deno.test(`a change to ${change} relinks ${touched}`, async () => {
    const texts = { ...SHOP, ...changes };
    const updated = await linked(texts, await linked(SHOP));
    assert.equal(updated.touched.join(" "), touched);
    assertSameGraph(updated, await linked(texts));
  });
}

Deno.test("an extension follows its type when an edit elsewhere changes what its name means", async () => {
  const crate = (target) => ({
    "src/lib.rs": `mod a; mod b; mod more; mod user;\npub use ${target}::Thing;\n`,
    "src/a.rs": "pub struct Thing;\n",
    "src/b.rs": "pub struct Thing;\n",
    "src/more.rs": "impl crate::Thing { pub fn go() {} }\n",
    "src/user.rs": "fn f() { crate::b::Thing::go(); }\n",
  });
  const updated = await linked(crate("b"), await linked(crate("a")));
  assertSameGraph(updated, await linked(crate("b")));
  const graph = new Snapshot(updated.graph);
  assert.equal(graph.edgesTo(graph.named("go")[0]).length, 1);
});
