/** What `changes` finds broken. A line that ends in `!!` after the edit must be listed, and no other. */
import assert from "node:assert/strict";
import { folder, inProcess } from "./support/project.ts";
import { commit } from "./support/repositories.ts";

const F = "def f(x):\n    return x\n";
const USES_F = "from a import f\nf(1)  # !!\n";
const CLASS = "class C:\n    def m(self, a):\n        return 1\n";
const USES_M = "from a import C\nC().m(1)  # !!\n";
const RUST = "struct S;\nimpl S {\n    fn m(&self) {}\n}\nfn g(s: &S) {\n    s.m(); // !!\n}\n";
const IMPORTER = 'import { u } from "./u"; // !!\nexport function f() {\n  u(); // !!\n}\n';

/** The files, and the edit: for each path a replacement, new text, or null. */
const CASES = {
  "an import is removed": [
    { "a.py": F, "b.py": "from a import f\nimport os\nf(1)  # !!\nos.getcwd()  # !!\nlen([])\n" },
    { "b.py": ["from a import f\nimport os\n", ""] },
  ],
  "a dependency is imported no more": [
    {
      "a.go": 'package a\nimport "os"\nfunc F() { os.Exit(1) } // !!\n',
      "A.java": "import org.dep.Thing;\nclass A { Thing f; } // !!\n",
      "B.java": "import org.dep.*;\nimport org.dep.Thing;\nclass B { Thing f; }\n",
    },
    {
      "a.go": ['import "os"', ""],
      "A.java": ["import org.dep.Thing;", ""],
      "B.java": ["import org.dep.Thing;", ""],
    },
  ],
  "an unused import is removed": [
    { "a.py": F, "b.py": "from a import f\nlen([])\n", "c.py": "f(1)\n" },
    { "b.py": "len([])\n" },
  ],
  "an import gives way to a dependency's wildcard": [
    { "b.py": "from math import sin\nsin(1)\n" },
    { "b.py": ["import sin", "import *"] },
  ],
  "an import names the wrong module": [
    { "a.py": F, "c.py": "", "b.py": "from a import f  # !!\nf(1)  # !!\n" },
    { "b.py": ["from a", "from c"] },
  ],
  "a package exports a name no more": [
    { "p/a.py": F, "p/__init__.py": "from .a import f\n", "b.py": "import p\np.f(1)  # !!\n" },
    { "p/__init__.py": "" },
  ],
  "a constant loses its export": [
    {
      "a.ts": "export const K = 1;\nexport const L = 1;\n",
      "b.ts": 'import { K } from "./a"; // !!\n',
    },
    { "a.ts": ["export ", ""] },
  ],
  "a file moves away from what it imports": [
    { "u.ts": "export function u() {}\n", "a.ts": IMPORTER },
    { "a.ts": null, "deep/a.ts": IMPORTER },
  ],
  "a class loses its base": [
    { "a.py": `${CLASS.replace("C", "B")}class C(B):\n    pass\n`, "b.py": USES_M },
    { "a.py": ["(B)", ""] },
  ],
  "a local function goes, and a member of its name is used": [
    { "a.py": "class C:\n    pass\ndef t():\n    def get():\n        pass\n" },
    { "a.py": "class C:\n    pass\ndef t():\n    C().get()\n" },
  ],
  "calls are edited or added, but for the old parameters": [
    { "a.py": F, "b.py": "from a import f\nf(1)\nf(2)\nf(3)\n" },
    {
      "a.py": ["(x)", "(x, y)"],
      "b.py": "from a import f\nf(7)  # !!\nf(2, 0)\nf(3, y=0)\nf(*z)\n",
      "c.py": USES_F,
    },
  ],
  "an updated call hands over the receiver": [
    { "a.py": CLASS, "b.py": "from a import C\ndef g(self):\n    C.m(self, 1)\n" },
    { "a.py": [", a", ""], "b.py": [", 1", ""] },
  ],
  "a function moves and gets a parameter": [
    { "c.py": `${F}X = 1\nY = 2\n`, "b.py": "from c import f\nf(1)\n" },
    { "c.py": "X = 1\nY = 2\n", "a.py": F.replace("(x)", "(x, y)"), "b.py": USES_F },
  ],
  "a function is handed on": [
    { "a.py": F, "b.py": "from a import f\nmap(f, [])  # !!\n" },
    { "a.py": ["(x)", "(x, y)"] },
  ],
  "an annotation holds =": [
    { "a.py": F, "b.py": USES_F },
    { "a.py": ["(x)", "(x, y: Annotated[int, Field(gt=0)])"] },
  ],
  "a parameter can be named no more": [
    { "a.py": F, "b.py": "from a import f\nf(x=1)  # !!\nf(1)\n" },
    { "a.py": ["(x)", "(x, /)"] },
  ],
  "a method becomes a property": [
    { "a.py": CLASS, "b.py": USES_M },
    { "a.py": ["    def m(self, a)", "    @property\n    def m(self)"] },
  ],
  "a method loses its receiver": [{ "a.py": CLASS, "b.py": USES_M }, { "a.py": ["self, ", ""] }],
  "a receiver becomes mutable": [{ "lib.rs": RUST }, { "lib.rs": ["&self", "&mut self"] }],
  "a type argument holds =": [
    { "lib.rs": RUST },
    { "lib.rs": ["&self", "&self, i: impl Iterator<Item = u8>"] },
  ],
  "a function becomes public": [
    { "lib.rs": RUST.replace("!!", "") },
    { "lib.rs": ["fn m", "pub(crate) fn m"] },
  ],
  "a function becomes less public": [
    { "lib.rs": RUST.replace("fn m", "pub fn m") },
    { "lib.rs": ["pub fn", "pub(crate) fn"] },
  ],
  "a required parameter may be null": [
    { "A.cs": "class A {\n  void M() {}\n  void G() { M(); } // !!\n}\n" },
    { "A.cs": ["M()", "M(int? x)"] },
  ],
};

