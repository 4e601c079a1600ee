import * as fc from "fast-check";
import assert from "node:assert/strict";
import { loadParser, nodeType } from "../src/extraction/parser.ts";
import { Node } from "../src/extraction/syntax.ts";
import { MAX_DEPTH } from "../src/extraction/tree_memory.ts";
import { LANGUAGES } from "../src/languages/mod.ts";
import { readCases } from "./support/cases.ts";
import { SHOP_FILES } from "./support/shop.ts";

const FILES = [SHOP_FILES, ...readCases().map(({ texts }) => texts)].flatMap(Object.entries);

/** The same copy, made through the public cursor alone. */
function throughCursor(parser, source, offset) {
  const tree = parser.wasm.parse(source.slice(offset));
  const cursor = tree.walk();
  const regions = [];
  function children(depth) {
    const nodes = [];
    if (!cursor.gotoFirstChild()) return nodes;
    do {
      if (!cursor.nodeIsNamed) continue;
      const { name, region, leaf } = nodeType(cursor.nodeType);
      const [start, end] = [cursor.startIndex + offset, cursor.endIndex + offset];
      const kind = depth > MAX_DEPTH || name === "ERROR" ? "unparsed" : region;
      if (kind) regions.push({ kind, start, end });
      if (kind === "comment" || depth > MAX_DEPTH || start === end) continue;
      const field = cursor.currentFieldName;
      nodes.push(new Node(name, field, start, end, leaf ? [] : children(depth + 1), source));
    } while (cursor.gotoNextSibling());
    cursor.gotoParent();
    return nodes;
  }
  const root = new Node(cursor.nodeType, null, offset, source.length, children(0), source);
  if (root.type === "ERROR") regions.push({ kind: "unparsed", start: offset, end: root.end });
  cursor.delete();
  tree.delete();
  return { root, regions };
}

function compare(parser, source, offset = 0) {
  const text = (tree) => JSON.stringify(tree, (key, value) => key === "source" ? undefined : value);
  assert.equal(
    text(parser.parse(source.slice(offset), offset, source)),
    text(throughCursor(parser, source, offset)),
  );
}

for (const { grammar, endings } of LANGUAGES) {
  const texts = FILES.filter(([path]) => endings.some((ending) => path.endsWith(ending)))
    .map(([, text]) => text);

  Deno.test(`a ${grammar} tree read from memory equals the cursor's, whole or damaged`, async () => {
    const parser = await loadParser(grammar);
    for (const text of ["", " \n", ...texts]) compare(parser, text);
    const insert = fc.constantFrom("", "(", "}", '"', "/*", "#", "é😀", " ".repeat(300), "\n\n");
    fc.assert(
      fc.property(
        fc.constantFrom(...texts),
        fc.array(fc.tuple(fc.nat(), fc.nat(30), insert), { minLength: 1, maxLength: 4 }),
        fc.nat(20),
        (text, cuts, offset) => {
          for (const [at, length, inserted] of cuts) {
            const start = at % (text.length + 1);
            text = text.slice(0, start) + inserted + text.slice(start + length);
          }
          compare(parser, text, Math.min(offset, text.length));
        },
      ),
      { seed: 5, numRuns: 100 },
    );
  });
}

Deno.test("deep nesting, visible or hidden, is read as the cursor reads it", async () => {
  compare(await loadParser("javascript"), `${"f(".repeat(1000)}${")".repeat(1000)};`);
  compare(await loadParser("rust"), `fn f() { if let a = b ${"&& c ".repeat(30_000)} {} }`);
});

Deno.test("a tree is read after the parser's memory has grown", async () => {
  const source = "x = [f(1), g(2)]\n".repeat(50_000);
  const { root } = (await loadParser("python")).parse(source, 0, source);
  assert.equal(root.children.length, 50_000);
  assert.equal(root.last.text, "x = [f(1), g(2)]");
});

Deno.test("a character that straddles the end of the parser's buffer is read whole", async () => {
  const parser = await loadParser("python");
  for (let padding = 5110; padding < 5125; padding++) {
    const source = `#${" ".repeat(padding)}\na𠮷b = 1\n`;
    const { root } = parser.parse(source, 0, source);
    assert.equal(root.first.first.get("left").text, "a𠮷b");
  }
});
