/** Everything that a change to one symbol touches, and every other place where its name stands. */
import { Flag } from "../extraction/facts.ts";
import type { Edge } from "../graph/edges.ts";
import { lastPart } from "../graph/lookup.ts";
import {
  filesMentioning,
  OCCURRENCE_KINDS,
  type OccurrenceKind,
  occurrencesOf,
} from "../graph/occurrences.ts";
import { danglingUses, reachOf, standInsOf, standsInFor, usesOf } from "../graph/uses.ts";
import { danglingReport, renderDangling, subjectOf } from "./dangling.ts";
import { everywhere, fields, onRepository, type Operation, operation } from "./operation.ts";
import type { View } from "./service.ts";
import {
  briefOf,
  type Line,
  lineAt,
  type Listing,
  listing,
  plural,
  renderBrief,
  renderLines,
  section,
  siteOf,
} from "./text.ts";

/** Skipped files that cannot be source, or are indexed under another path. */
const HOLDS_NO_CODE = ["binary", "link", "not a regular file"];
const MAX_UNSEARCHED_NAMED = 3;

interface Elsewhere {
  /** Each line with the name that is not listed above, by what it is. */
  occurrences: Record<OccurrenceKind, Listing<Line>>;
  /** Text files that were not searched. With none, the answer is complete. */
  unsearched: { path: string; reason: string }[];
  complete: boolean;
}

export const impact: Operation = operation({
  summary:
    "List what must and may change with a symbol, its tests, and every other occurrence of its name",
  ...everywhere("impact", "symbol", ["agent"]),
  input: onRepository({ symbol: fields.symbol, depth: fields.depth, limit: fields.limit(50) }),
  run: ({ repo_path, symbol, depth, limit }, call) =>
    call.read(repo_path, async (view) => {
      const number = subjectOf(view.graph, symbol);
      if (number !== undefined) return await describeImpact(view, number, depth, limit);
      const name = lastPart(symbol);
      const listed = Object.values(danglingUses(view.graph, name)).flat();
      return {
        ...danglingReport(view, symbol, limit),
        ...await elsewhere(view, name, listed, limit),
      };
    }),
  render(result) {
    if (result.symbol === null) {
      return [...renderDangling(result), ...renderElsewhere(result, result.name)].join("\n");
    }
    const { symbol, must_change, may_change, overrides, transitive_callers, tests } = result;
    return [
      result.checkout,
      `${renderBrief(symbol)}${result.risk_level ? `  ${result.risk_level} risk` : ""}`,
      ...symbol.signature ? [`${symbol.line} ${symbol.signature}`] : [],
      ...must_change.total
        ? section("must change", must_change, renderLines)
        : ["must change: nothing"],
      ...section(
        "may change",
        may_change,
        (sites) =>
          renderLines(
            sites.map((site) => ({
              ...site,
              confidence: site.through ? `through ${site.through}` : "guess",
            })),
          ),
      ),
      ...section(
        "overrides",
        overrides,
        (all) => all.map((one) => `  ${one.relation}: ${one.id}  ${one.file}:${one.line}`),
      ),
      ...section(
        "transitive callers",
        transitive_callers,
        (all) =>
          [...Map.groupBy(all, ({ distance }) => distance)].map(([distance, own]) =>
            `  ${distance} calls away: ${
              own.map(({ local_name, file }) => local_name || file).join(", ")
            }`
          ),
      ),
      ...tests.total ? [] : ["tests: none reach it within the depth"],
      ...section(
        "tests",
        tests,
        (all) =>
          all.map(({ file, symbols }) =>
            `  ${file}: ${symbols.items.join(", ")}${
              symbols.total > symbols.items.length ? ", …" : ""
            }`
          ),
      ),
      ...renderElsewhere(result, symbol.name),
    ].join("\n");
  },
});

