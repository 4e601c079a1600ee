/** `changes` and `affected`, on real git repositories. */
import * as fc from "fast-check";
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { renderReport, reportDraft, reportSchema } from "../src/changes/report.ts";
import { affectedSchema } from "../src/changes/schema.ts";
import { command, folder, inProcess, mcpClient, server } from "./support/project.ts";
import { commit, SHOP } from "./support/repositories.ts";

const edit = (path, from, to) => ({ [path]: SHOP[path].replace(from, to) });
const symbolsOf = ({ symbols }) => symbols.items.map(({ status, id }) => `${status} ${id}`);
const filesOf = ({ files }) => files.items.map(({ status, path }) => `${status} ${path}`);
const placesOf = ({ items }) => items.map(({ file, line }) => `${file}:${line}`);
const testsOf = ({ tests }) => (tests.items ?? tests).map(({ file }) => file);
const NEW_PARAMETER = edit("shop/tax.py", "def rate(country):", "def rate(country, year):");

Deno.test("the work tree's change has staged, unstaged and untracked files", async () => {
  using project = commit(folder(SHOP));
  await using api = inProcess(project.root);
  assert.match(await api.text("changes"), /HEAD → work tree\nno changes$/);

  project.write(edit("shop/tax.py", "0.2", "0.25"));
  project.git("add", ".");
  project.write({
    ...edit(
      "shop/cart.py",
      "class Cart:\n",
      "class Cart:\n    def clear(self):\n        self.items = []\n\n",
    ),
    "shop/new thing.py": "def fresh():\n    return 1\n",
    "shop/report.py": null,
  });
  const report = reportSchema().parse(await api.ask("changes"));
  assert.deepEqual(filesOf(report), [
    "modified shop/cart.py",
    "added shop/new thing.py",
    "deleted shop/report.py",
    "modified shop/tax.py",
  ]);
  assert.deepEqual(symbolsOf(report), [
    "added shop.cart.Cart.clear",
    "added shop.cart.Cart.items",
    "added shop.new thing.fresh",
    "removed shop.report.summary",
    "changed shop.tax.rate",
  ]);
  assert.deepEqual(report.untested.items.map(({ id }) => id), [
    "shop.cart.Cart.clear",
    "shop.new thing.fresh",
  ]);
  assert.deepEqual(report.owners, ["@shop", "@finance"]);
  assert.deepEqual([report.reach.symbols, report.reach.files], [2, 2]);
  assert.deepEqual(testsOf(report).slice(0, 2).sort(), ["tests/test_cart.py", "tests/test_tax.py"]);
  assert.ok(!testsOf(report).includes("tests/test_mail.py"));
  const cut = await api.ask("changes", { limit: 1 });
  assert.deepEqual([cut.files.total, cut.files.items.length], [4, 1]);
});

Deno.test("comments, moves, line ends and a touch change no code", async () => {
  using project = commit(folder(SHOP));
  await using api = inProcess(project.root);
  project.write({
    "shop/cart.py": `\uFEFF${SHOP["shop/cart.py"].replaceAll("\n", "\r\n")}`,
    "shop/mail.py": SHOP["shop/mail.py"],
    "shop/tax.py": `\n\n${SHOP["shop/tax.py"].replace("0.2", "0.2  # By law.")}`,
  });
  const report = await api.ask("changes");
  assert.deepEqual(report.symbols.items.map(({ id, cosmetic }) => [id, cosmetic]), [[
    "shop.tax.rate",
    true,
  ]]);
  assert.deepEqual([filesOf(report), report.risk_level, report.reach.symbols], [
    ["modified shop/tax.py"],
    "low",
    0,
  ]);
});

