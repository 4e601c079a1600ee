import * as fc from "fast-check";
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { exportRecords } from "../src/graph/export.ts";
import { ChangedMeanwhile } from "../src/indexing/sources.ts";
import { CART } from "./support/cart.ts";
import { command, folder, inProcess } from "./support/project.ts";

const exported = async (api) => JSON.stringify([...exportRecords((await api.view()).graph)]);

Deno.test("after any edits, the updated graph equals a fresh one", async () => {
  const path = fc.constantFrom(
    "a.py",
    "b.py",
    "pkg/__init__.py",
    "pkg/a.py",
    "notes.md",
    ".gitignore",
  );
  const line = fc.constantFrom(
    "def f(): g()",
    "def g(): return K()",
    "class K:\n    def m(self): f()",
    "from a import *",
    "from pkg import f",
    "from .a import K, g",
    "g().m()",
    "b.py",
    "def (",
  );
  const edit = fc.tuple(
    path,
    fc.option(fc.array(line, { maxLength: 4 }).map((lines) => lines.join("\n"))),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 5, maxLength: 8 }), async (edits) => {
      using project = folder();
      await using updated = inProcess(project.root);
      for (const [path, text] of edits) {
        if (text !== null || existsSync(join(project.root, path))) project.write({ [path]: text });
        await updated.view();
      }
      await using fresh = inProcess(project.root, { storeDirectory: project.beside("fresh") });
      assert.equal(await exported(updated), await exported(fresh));
    }),
    { seed: 2, numRuns: 10 },
  );
});

Deno.test("an edit that keeps the size and the modification time is seen", async () => {
  using project = folder({ "a.py": "def one(): pass\n" });
  await using api = inProcess(project.root);
  const path = join(project.root, "a.py");
  const { mtime } = Deno.statSync(path);
  for (const name of ["one", "two", "six"]) {
    project.write({ "a.py": `def ${name}(): pass\n` });
    Deno.utimeSync(path, mtime, mtime);
    assert.deepEqual((await api.view()).graph.idOf(1), `a.${name}`);
  }
});

Deno.test("only content that has not been seen is parsed", async () => {
  using project = folder(CART);
  const parsedAfter = async (changes) => {
    project.write(changes);
    await using api = inProcess(project.root);
    return (await api.ask("index")).files_parsed;
  };
  assert.equal(await parsedAfter({}), 5);
  assert.equal(await parsedAfter({ "src/cart.py": "x = 1\n" }), 1);
  assert.equal(await parsedAfter({ "src/cart.py": CART["src/cart.py"] }), 0);
  assert.equal(
    await parsedAfter({ "src/billing.py": null, "src/moved.py": CART["src/billing.py"] }),
    0,
  );
});

Deno.test("a changed manifest changes what imports resolve to", async () => {
  const config = (folder) =>
    JSON.stringify({ compilerOptions: { paths: { "@/*": [`${folder}/*`] } } });
  const source = "export function f() {}";
  using project = folder({
    "tsconfig.json": config("a"),
    "a/x.ts": source,
    "b/x.ts": source,
    "main.ts": 'import { f } from "@/x";\nf();',
  });
  await using api = inProcess(project.root);
  assert.deepEqual((await api.ask("get_symbol", { symbol: "main" })).calls, ["a.x.f"]);
  project.write({ "tsconfig.json": config("b") });
  assert.deepEqual((await api.ask("get_symbol", { symbol: "main" })).calls, ["b.x.f"]);
});

Deno.test("source that differs from the graph is never quoted", async () => {
  using project = folder({ "a.py": "def one(): pass\n" });
  await using api = inProcess(project.root);
  const { sources } = await api.view();
  project.write({ "a.py": "def two(): pass\n" });
  assert.throws(() => sources(0), ChangedMeanwhile);
});

Deno.test("concurrent first queries share one run", async () => {
  using project = folder(CART);
  await using api = inProcess(project.root);
  const views = await Promise.all([api.view(), api.view(), api.view()]);
  assert.equal(new Set(views.map(({ graph }) => graph)).size, 1);
});

Deno.test("processes that start together on one new store all give the same answer", async () => {
  using project = folder(CART);
  const results = await Promise.all(
    [1, 2, 3, 4].map(() => command(["export"], { cwd: project.root })),
  );
  const after = await command(["export"], { cwd: project.root });
  assert.match(after.stdout, /src\.cart\.Cart\.total/);
  assert.deepEqual(results, [after, after, after, after]);
});
