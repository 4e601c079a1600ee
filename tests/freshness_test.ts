import * as fc from "fast-check";
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { exportRecords } from "../src/graph/export.ts";
import { ChangedMeanwhile } from "../src/indexing/sources.ts";
import { CART } from "./support/cart.ts";
import { command, folder, inProcess, untilWatching } from "./support/project.ts";

async function exported(api) {
  const { graph, checkout } = await api.view();
  return JSON.stringify([checkout, ...exportRecords(graph)]);
}

const SOURCES = fc.array(
  fc.constantFrom(
    "def f(): g()",
    "def g(): return K()",
    "class K:\n    def m(self): f()",
    "from a import *",
    "from pkg import f",
    "from .a import K, g",
    "g().m()",
    "b.py\npkg/",
    "def (",
  ),
  { maxLength: 4 },
).map((lines) => lines.join("\n"));
const PATHS = fc.constantFrom(
  "a.py",
  "b.py",
  "pkg/__init__.py",
  "pkg/a.py",
  "pkg/deep/er.py",
  "notes.md",
  ".gitignore",
);
const ifThere = (project, path, change) =>
  existsSync(join(project.root, path)) && change(join(project.root, path));
const ACTIONS = {
  write: (project, path, text) => project.write({ [path]: text }),
  remove: (project, path) => ifThere(project, path, Deno.removeSync),
  replace(project, path, text) {
    project.write({ [`${path}.tmp`]: text });
    Deno.renameSync(join(project.root, `${path}.tmp`), join(project.root, path));
  },
  rename: (project, path) =>
    ifThere(project, path, (from) => Deno.renameSync(from, join(project.root, "b.py"))),
  swapFolder(project, _, text) {
    ifThere(project, "pkg", (from) => Deno.renameSync(from, project.beside(crypto.randomUUID())));
    project.write({ "pkg/a.py": text });
  },
  commit(project) {
    project.git("add", "--all");
    project.git("commit", "--quiet", "--allow-empty", "-m", "work");
  },
  reset: (project) => project.git("reset", "--quiet", "--hard"),
};

for (const role of ["command", "mcp"]) {
  Deno.test(`after each of any edits, the graph of a ${role} process equals a fresh one`, async () => {
    const edit = fc.tuple(
      fc.constantFrom("write", "write", ...Object.keys(ACTIONS)),
      PATHS,
      SOURCES,
    );
    await fc.assert(
      fc.asyncProperty(fc.array(edit, { minLength: 8, maxLength: 8 }), async (edits) => {
        // What stays makes the edits small beside the base, so that they are stored as a layer.
        using project = folder({
          "big.md": Array.from({ length: 3000 }, (_, i) => `word${i}`).join("\n"),
        });
        await using server = inProcess(project.root, {}, role);
        await server.view();
        for (const [action, path, text] of edits) {
          if (role === "mcp") await untilWatching(server);
          ACTIONS[action](project, path, text);
          await using command = inProcess(project.root);
          const updated = await exported(role === "mcp" ? server : command);
          await using fresh = inProcess(project.root, {
            storeDirectory: project.beside(crypto.randomUUID()),
          });
          assert.equal(updated, await exported(fresh));
        }
      }),
      { seed: 2, numRuns: 4, endOnFailure: true },
    );
  });
}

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

Deno.test("of processes that start together, one parses and the others wait for it", async () => {
  using project = folder(CART);
  const results = await Promise.all(
    [1, 2, 3].map(() => command(["index", "--json"], { cwd: project.root })),
  );
  assert.deepEqual(results.map(({ stdout }) => JSON.parse(stdout).files_parsed).sort(), [0, 0, 5]);
});

Deno.test("a new worktree parses only what the others have not seen, and answers for itself", async () => {
  using project = folder();
  const [main, topic] = [project.beside("main"), project.beside("topic")];
  project.write(CART);
  ACTIONS.commit(project);
  project.git("clone", "--quiet", ".", main);
  project.git("-C", main, "worktree", "add", "--quiet", "-b", "topic", topic);
  const ask = async (cwd, ...args) => (await command(args, { cwd })).stdout;
  Deno.writeTextFileSync(join(topic, "extra.py"), "def only_here(): pass\n");
  assert.match(await ask(main, "index"), /5 files \(5 new or changed/);
  assert.match(await ask(topic, "index"), /6 files \(1 new or changed/);
  assert.match(await ask(topic, "node", "only_here"), /^topic topic@[^]*extra.py/);
  assert.equal(await ask(main, "node", "only_here"), "");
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