Deno.test("a changed signature lists the callers that still have the old arguments", async () => {
  using project = commit(folder(SHOP));
  await using api = inProcess(project.root);
  project.write({
    ...NEW_PARAMETER,
    ...edit("shop/cart.py", "            country,\n", "            country,\n            2030,\n"),
  });
  const [signature] = (await api.ask("changes")).signatures.items;
  assert.deepEqual([signature.before, signature.after, signature.compatible], [
    "def rate(country)",
    "def rate(country, year)",
    false,
  ]);
  assert.deepEqual([signature.callers_updated, placesOf(signature.callers_not_updated)], [1, [
    "shop/report.py:5",
    "tests/test_tax.py:5",
  ]]);

  project.write(
    edit("shop/tax.py", "rate(country)", "rate(\n    country,\n    year=None,  # (optional\n)"),
  );
  assert.match(
    await api.text("changes"),
    /\+ def rate\(country, year=None\)\n {4}all callers: 1 updated, 2 still fitting/,
  );
  project.write(edit("shop/tax.py", "rate(country)", "rate(\n    country,\n)"));
  assert.equal((await api.ask("changes")).signatures.total, 0);
});

Deno.test("a call whose arguments still fit is told from one whose do not", async () => {
  const calls = ["f(1)", 'f("a, b", 2)', "f(1, c=3)", "f(1, b=2)", "f(*all)", "f((1, 2))"];
  const define = (parameters) => ({ "a.py": `def f(${parameters}):\n    pass\n` });
  using project = commit(
    folder({ ...define("a, b=1, c=2"), "b.py": `from a import f\n${calls.join("\n")}\n` }),
  );
  await using api = inProcess(project.root);
  for (
    const [parameters, misfits] of Object.entries({
      "a, c=2": ['f("a, b", 2)', "f(1, b=2)", "f(*all)"],
      "a, b, c=2": ["f(1)", "f(1, c=3)", "f(*all)", "f((1, 2))"],
      "a, *, b=1, c=2": ['f("a, b", 2)', "f(*all)"],
      "a: dict[str, int], b: int = 5, c=2, **rest": [],
      "a, b=1, c=2, *, d": calls,
    })
  ) {
    project.write(define(parameters));
    const { items } = (await api.ask("changes")).signatures.items[0].callers_not_updated;
    assert.deepEqual([items.length, items.filter(({ fits }) => !fits).map(({ text }) => text)], [
      6,
      misfits,
    ], parameters);
  }
});

Deno.test("a renamed parameter fits, and swapped ones do not", async () => {
  const define = (parameters, before) => ({
    "a.ts": `export const o = { ${before}f(${parameters}) {} };\no.f(1, 2);\n`,
  });
  using project = commit(folder(define("a: number, b: number", "")));
  await using api = inProcess(project.root);
  for (const [parameters, fitting] of [["a: number, _b: number", 1], ["b: number, a: number", 0]]) {
    project.write(define(parameters, "x: 1, "));
    const [{ after, callers_fitting, callers_not_updated }] =
      (await api.ask("changes")).signatures.items;
    assert.deepEqual([after, callers_fitting, callers_not_updated.total], [
      `f(${parameters})`,
      fitting,
      1,
    ]);
  }
});

Deno.test("a member that another type lacks is no use of a removed one", async () => {
  using project = commit(
    folder({
      "a.py": "class A:\n    def size(self):\n        pass\n",
      "b.py": "class B:\n    pass\n",
    }),
  );
  await using api = inProcess(project.root);
  project.write({ "a.py": "class A:\n    pass\n", "b.py": "class B:\n    pass\n\nB().size()\n" });
  assert.equal((await api.ask("changes")).dangling.total, 0);
});

