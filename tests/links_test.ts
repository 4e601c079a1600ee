import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Lines } from "../src/extraction/lines.ts";
import { linksFrom, linksTo } from "../src/knowledge/links.ts";
import { mentionsIn } from "../src/knowledge/mentions.ts";
import { folder, inProcess } from "./support/project.ts";

/** Each case is a line of a document, and what it links to. Both directions must agree. */
async function check(files, cases, document = "docs/guide.md") {
  using project = folder({ ...files, [document]: cases.map(([text]) => `${text}\n`).join("") });
  await using api = inProcess(project.root);
  await api.read((view) => {
    const { graph } = view;
    const file = graph.fileNumber(document);
    const nameOf = ({ symbol }) => graph.idOf(symbol) || graph.symbol(symbol).path;
    const oneByOne = [...graph.tables.symbols.file.keys()].flatMap((one) => linksTo(view, [one]));
    for (const links of [linksFrom(view, file), oneByOne]) {
      const at = (line) => links.filter((link) => link.file === file && link.line === line);
      assert.deepEqual(cases.map(([text], i) => [text, ...at(i + 1).map(nameOf)]), cases);
    }
  });
}

const PYTHON = {
  "src/shop/__init__.py": "from .cart import Cart, pay\n",
  "src/shop/base.py": "class Base:\n  def save(self): ...\nclass Cart: ...\n",
  "src/shop/cart.py": `import json
from .base import Base
class Cart(Base):
  max_items = 3
  def total(self):
    def inner_sum(): ...
    return json.dumps(1)
  def add_item(self): ...
  def pay(self): ...
  def json(self): ...
def pay(): ...
def load_all(): ...
def r\u00e9sum\u00e9_of(): ...
`,
  "src/shop/bill.py": "class Bill:\n  def total(self): ...\ndef load_all(): ...\n",
  "src/shop/json.py": "def dumps(): ...\n",
  "src/shop/app.py": "",
  "tests/test_cart.py": "class User:\n  def full_name(self): ...\n",
  "deploy/my app.yml": "a: 1\n",
  "a/rules.toml": "",
  "b/rules.toml": "",
};
const TOTAL = "src.shop.cart.Cart.total";

Deno.test("names in documents lead to their symbols", () =>
  check(PYTHON, [
    ["`src.shop.cart.Cart.total`", TOTAL],
    ["See shop.cart.Cart.total.", TOTAL],
    ["``Cart.total(x, y)``, twice: `Cart.total`", TOTAL],
    ["`shop.Cart.total`", TOTAL],
    ["`Cart#total`", TOTAL],
    ["Call Cart.total() first", TOTAL],
    ["`cart.total()`", TOTAL],
    ["`Cart.save`", "src.shop.base.Base.save"],
    ["`shop.pay`", "src.shop.cart.pay"],
    ["`shop.bill`", "src.shop.bill"],
    ["`add_item`", "src.shop.cart.Cart.add_item"],
    ["`@order.add_item(1)`", "src.shop.cart.Cart.add_item"],
    ["`save()`", "src.shop.base.Base.save"],
    ["`Bill`", "src.shop.bill.Bill"],
    ["`Cart`", "src.shop.cart.Cart"],
    ["`re\u0301sume\u0301_of`", "src.shop.cart.r\u00e9sum\u00e9_of"],
    ["::: shop.bill.Bill", "src.shop.bill.Bill"],
    ["{func}`~.pay`", "src.shop.cart.pay"],
  ]));

Deno.test("plain, ambiguous and foreign names lead nowhere", () =>
  check(PYTHON, [
    ["`save`, Bill, add_item and Cart.total"],
    ["`total()`, `load_all` and `pay()`"],
    ["`max_items` and `inner_sum`"],
    ["`User`, `User.full_name` and `full_name`"],
    ["`json.dumps` and `other.Cart.total`"],
    ["`shop.total`, `Bill.save` and `shop.bill.add_item`"],
    ["`cart.json`, `app.py` and `rules.toml`"],
    ["https://example.com/shop.cart.Cart.total and https://example.com/src/shop/cart.py"],
  ]));

Deno.test("paths lead to their files", () =>
  check(PYTHON, [
    ["In src/shop/cart.py.", "src.shop.cart"],
    ["[it](../src/shop/app.py#L3)", "src.shop.app"],
    ["`shop/bill.py:2`", "src.shop.bill"],
    ["`bill.py`", "src.shop.bill"],
    ["`/src/shop/__init__.py`", "src.shop"],
    ["[it](../deploy/my%20app.yml)", "deploy/my app.yml"],
  ]));

