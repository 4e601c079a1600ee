/**
 * Each file in tests/cases holds small projects with their expectations in comments:
 *
 *     === an aliased import hides the original name
 *     --- tax.py
 *     def rate(): ...
 *     --- cart.py
 *     from tax import rate as vat
 *     vat()   # calls: tax.rate
 *     rate()  # calls: none; open: rate=unbound
 *
 * `calls`, `references`, `imports`, `inherits`, `implements`, `overrides` and `variant_of` list
 * every sure edge of that kind on the line, by the id of its target. `guesses` lists the calls'
 * guessed targets, `open` the calls without a target as `name=outcome`, and `defines` the symbols
 * whose name is on the line as `kind id`.
 */
import assert from "node:assert/strict";
import { isSure, NO_TARGET } from "../src/graph/edges.ts";
import { Guesser } from "../src/graph/guesses.ts";
import { readCases } from "./support/cases.ts";
import { graphOf } from "./support/graph.ts";

const EXPECTATION =
  /(?<=(?:#|\/\/|;) )(calls|references|imports|inherits|implements|overrides|variant_of|guesses|open|defines): ([^;]+)/g;

function observe(graph, aspect, file, line) {
  if (aspect === "defines") {
    return graph.symbolsIn(file).slice(1).map((symbol) => graph.symbol(symbol))
      .filter((symbol) => symbol.line === line).map(({ kind, id }) => `${kind} ${id}`);
  }
  const kind = aspect === "guesses" || aspect === "open" ? "CALLS" : aspect.toUpperCase();
  const edges = [...graph.edges()]
    .filter((edge) => edge.file === file && edge.line === line && edge.kind === kind);
  if (aspect === "open") {
    return edges.filter(({ to }) => to === NO_TARGET).map((edge) => `${edge.name}=${edge.outcome}`);
  }
  const guessed = (edge) =>
    edge.outcome === "guess" ? [edge.to] : new Guesser(graph).candidates(edge);
  const targets = aspect === "guesses"
    ? edges.flatMap(guessed)
    : edges.filter(isSure).map(({ to }) => to);
  return targets.map((symbol) => graph.idOf(symbol));
}

const listed = (items) => [...new Set(items)].sort().join(", ") || "none";

for (const { name, texts } of readCases()) {
  Deno.test(name, async () => {
    const graph = await graphOf(texts);
    const [expected, actual] = [[], []];
    for (const [path, text] of Object.entries(texts)) {
      text.split("\n").forEach((source, i) => {
        for (const [, aspect, list] of source.matchAll(EXPECTATION)) {
          const place = `${path}:${i + 1} ${aspect}`;
          expected.push(`${place}: ${listed(list.trim().split(", "))}`);
          actual.push(`${place}: ${listed(observe(graph, aspect, graph.fileNumber(path), i + 1))}`);
        }
      });
    }
    assert.ok(expected.length > 0, "the case expects nothing");
    assert.deepEqual(actual, expected);
  });
}