/** The callee's file, its old and new header, and a file with a call that stays on line 2. */
const SIGNATURES = {
  go: [
    ["a.go", "package p\nfunc (c *C) Add(a int) int {\n\treturn a\n}\ntype C struct{}\n"],
    "func (c *C) Add(a int) int",
    "func (c *C) Add(a, b int) int",
    ["b.go", "package p\nfunc use(c *C) { c.Add(1) }\n"],
  ],
  java: [
    [
      "A.java",
      "class A {\n  static int add(int a) { return a; }\n  static int add(String s, int a, int b) { return a; }\n}\n",
    ],
    "static int add(int a)",
    "static int add(int a, int b)",
    ["B.java", "class B {\n  int use() { return A.add(1); }\n}\n"],
  ],
  typescript: [
    ["a.ts", "export const add = (a: number): number => a;\n"],
    "export const add = (a: number): number",
    "export const add = (a: string): number",
    ["b.ts", 'import { add } from "./a";\nadd(1);\n'],
  ],
  javascript: [
    ["a.js", "export function add(a) {\n  return a;\n}\n"],
    "export function add(a)",
    "export function add(a, b)",
    ["b.js", 'import { add } from "./a.js";\nadd(1);\n'],
  ],
  rust: [
    ["src/lib.rs", "mod b;\npub fn add<T: Fn(u8)>(a: T) -> u8 {\n    1\n}\n"],
    "pub fn add<T: Fn(u8)>(a: T) -> u8",
    "pub fn add<T: Fn(u8)>(a: T, b: u8) -> u8",
    ["src/b.rs", "use crate::add;\nfn f() { add(g); }\n"],
  ],
  ruby: [
    ["a.rb", "module A\n  def self.add a\n    puts(a)\n  end\nend\n"],
    "def self.add a",
    "def self.add a, b",
    ["b.rb", "require_relative 'a'\nA.add 1\n"],
  ],
  c: [["a.c", "int add(int a)\n{\n  return a;\n}\n"], "int add(int a)", "int add(int a, int b)", [
    "b.c",
    "\nint use(void) { return add(1); }\n",
  ]],
  csharp: [
    ["A.cs", "class A {\n  public static int Add(int a) => a;\n}\n"],
    "public static int Add(int a)",
    "public static int Add(int a, int b)",
    ["B.cs", "class B {\n  int Use() => A.Add(1);\n}\n"],
  ],
};

Deno.test("signatures are read in every language", async (t) => {
  const cases = Object.entries(SIGNATURES);
  const files = cases.flatMap(([name, [callee, , , caller]]) =>
    [callee, caller].map(([path, text]) => [`${name}/${path}`, text])
  );
  using project = commit(
    folder({ ...Object.fromEntries(files), "rust/Cargo.toml": '[package]\nname = "a"\n' }),
  );
  await using api = inProcess(project.root);
  for (const [name, [[path, text], before, after]] of cases) {
    project.write({ [`${name}/${path}`]: text.replace(before, after) });
  }
  const { items } = (await api.ask("changes")).signatures;
  for (const [name, [, before, after, [caller]]] of cases) {
    await t.step(name, () => {
      const own = items.filter(({ file }) => file.startsWith(`${name}/`));
      assert.deepEqual(
        own.map((
          one,
        ) => [one.before, one.after, one.compatible, placesOf(one.callers_not_updated)]),
        [[before, after, false, [`${name}/${caller}:2`]]],
      );
    });
  }
});

Deno.test("an override that keeps the old parameters is named, though it overrides no more", async () => {
  const base = "interface Shape { int area(int scale); }\n";
  using project = commit(
    folder({
      "Shape.java": base,
      "Box.java": "class Box implements Shape {\n  public int area(int scale) { return 1; }\n}\n",
    }),
  );
  await using api = inProcess(project.root);
  project.write({ "Shape.java": base.replace("scale", "scale, int unit") });
  assert.deepEqual(placesOf((await api.ask("changes")).signatures.items[0].overrides_not_updated), [
    "Box.java:2",
  ]);
});

