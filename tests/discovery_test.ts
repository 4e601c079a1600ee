import * as fc from "fast-check";
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { exportRecords } from "../src/graph/export.ts";
import { discover } from "../src/indexing/discovery.ts";
import { MAX_FILE_BYTES } from "../src/indexing/reading.ts";
import { idsIn } from "./support/graph.ts";
import { folder, inProcess } from "./support/project.ts";
import { SHOP_FILES } from "./support/shop.ts";

const IGNORING = {
  ".gitignore": "/top.py\nmade/*\n!made/kept.py\nclosed/\n!closed/inner.py\n*.gen.py\n",
  "top.py": "",
  "made/lost.py": "",
  "made/kept.py": "",
  "closed/inner.py": "",
  "a.gen.py": "",
  "deep/.gitignore": "\uFEFF!b.gen.py\r\nout/\r\n",
  "deep/top.py": "",
  "deep/b.gen.py": "",
  "deep/out/x.py": "",
  "out/x.py": "",
  "vendor/build/target.py": "",
  "node_modules/dep/index.js": "",
  "deep/__pycache__/x.py": "",
  "old notes/größe.py": "",
};

for (const git of [true, false]) {
  Deno.test(`ignore rules hold ${git ? "in" : "outside"} a git repository`, async () => {
    using project = folder(IGNORING, { git });
    await using api = inProcess(project.root);
    assert.deepEqual((await api.view()).graph.paths, [
      ".gitignore",
      "deep/.gitignore",
      "deep/b.gen.py",
      "deep/top.py",
      "made/kept.py",
      "old notes/größe.py",
      "out/x.py",
      "vendor/build/target.py",
    ]);
  });
}

Deno.test("a plain folder lists the same files as git, for any ignore rules", async () => {
  const paths = ["a.py", "b.txt", "d/a.py", "d/b.txt", "d/e/a.py", "e/d/b.txt", "e/a.py"];
  const pattern = fc.tuple(
    fc.constantFrom("", "!"),
    fc.constantFrom(
      "a.py",
      "/a.py",
      "*.txt",
      "d",
      "d/",
      "d/*",
      "e/",
      "**/e/a.py",
      "/d/e",
      "*",
      "*/",
    ),
  );
  const rules = fc.array(pattern, { maxLength: 4 }).map((lines) =>
    lines.map((line) => line.join("")).join("\n")
  );
  using inGit = folder(Object.fromEntries(paths.map((path) => [path, ""])));
  using plain = folder(Object.fromEntries(paths.map((path) => [path, ""])), { git: false });
  const found = async (project, ignores) => {
    project.write(ignores);
    return (await discover(project.root, project.beside("store"))).files.map(({ path }) => path);
  };
  await fc.assert(
    fc.asyncProperty(fc.record({ ".gitignore": rules, "d/.gitignore": rules }), async (ignores) => {
      assert.deepEqual(await found(plain, ignores), await found(inGit, ignores));
    }),
    { seed: 1, numRuns: 150 },
  );
});

Deno.test("a tracked file is indexed even if ignored, and a deleted one is not", async () => {
  using project = folder({ "kept.py": "", "gone.py": "" });
  project.git("add", ".");
  project.write({ ".gitignore": "*.py\n", "gone.py": null, "new.py": "" });
  await using api = inProcess(project.root);
  assert.deepEqual((await api.view()).graph.paths, [".gitignore", "kept.py"]);
});

Deno.test("status says what was skipped or partly parsed, and no secret is stored", async () => {
  const key = `-----BEGIN RSA ${"PRIVATE"} KEY-----\n${"hunterTwoSecret".repeat(4)}\n`;
  using project = folder({
    "ok.py": `KEY = """${key}"""\ndef fine(): pass\n`,
    "half.py": "def before(): pass\n\n) $ (\n\ndef after(): pass\n",
    ".env": "TOKEN=hunterTwoSecret\n",
    "config/.env.production": "TOKEN=hunterTwoSecret\n",
    "notes.txt": key,
    "logo.png": new Uint8Array([137, 80, 0, 1]),
    "app.min.js": "function a(){}",
    "bundle.js": "function a(){};".repeat(500),
    "huge.py": "#\n".repeat(MAX_FILE_BYTES),
    "sub/inner.py": "",
  });
  project.git("init", "--quiet", "sub");
  await using api = inProcess(project.root);
  const { skipped, partly_parsed } = await api.ask("status");
  assert.deepEqual(Object.fromEntries(skipped.map(({ path, reason }) => [path, reason])), {
    ".env": "likely secret",
    "app.min.js": "minified",
    "bundle.js": "minified",
    "config/.env.production": "likely secret",
    "huge.py": "larger than 2 MiB",
    "logo.png": "binary",
    "notes.txt": "likely secret",
    "sub": "nested repository",
  });
  assert.deepEqual(partly_parsed, [{ path: "half.py", reason: "syntax not understood at line 3" }]);
  assert.match(
    await api.text("status"),
    /skipped: 8\n[^]*logo\.png: binary[^]*partly parsed: 1\n {2}half\.py/,
  );
  assert.match((await api.ask("node", { symbol: "KEY" })).source, /^2 \*{60}$/m);
  assert.equal((await api.ask("search", { query: "before" })).total, 1);
  assert.deepEqual((await api.ask("explore", { query: "hunterTwoSecret" })).files, []);
});

