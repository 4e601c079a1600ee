/** Which files and definitions a repository turns on: PageRank over its sure edges. */
import { categoryOf, Flag } from "../extraction/facts.ts";
import { isSure } from "../graph/edges.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { isAside, lengthOf } from "./symbols.ts";

const WEIGHTS = {
  damping: 0.85,
  /**
   * Rank also flows from what is used to its user, or helpers would outrank all that they serve.
   */
  backward: 1,
  /** A use by a test or an example shows what the public interface is. */
  useAside: 0.3,
  /** Factors on a definition. */
  private: 0.3,
  value: 0.3,
  type: 1,
  entry: 2,
} as const;
const ROUNDS = 20;
/** A definition that is longer than this is no more important for it. */
const MAX_LINES = 100;

export interface CentralFile {
  file: number;
  /** From 0 to 1. Tests, examples and vendored code come last whatever their score. */
  score: number;
  isAside: boolean;
  /** Its types and functions, best first, each with a score from 0 to 1. */
  symbols: { symbol: number; score: number }[];
}

const known = new WeakMap<Snapshot, CentralFile[]>();

/** The source files, most central first. The first call for a snapshot walks every edge. */
export function centralFiles(graph: Snapshot): readonly CentralFile[] {
  return known.getOrInsertComputed(graph, survey);
}

function survey(graph: Snapshot): CentralFile[] {
  const { files, symbols } = graph.tables;
  const isMinorFile = graph.paths.map((_, file) => isAside(graph, files.firstSymbol[file]));
  const sources = graph.sourceFiles();
  const links = graph.paths.map(() => new Map<number, number>());
  const link = (from: number, to: number, weight: number) =>
    links[from].set(to, (links[from].get(to) ?? 0) + weight);
  /** By symbol: how many files use it, and how many definitions it uses. */
  const [users, uses] = [0, 1].map(() => new Float32Array(symbols.kind.length));
  for (const file of sources) {
    const used = new Set<number>();
    for (const symbol of graph.symbolsIn(file)) {
      const edges = graph.edgesFrom(symbol).filter((edge) =>
        isSure(edge) && edge.kind !== "IMPORTS"
      );
      const targets = new Set(edges.map(({ to }) => to));
      uses[symbol] = targets.size;
      if (graph.has(symbol, Flag.Declaration)) continue;
      for (const target of targets) {
        if (used.has(target)) continue;
        used.add(target);
        const home = symbols.file[target];
        const isMinor = isMinorFile[file] || graph.has(symbol, Flag.Test);
        users[target] += isMinor || home === file ? WEIGHTS.useAside : 1;
        if (home === file || isMinor || isMinorFile[home]) continue;
        link(file, home, 1);
        link(home, file, WEIGHTS.backward);
      }
    }
  }

  // A type that many files open, as a Ruby module is, says little about any of them.
  const namesakes = new Map<string, number>();
  const namesakesOf = (symbol: number) => {
    const name = graph.nameOf(symbol);
    if (!namesakes.has(name)) {
      const types = graph.named(name).filter((other) =>
        graph.kindOf(other) !== "module" && categoryOf(graph.kindOf(other)) === "type"
      );
      namesakes.set(name, types.length || 1);
    }
    return namesakes.get(name)!;
  };
  const weightOf = (symbol: number) => {
    const category = categoryOf(graph.kindOf(symbol));
    const length = lengthOf(graph, symbol);
    return (Math.log1p(users[symbol]) + Math.log1p(uses[symbol]) / 2) *
      Math.log1p(Math.min(length, MAX_LINES)) /
      (category === "type" ? Math.sqrt(namesakesOf(symbol)) : 1) *
      (category === "function" ? 1 : WEIGHTS[category]) *
      (graph.has(symbol, Flag.Private | Flag.Inactive) ? WEIGHTS.private : 1) *
      (graph.has(symbol, Flag.Entry) ? WEIGHTS.entry : 1);
  };
  const isListed = (symbol: number) =>
    !/^(module|namespace|field)$/.test(graph.kindOf(symbol)) &&
    !graph.has(symbol, Flag.Declaration) &&
    categoryOf(graph.kindOf(symbols.parent[symbol])) === "type";
  const ranks = pageRank(links);
  const best = sources.reduce((most, file) => Math.max(most, ranks[file]), 0);
  return sources.map((file) => {
    const own = graph.symbolsIn(file)
      .filter((symbol) => isListed(symbol) && (isMinorFile[file] || !graph.has(symbol, Flag.Test)))
      .map((symbol) => ({ symbol, score: weightOf(symbol) }))
      .sort((a, b) => b.score - a.score);
    const top = own[0]?.score || 1;
    for (const one of own) one.score /= top;
    return { file, score: ranks[file] / best, isAside: isMinorFile[file], symbols: own };
  }).sort((a, b) => +a.isAside - +b.isAside || b.score - a.score);
}

/** `links[a]` holds the weight of each link from a. */
function pageRank(links: readonly ReadonlyMap<number, number>[]): Float64Array {
  const totals = links.map((own) => own.values().reduce((sum, weight) => sum + weight, 0));
  let ranks = new Float64Array(links.length).fill(1);
  for (let round = 0; round < ROUNDS; round++) {
    const next = new Float64Array(links.length).fill(1 - WEIGHTS.damping);
    links.forEach((own, from) =>
      own.forEach((weight, to) => next[to] += WEIGHTS.damping * ranks[from] * weight / totals[from])
    );
    ranks = next;
  }
  return ranks;
}