Deno.test("uses of a removed symbol or a renamed file dangle, and a namesake's do not", async () => {
  using project = commit(folder({ ...SHOP, "other.py": "from vendor import rate\n\nrate(1)\n" }));
  await using api = inProcess(project.root);
  project.write(edit("shop/tax.py", "def rate", "def vat"));
  const removed = await api.ask("changes");
  assert.equal(removed.risk_level, "high");
  assert.deepEqual(removed.dangling.items.map(({ id, uses }) => [id, placesOf(uses)]), [[
    "shop.tax.rate",
    [
      "shop/cart.py:1",
      "shop/cart.py:6",
      "shop/report.py:1",
      "shop/report.py:5",
      "tests/test_tax.py:1",
      "tests/test_tax.py:5",
    ],
  ]]);
  assert.equal(testsOf(removed)[0], "tests/test_tax.py");

  project.write({
    "shop/tax.py": SHOP["shop/tax.py"],
    "shop/mail.py": null,
    "shop/post.py": SHOP["shop/mail.py"],
  });
  const renamed = await api.ask("changes");
  assert.deepEqual(
    renamed.files.items.map(({ path, status, old_path }) => [path, status, old_path]),
    [["shop/post.py", "renamed", "shop/mail.py"]],
  );
  assert.equal(renamed.symbols.total, 0);
  assert.deepEqual(renamed.dangling.items.flatMap(({ uses }) => placesOf(uses)), [
    "tests/test_mail.py:1",
    "tests/test_mail.py:5",
  ]);
  assert.deepEqual(testsOf(renamed), ["tests/test_mail.py"]);
  project.write(edit("tests/test_mail.py", "shop.mail", "shop.post"));
  assert.equal((await api.ask("changes")).dangling.total, 0);
});

Deno.test("code that moves to a dependency leaves nothing dangling", async () => {
  const user = (module) => `from ${module} import (\n    chain,\n)\n\ndef use():\n    chain(1)\n`;
  using project = commit(
    folder({ "own.py": "def chain(a):\n    pass\n", "a.py": user("own"), "b.py": user("own") }),
  );
  await using api = inProcess(project.root);
  project.write({ "own.py": null, "a.py": user("itertools") });
  assert.deepEqual(
    (await api.ask("changes")).dangling.items.flatMap(({ uses }) => placesOf(uses)),
    ["b.py:1", "b.py:2", "b.py:6"],
  );
});

Deno.test("a commit or a range is described as it ends, whatever is on disk", async () => {
  using project = commit(folder(SHOP));
  await using api = inProcess(project.root);
  project.git("checkout", "-q", "-b", "feature");
  commit(project, NEW_PARAMETER);
  commit(project, edit("shop/report.py", '"de"', '"de", 2030'));
  project.git("checkout", "-q", "main");
  commit(project, edit("shop/mail.py", "sent", "posted"));
  project.write({ "scratch.py": "from shop.tax import rate\nrate(1)\n" });
  const graph = (await api.view()).graph;
  const callers = async (input) =>
    placesOf((await api.ask("changes", input)).signatures.items[0].callers_not_updated);

  assert.deepEqual(await callers({ commit: "feature~1" }), [
    "shop/cart.py:6",
    "shop/report.py:5",
    "tests/test_tax.py:5",
  ]);
  assert.deepEqual(await callers({ commit: "main...feature" }), [
    "shop/cart.py:6",
    "tests/test_tax.py:5",
  ]);
  const changed = async (input) =>
    (await api.ask("changes", input)).files.items.map(({ path }) => path);
  assert.deepEqual(await changed({ commit: "main..feature" }), [
    "shop/mail.py",
    "shop/report.py",
    "shop/tax.py",
  ]);
  assert.deepEqual(await changed({ base: "main", commit: "feature" }), [
    "shop/report.py",
    "shop/tax.py",
  ]);
  assert.deepEqual(await changed({ base: "feature" }), ["scratch.py", "shop/mail.py"]);
  assert.deepEqual(await changed({ commit: "main~1" }), Object.keys(SHOP).sort());
  assert.match(
    (await api.ask("changes", { commit: "feature" })).target,
    /^\w{7} \(not the work tree\)$/,
  );
  assert.equal((await api.view()).graph, graph);
  project.write({ "scratch.py": null });
  assert.match((await api.ask("changes", { commit: "HEAD" })).target, /^\w{7}$/);
});

