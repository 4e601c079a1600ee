import assert from "node:assert/strict";
import { join } from "node:path";
import { idsIn } from "./support/graph.ts";
import { folder, inProcess, programsRun, untilWatching } from "./support/project.ts";

const defines = (name) => `def ${name}(): pass\n`;
const functions = async (api) =>
  idsIn((await api.view()).graph).filter((id) => /\.\w{3}$/.test(id)).join(" ");
const test = (name, fn) => Deno.test({ name, fn, ignore: Deno.build.os !== "linux" });

test("a watched save is seen at once, without a listing, even at the same size and time", async () => {
  using project = folder({ "a.py": defines("one") });
  await using api = inProcess(project.root, {}, "mcp");
  await untilWatching(api);
  const path = join(project.root, "a.py");
  const { mtime } = Deno.statSync(path);
  for (const name of ["two", "six", "ten", "two"]) {
    project.write({ "a.py": defines(name) });
    Deno.utimeSync(path, mtime, mtime);
    assert.equal(await programsRun(async () => assert.equal(await functions(api), `a.${name}`)), 0);
  }
});

/** Each step changes the disk and gives the functions that must be known right after. */
const STEPS = {
  "a file in a folder that was empty": [
    [({ root }) => Deno.mkdirSync(join(root, "x/y"), { recursive: true }), "a.one"],
    [(project) => project.write({ "x/y/b.py": defines("two") }), "a.one x.y.b.two"],
  ],
  "a file in a folder that was deleted and made again": [
    [(project) => project.write({ "x/b.py": defines("two") }), "a.one x.b.two"],
    [
      (project) => project.write({ x: null, "x/b.py": defines("two") }),
      "a.one x.b.two",
    ],
    [(project) => project.write({ "x/b.py": defines("six") }), "a.one x.b.six"],
  ],
  "a folder that is no longer ignored": [
    [(project) => project.write({ ".gitignore": "x/", "x/b.py": defines("two") }), "a.one"],
    [(project) => project.write({ ".gitignore": "" }), "a.one x.b.two"],
    [(project) => project.write({ "x/b.py": defines("six") }), "a.one x.b.six"],
  ],
  "an ignored file that becomes tracked": [
    [(project) => project.write({ ".gitignore": "x/", "x/b.py": defines("two") }), "a.one"],
    [(project) => project.git("add", "--force", "x/b.py"), "a.one x.b.two"],
    [(project) => project.write({ "x/b.py": defines("six") }), "a.one x.b.six"],
  ],
  "a tracked file in an ignored folder that is made anew": [
    [(project) => {
      project.write({ ".gitignore": "x/", "x/b.py": defines("two") });
      project.git("add", "--force", "x/b.py");
    }, "a.one x.b.two"],
    [(project) => project.write({ x: null }), "a.one"],
    [({ root }) => Deno.mkdirSync(join(root, "x")), "a.one"],
    [(project) => project.write({ "x/b.py": defines("six") }), "a.one x.b.six"],
  ],
  "a nested repository come and go": [
    [(project) => project.write({ "x/b.py": defines("two") }), "a.one x.b.two"],
    [(project) => project.git("init", "--quiet", "x"), "a.one"],
    [(project) => project.write({ "x/.git": null }), "a.one x.b.two"],
  ],
  "a change to git's own excludes": [[
    (project) => project.write({ ".git/info/exclude": "a.py" }),
    "",
  ]],
  "a file that is replaced by a link": [[({ root }) => {
    Deno.symlinkSync("/nowhere", join(root, "link"));
    Deno.renameSync(join(root, "link"), join(root, "a.py"));
  }, ""]],
  "more events than are kept": [
    [(project) => {
      for (let i = 0; i < 3000; i++) {
        project.write({ "noise.txt": String(i), [`n${i % 600}.log`]: "" });
      }
      project.write({ "a.py": defines("two") });
    }, "a.two"],
    [(project) => project.write({ "a.py": defines("six") }), "a.six"],
  ],
  "an edit after the store was deleted": [
    [(project) => project.write({ ".repograph": null, "a.py": defines("two") }), "a.two"],
    [(project) => project.write({ "a.py": defines("six") }), "a.six"],
  ],
};

for (const [name, steps] of Object.entries(STEPS)) {
  test(`a watching server sees ${name}`, async () => {
    using project = folder({ "a.py": defines("one") });
    await using api = inProcess(project.root, {}, "mcp");
    for (const [change, expected] of steps) {
      await untilWatching(api);
      change(project);
      assert.equal(await functions(api), expected);
    }
  });
}

test("a commit and a new branch show in the next answer's heading", async () => {
  using project = folder({ "a.py": defines("one") });
  await using api = inProcess(project.root, {}, "mcp");
  for (
    const args of [["commit", "--allow-empty", "-m", "one"], [
      "commit",
      "--allow-empty",
      "-m",
      "two",
    ], ["branch", "-m", "topic/x"]]
  ) {
    await untilWatching(api);
    project.git(...args);
    const [commit, branch] = project.git("rev-parse", "HEAD", "--abbrev-ref", "HEAD").split("\n");
    assert.equal((await api.view()).checkout, `${branch}@${commit.slice(0, 7)}`);
  }
});

test("a write that no event reports is found by the safety sweep", async () => {
  using project = folder({ "a.py": defines("one") });
  Deno.linkSync(join(project.root, "a.py"), project.beside("alias"));
  await using api = inProcess(project.root, { sweepSeconds: 0.5 }, "mcp");
  await untilWatching(api);
  Deno.writeTextFileSync(project.beside("alias"), defines("two"));
  await new Promise((resolve) => setTimeout(resolve, 500));
  assert.equal(await functions(api), "a.two");
});

test("two tenants watch one folder, and a plain one", async () => {
  using project = folder({ "a.py": defines("one") }, { git: false });
  await using api = inProcess(project.root, {}, "mcp");
  const tenants = ["first", "second"].map((tenant) => ({ view: () => api.view(tenant) }));
  for (const name of ["two", "six"]) {
    for (const tenant of [...tenants, ...tenants]) await untilWatching(tenant);
    project.write({ [`${name}dir/b.py`]: "", "a.py": defines(name) });
    for (const tenant of tenants) assert.equal(await functions(tenant), `a.${name}`);
  }
});
