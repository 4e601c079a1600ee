import * as fc from "fast-check";
import assert from "node:assert/strict";
import { readFacts } from "../src/extraction/facts.ts";
import { ParserPool } from "../src/indexing/pool.ts";
import { languageOf, languageWith } from "../src/languages/mod.ts";
import { readCases } from "./support/cases.ts";
import { factsOf, graphOf, idsIn } from "./support/graph.ts";
import { SHOP_FILES } from "./support/shop.ts";

Deno.test("a file that hangs the parser costs that file alone", async () => {
  const pool = new ParserPool(2000);
  const good = { grammar: "python", text: "def fine(): pass\n" };
  // Far past the size limit, and one error after another: it takes minutes.
  const endless = { grammar: "cpp", text: "template<a<b<(c ? ".repeat(3_000_000) };
  const jobs = [good, endless, ...Array(2 * pool.capacity).fill(good), endless, good];
  const replies = await Promise.all(jobs.map((job) => pool.extract(job)));
  pool.rest();
  replies.forEach((reply, i) => {
    if (jobs[i] === endless) assert.ok(reply.failure);
    else assert.ok(readFacts(reply.facts).strings.text.all.includes("fine"));
  });
});

Deno.test("nesting past the limit is reported, and the rest of the file is read", async () => {
  const graph = await graphOf({
    "a.js": `const x = ${"f(".repeat(5000)}${")".repeat(5000)};\nfunction after() {}\n`,
  });
  assert.ok(idsIn(graph).includes("a.after"));
  assert.match(graph.tables.files.problem.all[0], /line 1/);
});

Deno.test("chains and rings of any length do not overflow the stack", async () => {
  const chain = (line) =>
    Array.from({ length: 6000 }, (_, i) => line(i, (i + 1) % 6000)).join("\n");
  const graph = await graphOf({
    "bases.py": chain((i, next) => `class C${i}(C${next}):\n    def m(self): self.n()`),
    "values.py": chain((i, next) => `v${i} = v${next}`) + "\nv0.m()",
    "results.py": chain((i, next) => `def f${i}(): return f${next}()`) + "\nf0().m()",
    "aliases.ts": chain((i, next) => `type T${i} = T${next};`) + "\nfunction f(t: T0) { t.m(); }",
  });
  assert.equal(graph.edgesTo(idsIn(graph).indexOf("results.f7")).length, 1);
});

Deno.test("damaged source in any language still gives a graph whose spans lie in their files", async () => {
  const projects = [SHOP_FILES, ...readCases().map(({ texts }) => texts)];
  const damage = fc.array(
    fc.tuple(fc.nat(), fc.nat(30), fc.constantFrom("", "(", "}", ".", "<", '"', "\n", "::")),
    { minLength: 1, maxLength: 4 },
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...projects), damage, async (texts, cuts) => {
      const damaged = Object.fromEntries(
        Object.entries(texts).map(([path, text]) => [
          path,
          cuts.reduce((text, [at, length, insert]) => {
            const start = at % (text.length + 1);
            return text.slice(0, start) + insert + text.slice(start + length);
          }, text),
        ]),
      );
      const graph = await graphOf(damaged);
      for (const number of graph.select(() => true)) {
        const { path, startLine, line, endLine } = graph.symbol(number);
        assert.ok(
          1 <= startLine && startLine <= line && line <= endLine &&
            endLine <= damaged[path].split("\n").length,
        );
      }
      assert.equal(new Set(idsIn(graph).filter(Boolean)).size, graph.symbolCount);
    }),
    { seed: 4, numRuns: 600 },
  );
});

Deno.test("every prelude parses without an error", async () => {
  for (const path of Object.keys(SHOP_FILES)) {
    const { grammar, text } = languageOf(path, "").family.prelude;
    assert.deepEqual((await factsOf(text, languageWith(grammar))).file.problem.all, [""], path);
  }
});

Deno.test("colliding ids get suffixes that edits elsewhere do not change", async () => {
  const overloads = "class A {\n  void f() {}\n  void f(int a) {}\n}\n";
  const before = await graphOf({ "A.java": overloads });
  const after = await graphOf({
    "0.java": "class Z { void f() {} }",
    "A.java": overloads.replace("{\n", "{\n  void g() {}\n"),
  });
  for (const graph of [before, after]) {
    assert.equal(graph.symbol(idsIn(graph).indexOf("A.A.f~2")).signature, "void f(int a) {}");
  }
});