Deno.test("before the first commit, below the top, and outside git", async () => {
  using project = folder(SHOP);
  await using api = inProcess(project.root);
  project.git("add", "shop/tax.py");
  assert.deepEqual(
    filesOf(await api.ask("changes")),
    Object.keys(SHOP).sort().map((path) => `added ${path}`),
  );

  commit(project);
  project.write({ ...NEW_PARAMETER, "tests/test_mail.py": null, "shop/b.py": "" });
  await using below = inProcess(join(project.root, "shop"));
  assert.deepEqual(filesOf(await below.ask("changes")), ["added b.py", "modified tax.py"]);
  commit(project);
  assert.deepEqual(filesOf(await below.ask("changes", { commit: "HEAD" })), [
    "added b.py",
    "modified tax.py",
  ]);

  using plain = folder(SHOP, { git: false });
  await using outside = inProcess(plain.root);
  await assert.rejects(outside.ask("changes"), { status: 400, message: /in no git repository/ });
  assert.equal(
    testsOf(await outside.ask("affected", { files: ["shop/tax.py"] }))[0],
    "tests/test_tax.py",
  );
});

Deno.test("an index that is not kept up to date does not hide the change", async () => {
  using project = commit(folder(SHOP));
  await using api = inProcess(project.root, { autoindex: false });
  await api.ask("index");
  project.write({
    ...NEW_PARAMETER,
    "late.py": "from shop.tax import rate\nrate(1, 2)\n",
    "shop/report.py": null,
  });
  const report = await api.ask("changes");
  assert.deepEqual(filesOf(report), [
    "added late.py",
    "deleted shop/report.py",
    "modified shop/tax.py",
  ]);
  assert.deepEqual(placesOf(report.signatures.items[0].callers_not_updated), [
    "shop/cart.py:6",
    "tests/test_tax.py:5",
  ]);
});

Deno.test("a bad ref is refused, and a shallow clone says what it lacks", async () => {
  using project = commit(commit(folder(SHOP)), NEW_PARAMETER);
  await using api = inProcess(project.root);
  for (const base of ["--output=x", "a\nHEAD"]) {
    await assert.rejects(api.ask("changes", { base }), { status: 422 });
  }
  for (const commit of ["nope", "HEAD..--output=x", "HEAD:shop/tax.py", "HEAD~9"]) {
    await assert.rejects(api.ask("changes", { commit }), {
      status: 404,
      message: /names no commit/,
    });
  }
  assert.ok(!existsSync(join(project.root, "x")));
  project.git("clone", "-q", "--depth=1", "--no-local", ".", project.beside("shallow"));
  await using shallow = inProcess(project.beside("shallow"));
  await assert.rejects(shallow.ask("changes", { commit: "HEAD" }), {
    status: 404,
    message: /shallow clone/,
  });
});

Deno.test(
  "git runs no program that the repository names",
  { ignore: Deno.build.os === "windows" },
  async () => {
    using project = commit(
      folder({ ...SHOP, ".gitattributes": "*.py filter=a.b diff=own\ntests/* filter=long\n" }),
    );
    await using api = inProcess(project.root);
    const marker = project.beside("ran");
    for (
      const key of [
        "filter.a.b.clean",
        "filter.long.process",
        "diff.own.textconv",
        "diff.own.command",
        "diff.external",
        "core.fsmonitor",
      ]
    ) {
      project.git("config", key, `touch '${marker}'; cat`);
    }
    project.git("config", "filter.a.b.required", "true");
    project.write(edit("shop/tax.py", "0.2", "0.3"));
    // An index as old as this makes git read every file.
    Deno.utimeSync(join(project.root, ".git/index"), 1000, 1000);
    assert.deepEqual(symbolsOf(await api.ask("changes")), ["changed shop.tax.rate"]);
    await api.ask("changes", { commit: "HEAD" });
    assert.ok(!existsSync(marker));
    project.git("diff", "--name-only", "--", "shop");
    assert.ok(existsSync(marker), "plain git would have run one");
  },
);