const edited = (files, edits) =>
  Object.fromEntries(
    Object.entries(edits).map((
      [path, edit],
    ) => [path, Array.isArray(edit) ? files[path].replace(...edit) : edit]),
  );

for (const [name, [files, edits]] of Object.entries(CASES)) {
  Deno.test(`broken uses when ${name}`, async () => {
    using project = commit(folder(files));
    await using api = inProcess(project.root);
    project.write(edited(files, edits));
    const { dangling, signatures } = await api.ask("changes");
    const listed = [
      ...dangling.items.flatMap(({ uses }) => uses.items),
      ...signatures.items.flatMap((one) => one.callers_not_updated.items),
    ].filter(({ fits }) => !fits).map(({ file, line }) => `${file}:${line}`);
    const marked = Object.entries({ ...files, ...edited(files, edits) }).flatMap(([path, text]) =>
      (text ?? "").split("\n").flatMap((line, i) => line.endsWith("!!") ? `${path}:${i + 1}` : [])
    );
    assert.deepEqual(listed.sort(), marked.sort());
  });
}

Deno.test("space in a string, a directive and the order of fields are code", async () => {
  const files = {
    "a.py": "def f():\n    return '''a\nb'''\n",
    "b.go": "//go:build linux\n\npackage b\n",
    "c.h": "enum E {\n  A,\n  B,\n};\n",
    "d.py":
      "class D:\n    def a(self):\n        self.x = 1\n    def b(self):\n        self.y = 1\n",
  };
  using project = commit(folder(files));
  await using api = inProcess(project.root);
  project.write(edited(files, {
    "a.py": ["a\n", "a\n\n"],
    "b.go": ["linux", "windows"],
    "c.h": ["A,\n  B", "B,\n  A"],
    "d.py": [/( {4}def a.*\n.*\n)([^]*)/, "$2$1"],
  }));
  assert.deepEqual(
    (await api.ask("changes")).symbols.items.map(({ id, cosmetic }) => [id, cosmetic]),
    [["a.f", false], ["b", false], ["c.E", false]],
  );
});

Deno.test("a test is listed that uses a withdrawn export or a removed fixture", async () => {
  const files = {
    "p/a.py": F,
    "p/__init__.py": "from .a import f\n",
    "tests/conftest.py": "def shop():\n    pass\n",
    "tests/test_one.py": "import p\ndef test_one():\n    p.f(1)\n",
    "tests/test_two.py": "def test_two(shop):\n    pass\n",
  };
  using project = commit(folder(files));
  await using api = inProcess(project.root);
  project.write({ "p/__init__.py": "", "tests/conftest.py": "" });
  const { tests } = await api.ask("affected");
  assert.deepEqual(tests.map(({ file, reasons }) => `${file} ${reasons[0]}`).sort(), [
    "tests/test_one.py uses f, which is gone",
    "tests/test_two.py uses shop, which is gone",
  ]);
});

Deno.test("a commit's report is the same whichever were asked about before", async () => {
  const states = [
    { "a.py": F, "b.py": USES_F },
    { "a.py": F.replace("(x)", "(x, y)") },
    { "a.py": null, "c.py": F },
    { "b.py": USES_F.replace("from a", "from c"), "d.py": CLASS },
    { "c.py": CLASS, "a.py": F },
    { "b.py": null, "e.py": USES_F },
  ];
  using project = folder({});
  for (const state of states) {
    project.write(state);
    commit(project);
  }
  await using warm = inProcess(project.root);
  for (const back of [4, 3, 2, 1, 3, 0, 5, 4, 4]) {
    await using fresh = inProcess(project.root);
    const input = { commit: `HEAD~${back}` };
    assert.deepEqual(await warm.ask("changes", input), await fresh.ask("changes", input));
  }
});
