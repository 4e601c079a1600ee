import assert from "node:assert/strict";
import * as fc from "fast-check";
import ignore from "ignore";
import { Ownership, ownersOf } from "../src/knowledge/owners.ts";
import { folder, inProcess } from "./support/project.ts";

function check(text, expected) {
  const ownership = new Ownership(text);
  const owners = Object.keys(expected).map((
    path,
  ) => [path, ownership.ruleFor(path)?.owners.join(" ") ?? ""]);
  assert.deepEqual(Object.fromEntries(owners), expected);
  return ownership;
}

Deno.test("the last matching line of CODEOWNERS wins, and one without owners clears", () => {
  check(
    `* @all @org/team
    *.js @js #front end
    *.go go@example.com
    /build/out/ @build
    docs/* @docs
    apps/ @apps
    /apps/free
    **/logs @logs
    /lib/**/gen_?.c @gen
    /my\\ files/ @spaced
    /pages/\\[id\\].tsx @page
    /vendor/** @vendor
    /caf\u00e9/ @accent`,
    {
      "README": "@all @org/team",
      "a/b.js": "@js",
      "a/b.JS": "@all @org/team",
      "main.go": "go@example.com",
      "build/out/a/b.js": "@build",
      "x/build/out/a.js": "@js",
      "docs/a.js": "@docs",
      "docs/deep/a.js": "@js",
      "x/apps/y/a.js": "@apps",
      "apps": "@all @org/team",
      "apps/free/a.js": "",
      "apps/freedom/a.js": "@apps",
      "apps/free/logs/a": "@logs",
      "lib/gen_a.c": "@gen",
      "lib/x/y/gen_b.c": "@gen",
      "lib/gen_ab.c": "@all @org/team",
      "my files/a.js": "@spaced",
      "pages/[id].tsx": "@page",
      "vendor/a/b.js": "@vendor",
      "cafe\u0301/a.js": "@accent",
    },
  );
});

Deno.test("invalid lines of CODEOWNERS are skipped", () => {
  const { invalidLines } = check("* @all\n!a.c @no\n*.[ch] @no\n\\#x @no\na.c nobody\n# a.c @no", {
    "a.c": "@all",
    "!a.c": "@all",
    "#x": "@all",
  });
  assert.deepEqual(invalidLines, [2, 3, 4, 5]);
});

Deno.test("a pattern with many stars ends", () => {
  check(`${"*a".repeat(40)}b @no\n${"**/a/".repeat(40)}b @no`, {
    ["a".repeat(200)]: "",
    [`b/${"a/".repeat(200)}c`]: "",
  });
});

Deno.test("patterns that do not end in /* match as in .gitignore", () => {
  const joined = (...parts) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 4 }).map((all) => all.join("/"));
  const slash = fc.constantFrom("", "/");
  const pattern = fc.tuple(slash, joined("a", "b", "*", "a*", "?b", "**", "*.c"), slash)
    .map((parts) => parts.join("")).filter((text) => !/\/\*$|\*\*\/(\*\*|$)/.test(text));
  fc.assert(
    fc.property(pattern, joined("a", "b", "ab", "a.c", "B"), (text, path) => {
      assert.equal(
        new Ownership(`${text} @x`).ruleFor(path) !== undefined,
        ignore({ ignorecase: false }).add(text).ignores(path),
      );
    }),
    { seed: 1, numRuns: 3000 },
  );
});

Deno.test("CODEOWNERS is looked for in .github, the root and docs, and is always fresh", async () => {
  using project = folder({
    ".github/CODEOWNERS": "\ufeff*.py @github\r\n*.md @writer\r\n",
    "CODEOWNERS": "* @root",
    "docs/CODEOWNERS": "* @docs",
  });
  await using api = inProcess(project.root);
  const owners = (path) => api.read((view) => ownersOf(view, path));
  assert.deepEqual(await owners("a.py"), ["@github"]);
  assert.deepEqual(await owners("a.c"), []);
  project.write({ ".github/CODEOWNERS": null });
  assert.deepEqual(await owners("a.c"), ["@root"]);
  project.write({ "CODEOWNERS": null });
  assert.deepEqual(await owners("a.c"), ["@docs"]);
  project.write({ "docs/CODEOWNERS": "* @other" });
  assert.deepEqual(await owners("a.c"), ["@other"]);
});