Deno.test("secrets never show, and other files that are not read are named", async () => {
  const key = (letter) =>
    `-----BEGIN PRIVATE KEY-----\n${letter.repeat(64)}\n-----END PRIVATE KEY-----`;
  const files = (letter) => ({
    ".env": `TOKEN=${letter.repeat(20)}\n`,
    "deploy.txt": key(letter),
    "auth.py": `def sign(${letter.toLowerCase()}, key="""${key(letter)}"""):\n    pass\n`,
    "logo.png": `\0${letter}`,
  });
  using project = commit(folder({ ...files("Q"), "same.png": "\0" }));
  await using api = inProcess(project.root);
  project.write({ ...files("Z"), "same.png": "\0" });
  const reports = [await api.ask("changes")];
  commit(project);
  for (const report of [...reports, await api.ask("changes", { commit: "HEAD" })]) {
    assert.deepEqual([report.secret_files, report.skipped.items, report.signatures.total], [2, [{
      path: "logo.png",
      reason: "binary",
    }], 1]);
    assert.doesNotMatch(JSON.stringify(report), /QQQQ|ZZZZ|\.env|deploy/);
  }
});

Deno.test("affected takes files, folders, fixtures and edited tests", async () => {
  using project = commit(folder({
    ...SHOP,
    "shop/db.py": "def connect():\n    return 1\n",
    "tests/conftest.py": "from shop.db import connect\n\ndef handle():\n    return connect()\n",
    "tests/test_orders.py": "def test_order(handle):\n    assert handle\n",
  }));
  await using api = inProcess(project.root);
  const affected = async (...files) =>
    testsOf(await api.ask("affected", files.length ? { files } : {}));
  project.write({ "README.md": "Send mail\n", ".github/workflows/tax.yml": "on: push\n" });
  assert.deepEqual(await affected(), []);
  assert.deepEqual(await affected("./shop/mail.py"), ["tests/test_mail.py"]);
  assert.deepEqual(await affected(join(project.root, "shop/db.py")), ["tests/test_orders.py"]);
  assert.equal((await affected("shop")).length, 4);
  const { tests } = await api.ask("affected", { files: ["shop/tax.py"], all: true });
  assert.deepEqual(tests.slice(0, 2).map(({ file, reasons }) => [file, reasons[0]]), [
    ["tests/test_tax.py", "uses rate"],
    ["tests/test_cart.py", "reaches rate through Cart.total"],
  ]);
  assert.deepEqual(
    (await api.ask("affected", { files: ["shop/mail.py", "gone.py"] })).unknown_files,
    ["gone.py"],
  );
  await assert.rejects(affected("shop/typo.py"), { status: 404 });
  await assert.rejects(affected("../x.py"), { status: 403 });
  project.write(edit("tests/test_mail.py", "assert", "assert not"));
  assert.deepEqual(await affected(), ["tests/test_mail.py"]);
});

Deno.test("history leads to a test that nothing else does", async () => {
  using project = commit(folder({ ...SHOP, "tests/test_e2e.py": "def test_it():\n    pass\n" }));
  await using api = inProcess(project.root);
  for (const n of [1, 2]) {
    commit(project, {
      "shop/report.py": `${SHOP["shop/report.py"]}# ${n}\n`,
      "tests/test_e2e.py": `def test_it():\n    assert ${n}\n`,
    });
  }
  const [first] = (await api.ask("affected", { files: ["shop/report.py"] })).tests;
  assert.deepEqual([first.file, first.reasons], ["tests/test_e2e.py", [
    "changed with report.py 2 times",
  ]]);
});

