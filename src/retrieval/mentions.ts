/** Finds in the repository the names and places that a query spells out. */
import { Flag } from "../extraction/facts.ts";
import { nameOf, withoutExtension } from "../paths.ts";
import type { Corpus } from "./corpus.ts";
import type { Place } from "./places.ts";
import type { Query } from "./query.ts";
import type { Evidence } from "./signals.ts";
import { isFunction } from "./symbols.ts";
import { termsOf, wordsOf } from "./terms.ts";

/** A name with more definitions, or a file name with more files, points nowhere. */
const MAX_NAMESAKES = 200;
const MAX_NAMES = 400;
const MAX_PLACES = 400;
/** How likely each of several namesakes is to be meant, by what the query says of its owner. */
const CLAIM = { qualified: 20, ownerNamed: 4, topLevel: 2, other: 1, prototype: 0.3 } as const;
/** The code may have moved since the report, so lines this far from a place get half its strength. */
const DRIFT_LINES = 20;
/** A report names many types and values in passing, and the fix is seldom in their declarations. */
const PASSING_DISCOUNT = 0.7;
const QUALIFIED_GAIN = 1.5;
/** Frames weaken slowly with depth: the fault is often well above the failure. */
const DEPTH_EXPONENT = 0.25;
/** As a start in the graph, a frame counts for less than a name in the title. */
const FRAME_SEED = 0.6;

/** By symbol: how surely the query is about it, from 0 to 1. */
export type Seeds = Map<number, number>;

export function findMentions(corpus: Corpus, query: Query, evidence: Evidence): Seeds {
  const seeds: Seeds = new Map();
  const sow = (symbol: number, strength: number) =>
    seeds.set(symbol, Math.max(strength, seeds.get(symbol) ?? 0));
  findNames(corpus, query, evidence, sow);
  findPlaces(corpus, query, evidence, sow);
  return seeds;
}

type Sow = (symbol: number, strength: number) => void;

function findNames(corpus: Corpus, { names, breadth }: Query, evidence: Evidence, sow: Sow): void {
  const { graph } = corpus;
  const { parent } = graph.tables.symbols;
  const surest = [...names].sort(([, a], [, b]) => b.emphasis - a.emphasis).slice(0, MAX_NAMES);
  for (const [name, { emphasis, qualifiers }] of surest) {
    const all = graph.named(name);
    const inSource = all.filter((symbol) => corpus.standingOf(symbol) === "source");
    const namesakes = inSource.length ? inSource : all;
    if (namesakes.length > MAX_NAMESAKES) continue;
    const claims = namesakes.map((symbol): number => {
      const owner = corpus.ownerName(symbol);
      if (graph.has(symbol, Flag.Declaration)) return CLAIM.prototype;
      if (graph.kindOf(symbol) === "module") return CLAIM.other;
      if (qualifiers.has(owner)) return CLAIM.qualified;
      if (names.has(owner)) return CLAIM.ownerNamed;
      return graph.kindOf(parent[symbol]) === "module" ? CLAIM.topLevel : CLAIM.other;
    });
    const total = claims.reduce((a, b) => a + b, 0);
    namesakes.forEach((symbol, i) => {
      if (graph.kindOf(symbol) === "module") return;
      const isQualified = claims[i] === CLAIM.qualified;
      const strength = Math.sqrt(claims[i] / total) * emphasis;
      sow(symbol, strength);

      const isCode = isFunction(graph, symbol);
      const chunks = corpus.chunksOf(symbol).slice(0, isCode ? undefined : 1);
      const own = strength * (isCode ? 1 : 1 - breadth * PASSING_DISCOUNT) *
        (isQualified ? QUALIFIED_GAIN : 1);
      for (const chunk of chunks) evidence.add("named", chunk, own);
      evidence.add("fileNamed", graph.tables.symbols.file[symbol], own);
    });
  }
}