async function describeImpact(view: View, symbol: number, depth: number, limit: number) {
  const { graph } = view;
  const { symbols } = graph.tables;
  const { sure, indirect, guessed } = usesOf(graph, symbol);
  const variants = [...graph.edgesFrom(symbol), ...graph.edgesTo(symbol)].filter(({ kind }) =>
    kind === "VARIANT_OF"
  );
  const isVariant = (other: number) =>
    variants.some(({ from, to }) => from === other || to === other);
  const related = [
    ...standsInFor(graph, symbol).map((number) => ({
      number,
      relation: isVariant(number) ? "variant" : "base",
    })),
    ...standInsOf(graph, symbol).map((number) => ({
      number,
      relation: isVariant(number) ? "variant" : "override",
    })),
  ];
  const distances = new Map<number, number>();
  for (
    const { distance, callers } of reachOf(graph, symbol, depth, ["CALLS", "REFERENCES"]).values()
  ) {
    for (const caller of callers) {
      if (caller !== symbol && !distances.has(caller)) distances.set(caller, distance + 1);
    }
  }
  const isTest = (one: number) => graph.has(one, Flag.Test);
  const transitive = [...distances].filter(([one, distance]) => distance > 1 && !isTest(one));
  const tests = [...Map.groupBy([...distances.keys()].filter(isTest), (one) => symbols.file[one])];
  const definitions = [symbol, ...related.map(({ number }) => number)]
    .map((one) => ({ file: symbols.file[one], line: symbols.line[one] }));
  const mayChange = (edge: Edge) => ({
    ...siteOf(view, edge),
    through: indirect.includes(edge) ? graph.localName(edge.to) : null,
  });
  return {
    checkout: view.heading,
    symbol: briefOf(graph, symbol),
    risk_level: graph.riskOf(symbol),
    must_change: listing(sure, limit, (edge) => siteOf(view, edge)),
    may_change: listing([...indirect, ...guessed], limit, mayChange),
    overrides: listing(
      related,
      limit,
      ({ number, relation }) => ({ ...briefOf(graph, number), relation }),
    ),
    transitive_callers: listing(
      transitive,
      limit,
      ([one, distance]) => ({ ...briefOf(graph, one), distance }),
    ),
    tests: listing(tests, limit, ([file, own]) => ({
      file: graph.paths[file],
      distance: distances.get(own[0])!,
      symbols: listing(own, 3, (one) => graph.localName(one) || "top level"),
    })),
    ...await elsewhere(view, graph.names[symbol], [
      ...definitions,
      ...sure,
      ...indirect,
      ...guessed,
    ], limit),
  };
}

async function elsewhere(
  view: View,
  name: string,
  listed: readonly { file: number; line: number }[],
  limit: number,
): Promise<Elsewhere> {
  const { graph, sources, manifest } = view;
  const isSource = (file: number) => graph.tables.files.language.all[file] !== "";
  const files = await Promise.all(
    filesMentioning(graph, name).map(async (file) =>
      [file, isSource(file) ? await view.factsOf(file) : undefined] as const
    ),
  );
  const taken = new Set(listed.map(({ file, line }) => `${file}:${line}`));
  const others = occurrencesOf(graph, name, new Map(files), sources).filter(({ file, line }) =>
    !taken.has(`${file}:${line}`)
  );
  const occurrences = OCCURRENCE_KINDS.map((kind) => [
    kind,
    listing(
      others.filter((one) => one.kind === kind),
      limit,
      ({ file, line }) => lineAt(view, file, line),
    ),
  ]);
  const unsearched = manifest.flatMap(({ path, skipped }) =>
    skipped && !HOLDS_NO_CODE.includes(skipped) ? [{ path, reason: skipped }] : []
  );
  return {
    occurrences: Object.fromEntries(occurrences),
    unsearched,
    complete: unsearched.length === 0,
  };
}

function renderElsewhere({ occurrences, unsearched }: Elsewhere, name: string): string[] {
  const { other_symbol, comment, string, document, unparsed } = occurrences;
  const places = (title: string, { total, items }: Listing<Line>) => {
    const byFile = [...Map.groupBy(items, ({ file }) => file)].map(([file, own]) =>
      `${file}:${own.map(({ line }) => line)}`
    );
    return total ? [`  ${title}: ${byFile.join(" ")}${total > items.length ? " …" : ""}`] : [];
  };
  const named = unsearched.slice(0, MAX_UNSEARCHED_NAMED).map(({ path, reason }) =>
    `${path} (${reason})`
  );
  return [
    `other "${name}": ${other_symbol.total} other symbols, ${comment.total} in comments, ${string.total} in strings, ` +
    `${document.total} in documents, ${unparsed.total} in unparsed code`,
    ...places("comments", comment),
    ...places("strings", string),
    ...places("documents", document),
    ...section("unparsed, check by reading", unparsed, renderLines),
    unsearched.length
      ? `complete but for ${plural(unsearched.length, "skipped file")}, which status lists: ${
        named.join(", ")
      }`
      : "complete: every occurrence of the name is counted",
  ];
}