Deno.test("the command, REST and MCP give one answer", async () => {
  using project = commit(folder(SHOP));
  project.write(NEW_PARAMETER);
  const cwd = project.root;
  const report = JSON.parse((await command(["changes", "--json"], { cwd })).stdout);
  assert.deepEqual(symbolsOf(report), ["changed shop.tax.rate"]);
  assert.equal(report.commands[0].command, `pytest ${testsOf(report).join(" ")}`);
  const lines = `${testsOf(report).join("\n")}\n`;
  assert.equal(
    (await command(["affected", "--stdin"], { cwd, input: "shop/tax.py\r\n" })).stdout,
    lines,
  );
  assert.equal((await command(["affected", "--stdin"], { cwd, input: "" })).stdout, "");
  assert.equal((await command(["changes", "--base", "nope"], { cwd })).code, 1);

  await using http = await server({ cwd });
  assert.deepEqual((await http.post("/changes", { repo_path: cwd })).body, report);
  const query = new URLSearchParams({ repo_path: cwd, files: "shop/tax.py" });
  assert.deepEqual(
    affectedSchema().parse((await http.get(`/affected?${query}`)).body).tests,
    report.tests.items,
  );
  assert.equal((await http.post("/changes", { repo_path: cwd, base: "-p" })).status, 422);

  await using mcp = await mcpClient({ cwd, env: { REPOGRAPH_MCP_TOOLS: "agent,affected" } });
  assert.equal((await mcp.call("changes")).content[0].text, renderReport(report));
  assert.equal((await mcp.call("affected")).content[0].text, lines.trim());
});

Deno.test("a draft, the work tree and a commit of one edit agree with a model and each other", async () => {
  using project = commit(
    folder({ "tests/test_a.py": "from a import f0\n\ndef test_f():\n    f0(1)\n" }),
  );
  await using api = inProcess(project.root);
  const names = ["f0", "f1", "f2", "f3"];
  const definition = fc.record({
    parameters: fc.constantFrom("x", "x, y"),
    value: fc.nat(1),
    calls: fc.constantFrom(...names),
  });
  const module = fc.dictionary(fc.constantFrom(...names), definition, { noNullPrototype: true });
  const textOf = (all) =>
    `import os\n${
      Object.entries(all).map(([name, { parameters, value, calls }]) =>
        `\ndef ${name}(${parameters}):\n    return ${calls}(${value})\n`
      ).join("")
    }`;
  const gist = ({ symbols, signatures, dangling, reach, untested, files }) => ({
    symbols,
    signatures,
    dangling,
    reach,
    untested,
    files,
  });
  await fc.assert(
    fc.asyncProperty(module, module, async (before, after) => {
      commit(project, { "a.py": textOf(before) });
      const draft = await api.read((view) =>
        reportDraft(view, [{ path: "a.py", before: textOf(before), after: textOf(after) }])
      );
      const differs = (name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]);
      assert.deepEqual(
        symbolsOf(draft).sort(),
        names.filter(differs).map((name) =>
          `${!before[name] ? "added" : after[name] ? "changed" : "removed"} a.${name}`
        ).sort(),
      );
      const isUsed = (name) =>
        name === "f0" || Object.values(after).some(({ calls }) => calls === name);
      assert.deepEqual(
        draft.dangling.items.map(({ id }) => id).sort(),
        names.filter((name) => before[name] && !after[name] && isUsed(name)).map((name) =>
          `a.${name}`
        ),
      );
      project.write({ "a.py": textOf(after) });
      assert.deepEqual(gist(await api.ask("changes")), gist(draft));
      commit(project);
      project.write({ "a.py": null });
      assert.deepEqual(gist(await api.ask("changes", { commit: "HEAD" })), gist(draft));
    }),
    { seed: 7, numRuns: 30 },
  );
});