Deno.test("a worktree inside the repository is no second copy, and answers for itself", async () => {
  using project = folder({ "app.py": "def first(): pass\n" });
  project.git("add", ".");
  project.git("commit", "-qm", "first");
  project.git("worktree", "add", "--quiet", "trees/fix");
  project.write({ "trees/fix/app.py": "def second(): pass\n" });
  await using outer = inProcess(project.root);
  await using inner = inProcess(join(project.root, "trees/fix"));
  assert.deepEqual(idsIn((await outer.view()).graph), ["app", "app.first"]);
  assert.deepEqual(idsIn((await inner.view()).graph), ["app", "app.second"]);
});

Deno.test("links are not followed, nor is a tracked folder that became one", async () => {
  using outside = folder({ "lib/secret.py": "def hidden(): pass\n" }, { git: false });
  using project = folder({ "lib/secret.py": "", "a.py": "" });
  project.git("add", ".");
  project.write({ lib: null });
  Deno.symlinkSync(join(outside.root, "lib"), join(project.root, "lib"));
  Deno.symlinkSync(join(outside.root, "lib/secret.py"), join(project.root, "b.py"));
  await using api = inProcess(project.root);
  assert.deepEqual((await api.view()).graph.paths, ["a.py"]);
  assert.deepEqual((await api.ask("status")).skipped, [{ path: "b.py", reason: "link" }, {
    path: "lib",
    reason: "link",
  }]);
});

Deno.test("a BOM, CRLF, CR or UTF-16 gives the same graph and the same source", async () => {
  const clean = { ...SHOP_FILES, "é/naïve.py": 'def grüße():\n    return "🙂" + grüße()\n' };
  const answers = [];
  for (
    const encode of [
      (text) => text,
      (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
      (text) => text.replaceAll("\n", "\r"),
      (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
    ]
  ) {
    using project = folder(
      Object.fromEntries(Object.entries(clean).map(([path, text]) => [path, encode(text)])),
    );
    await using api = inProcess(project.root);
    answers.push([
      [...exportRecords((await api.view()).graph)],
      await api.ask("explore", { query: "grüße rebate" }),
    ]);
  }
  assert.match(answers[0][1].text, /🙂/);
  assert.deepEqual(answers.slice(1), [answers[0], answers[0], answers[0]]);
});

Deno.test("Latin-1 bytes cost no symbol and shift no line", async () => {
  using project = folder({ "old.py": Buffer.from('DISH = "purée"\ndef menu(): pass\n', "latin1") });
  await using api = inProcess(project.root);
  assert.equal((await api.ask("node", { symbol: "menu" })).source, "2 def menu(): pass");
});

Deno.test("the less common endings are parsed, and other text is searchable", async () => {
  const sources = {
    "a.pyi": "def one(): ...",
    "b.cts": "function two() {}",
    "c.mjs": "function three() {}",
    "d.CC": "void four() {}",
    "e.h": "namespace n { inline void five() {} }",
    "Rakefile": "def six; end",
  };
  using project = folder({
    ...sources,
    "deploy.yaml": "retryLimit: 3\n",
    "Main.kt": "fun launchRocket() {}\n",
  });
  await using api = inProcess(project.root);
  for (const query of "one two three four five six".split(" ")) {
    assert.equal((await api.ask("search", { query, kind: "function" })).total, 1, query);
  }
  assert.match(
    (await api.ask("explore", { query: "retry limit" })).text,
    /deploy\.yaml:1\n1 retryLimit: 3/,
  );
  assert.equal((await api.ask("explore", { query: "launching rockets" })).files[0], "Main.kt");
});

Deno.test("a repository that git cannot list is an error, not a different set of files", async () => {
  using project = folder({ "a.py": "", ".git/index": "damaged" });
  await using api = inProcess(project.root);
  await assert.rejects(api.view(), /Cannot list the files of .*index/);
});