function findPlaces(corpus: Corpus, { places }: Query, evidence: Evidence, sow: Sow): void {
  const { chunks } = corpus.graph.tables;
  const distinct = new Map(
    places.toSorted((a, b) => (a.depth ?? -1) - (b.depth ?? -1))
      .map((place) => [`${place.path}:${place.line}:${place.names}`, place]),
  );
  const found = [...distinct.values()].slice(0, MAX_PLACES).flatMap((place) => {
    const spots = spotsOf(corpus, place);
    return spots.map((spot) => ({
      ...spot,
      isFrame: place.depth !== undefined,
      share: 1 / spots.length,
    }));
  });
  const mentioned = new Set(
    found.filter((one) => !one.isFrame && corpus.isProduct(one.file)).map((one) => one.file),
  );
  let depth = 0;
  for (const { file, line, isFrame, share } of found) {
    const strength = share /
      (isFrame ? (1 + depth) ** DEPTH_EXPONENT : Math.sqrt(mentioned.size || 1));
    if (!isFrame || line === undefined) evidence.add("filePointed", file, strength);
    const at = line === undefined ? undefined : corpus.chunkAt(file, line);
    if (line === undefined || at === undefined) continue;
    if (!evidence.focusLines.has(at)) evidence.focusLines.set(at, line);
    evidence.add("pointed", at, strength);
    if (isFrame) {
      sow(chunks.symbol[at], FRAME_SEED * strength ** 2);
      if (corpus.isProduct(file)) depth++;
      continue;
    }
    const last = corpus.chunkAt(file, line + 3 * DRIFT_LINES)!;
    for (let chunk = corpus.chunkAt(file, line - 3 * DRIFT_LINES)!; chunk <= last; chunk++) {
      const distance = Math.max(0, chunks.startLine[chunk] - line, line - chunks.endLine[chunk]);
      evidence.add("pointed", chunk, strength / (1 + distance / DRIFT_LINES));
    }
  }
}

/** Where a place may be. If its line is no longer in its function, the function's name is trusted. */
function spotsOf(corpus: Corpus, { path, line, names }: Place): { file: number; line?: number }[] {
  const { graph } = corpus;
  const { symbols } = graph.tables;
  const functions = graph.named(names.at(-1) ?? "")
    .filter((symbol) => graph.kindOf(symbol) !== "module");
  const defining = Map.groupBy(functions, (symbol) => symbols.file[symbol]);
  const files = path ? filesAt(corpus, path, defining) : [];
  if (files.length === 0) {
    return functions.filter((symbol) => corpus.ownerName(symbol) === names.at(-2))
      .map((symbol) => ({ file: symbols.file[symbol], line: symbols.line[symbol] }));
  }
  return files.map((file) => {
    const nearest = (defining.get(file) ?? [])
      .map((symbol) => Math.max(symbols.line[symbol], Math.min(line ?? 0, symbols.endLine[symbol])))
      .sort((a, b) => Math.abs(a - (line ?? 0)) - Math.abs(b - (line ?? 0)));
    return { file, line: nearest[0] ?? line };
  });
}

/**
 * The files whose path has the longest end in common with this one. A name alone is not enough
 * where both have folders, as a dependency's file may share it, unless the file has the function.
 */
function filesAt(
  { graph }: Corpus,
  path: string,
  defining: ReadonlyMap<number, unknown>,
): number[] {
  const wanted = path.split("/").filter((segment) => !/^\.{0,2}$/.test(segment));
  const [word] = wordsOf(withoutExtension(nameOf(path))).slice(-1);
  let [best, files] = [0, [] as number[]];
  for (const file of word ? graph.filesWithTerm(termsOf(word)[0]) : []) {
    if (!graph.paths[file].endsWith(nameOf(path))) continue;
    const own = graph.paths[file].split("/");
    let shared = 0;
    while (shared < own.length && own.at(-1 - shared) === wanted.at(-1 - shared)) shared++;
    const isWhole = shared === own.length;
    if (!isWhole && shared < Math.min(2, wanted.length) && !(shared && defining.has(file))) {
      continue;
    }
    const fit = 4 * shared + 2 * Number(defining.has(file)) + Number(isWhole);
    if (fit > best) [best, files] = [fit, []];
    if (fit === best) files.push(file);
  }
  return files.length > MAX_NAMESAKES ? [] : files;
}
