import assert from "node:assert/strict";
import { Flag } from "../src/extraction/facts.ts";
import { servicesOf } from "../src/graph/enrichment.ts";
import { graphOf, idsIn } from "./support/graph.ts";

const flagged = (graph, flag) =>
  graph.select((symbol) => graph.has(symbol, flag) && graph.symbol(symbol).category === "function")
    .map((symbol) => graph.idOf(symbol));

Deno.test("tests are recognised per symbol", async () => {
  const graph = await graphOf({
    "a.rs":
      "fn real() {}\n#[cfg(test)]\nmod checks {\n  fn helper() {}\n}\n#[tokio::test]\nasync fn alone() {}\n",
    "B.java": "class B { void real() {} @Test void adds() {} }",
    "C.cs": "class C { void Real() {} [Fact] void Adds() {} }",
    "d.cc": "void real() {}\nTEST(Suite, Adds) { real(); }\n",
    "e_test.go": "package e\nfunc TestAdds() {}\n",
    "f.spec.ts": "function helper() {}",
    "g/test_g.py": "def test_adds(): pass",
    "h.rb": "class H\n  def real; end\n  def test_adds; end\nend\n",
    "hitTest.ts": "function hit() {}",
    "latest.py": "def contest(): pass",
  });
  assert.deepEqual(flagged(graph, Flag.Test), [
    "B.B.adds",
    "C.C.Adds",
    "a.checks.helper",
    "a.alone",
    "d.Suite.Adds",
    "e_test.TestAdds",
    "f.spec.helper",
    "g.test_g.test_adds",
    "h.H.test_adds",
  ]);
});

Deno.test("entry points are recognised per symbol", async () => {
  const graph = await graphOf({
    "a.py":
      '@app.route("/")\ndef home(): helper()\ndef helper(): pass\ndef start(): pass\nif __name__ == "__main__":\n    start()\n',
    "b.go": "package main\nfunc main() {}\nfunc helper() {}\n",
    "c.rs": "fn main() {}\nfn helper() {}\n",
    "D.java":
      "class D { public static void main(String[] a) {} @GetMapping void list() {} void helper() {} }",
    "E.cs": "class E { static void Main() {} [HttpGet] void List() {} void Helper() {} }",
    "f.c": "int main(void) { return 0; }\nvoid helper(void) {}\n",
    "g.ts": "export function GET() {}\nfunction helper() {}\n",
    "h.js": 'function list() {}\nfunction helper() {}\napp.get("/items", list);\n',
    "i.rb": "def start; end\ndef helper; end\nstart if __FILE__ == $PROGRAM_NAME\n",
    "k.py": "class PIDController:\n    def tune(self): pass\n",
    "j_controller.rb":
      "class ItemsController < Base\n  def index; end\n  private\n  def helper; end\nend\n",
  });
  assert.deepEqual(flagged(graph, Flag.Entry), [
    "D.D.main",
    "D.D.list",
    "E.E.Main",
    "E.E.List",
    "a.home",
    "a.start",
    "b.main",
    "c.main",
    "f.main",
    "g.GET",
    "h.list",
    "i.start",
    "j_controller.ItemsController.index",
  ]);
});

Deno.test("risk follows reach, visibility and tests, and never a guess", async () => {
  const callers = (count, name, call) =>
    Array.from({ length: count }, (_, i) => `def ${name}${i}(x): ${call}`).join("\n");
  const graph = await graphOf({
    "core.py":
      "def _deep(): pass\ndef hub(): _deep()\ndef untested(): pass\ndef tested(): pass\ndef _lone(): pass\nclass K:\n    def _guessed(self): pass",
    "users.py": [
      "from core import *",
      callers(45, "a", "hub(); x._guessed()"),
      callers(6, "b", "untested()"),
      callers(6, "c", "tested()"),
    ].join("\n"),
    "test_core.py": "from users import c0\ndef test_it(): c0()",
  });
  const risks = [
    "core",
    "core._deep",
    "core.untested",
    "core.tested",
    "core._lone",
    "core.K._guessed",
    "test_core.test_it",
  ]
    .map((id) => graph.riskOf(idsIn(graph).indexOf(id)));
  assert.deepEqual(risks, [null, "high", "high", "medium", "low", "low", "low"]);
});

Deno.test("a service is the nearest of several packages, and otherwise read from the path", () => {
  const paths = [
    "package.json",
    "apps/Web/package.json",
    "apps/Web/src/a.ts",
    "apps/Web/a.test.ts",
    "tools/b.ts",
  ];
  assert.deepEqual(servicesOf(paths).slice(2), ["web", "test", "tools"]);
  const single = [
    "pyproject.toml",
    "src/services/mail/send.py",
    "src/api/views.py",
    "src/shop/cart.py",
    "src/main.py",
  ];
  assert.deepEqual(servicesOf(single).slice(1), ["mail", "api", "shop", "main"]);
});