Deno.test("Sphinx's roles and directives are read in their module", () =>
  check(PYTHON, [
    [":py:meth:`~shop.Cart.total`", TOTAL],
    [":meth:`the sum <shop.Cart.total>`", TOTAL],
    [":meth:`the"],
    ["sum <shop.Bill>` and ``Cart.total``", "src.shop.bill.Bill", TOTAL],
    [":ref:`add_item`, `add_item`_ and :external:py:class:`Bill`"],
    [":func:`load_all`"],
    [".. currentmodule:: shop.bill", "src.shop.bill"],
    [".. autofunction:: load_all", "src.shop.bill.load_all"],
    [":func:`load_all`", "src.shop.bill.load_all"],
  ], "docs/api.rst"));

Deno.test("a package's README means the package's own namesake", () =>
  check({ "a/x.ts": "export function loadAll() {}", "b/x.ts": "export function loadAll() {}" }, [
    ["`loadAll`", "b.x.loadAll"],
  ], "b/README.md"));

Deno.test("Rust, Go, Ruby and Java names are read as those languages write them", () =>
  check({
    "my-rt/Cargo.toml": '[package]\nname = "my-rt"\n',
    "my-rt/src/lib.rs": "pub mod time;\nmod util;\n",
    "my-rt/src/time/mod.rs": "mod sleep;\npub use sleep::{sleep, Sleep};\n",
    "my-rt/src/time/sleep.rs":
      "pub fn sleep() {}\npub struct Sleep<T>(T);\nimpl<T> Sleep<T> { pub fn reset(&self) {} }\n",
    "my-rt/src/util.rs": "pub fn time() {}\nmacro_rules! pin_all { () => {} }\n",
    "web/engine.go": "package web\ntype Engine struct{}\nfunc (e *Engine) Run() {}\n",
    "lib/job.rb": "module Jobs\n  class Queue\n    def empty?; end\n  end\nend\n",
    "src/main/java/com/acme/Box.java":
      "package com.acme;\npublic class Box { public Box() {} public void put(int a) {} public void put() {} }\n",
  }, [
    ["`my_rt::time`", "my-rt.src.time.mod"],
    ["use my_rt::time::sleep;", "my-rt.src.time.sleep.sleep"],
    ["[`Sleep<T>::reset`]", "my-rt.src.time.sleep.Sleep.reset"],
    ["`pin_all!`", "my-rt.src.util.pin_all"],
    ["`std::time::Sleep`"],
    ["`web.Engine.Run()`", "web.engine.Engine.Run"],
    ["`Jobs::Queue#empty?`", "lib.job.Jobs.Queue.empty?"],
    ["com.acme.Box", "src.main.java.com.acme.Box.Box"],
    [
      "`Box#put(int)`",
      "src.main.java.com.acme.Box.Box.put",
      "src.main.java.com.acme.Box.Box.put~2",
    ],
  ]));

Deno.test("a package goes by its manifest's name, and a reopened class is one", () =>
  check({
    "go.mod": "module example.com/acme/snake/v2\n",
    "command.go": "package snake\ntype Command struct{}\nfunc (c *Command) Run() {}\n",
    "inner/command.go": "package inner\ntype Command struct{}\n",
    "crates/a/Cargo.toml": '[package]\nname = "db-pool"\n',
    "crates/a/src/lib.rs": "pub struct Pool;\nimpl Pool { pub fn get(&self) {} }\n",
    "a.ts": "export interface RunOptions {}",
    "b.ts": "export interface RunOptions {}",
    "lib/a.rb": "module Jobs\n  class Web; end\nend\n",
    "lib/b.rb": "module Jobs\n  class Web; end\nend\n",
  }, [
    ["`snake.Command`", "command.Command"],
    ["`snake.Command.Run`", "command.Command.Run"],
    ["`db_pool::Pool::get`", "crates.a.src.lib.Pool.get"],
    ["`RunOptions`, `snake.Pool` and `acme.Command`"],
    ["`Jobs::Web`", "lib.a.Jobs.Web", "lib.b.Jobs.Web"],
  ]));

Deno.test("any text gives mentions that stand on their lines", () => {
  const unit = fc.constantFrom(..."`:.#/()<>~_ \n", "::", "ab", "Cd", ":meth:", ".. data:: ", "é");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 40, size: "max" }), (text) => {
      const lines = new Lines(text);
      for (const { line, written } of mentionsIn(lines)) {
        assert.ok(lines.text(line).includes(written));
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});
