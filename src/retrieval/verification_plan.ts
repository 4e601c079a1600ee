/** How to check a change to the symbols of a working set. */
import { Flag } from "../extraction/facts.ts";
import { isTestSupport } from "../graph/enrichment.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { callersOf } from "../graph/uses.ts";
import type { Hit } from "./rank.ts";

const MAX_TESTS = 5;
/** The share of the best score that a test needs. It is low, because tests are ranked down. */
const TEST_FLOOR = 0.25;

export interface VerificationPlan {
  tests: string[];
  lint: boolean;
  typecheck: boolean;
  static_analysis: boolean;
}

/** The test files that match the query best, then those that hold or call the symbols. */
export function verificationPlan(
  graph: Snapshot,
  hits: readonly Hit[],
  symbols: readonly number[],
): VerificationPlan {
  const { files, symbols: { file } } = graph.tables;
  const matching = hits.filter(({ score }) => score >= hits[0].score * TEST_FLOOR)
    .map(({ symbol }) => symbol).filter((symbol) => graph.idOf(symbol));
  const near = symbols.flatMap((symbol) => [symbol, ...callersOf(graph, symbol)]);
  return {
    tests: testFilesOf(graph, [...matching, ...near]),
    lint: symbols.some((symbol) => files.language.all[file[symbol]] === "python"),
    typecheck: false,
    static_analysis: false,
  };
}

/** The first files that hold a test among the symbols, and can be run. */
export function testFilesOf(graph: Snapshot, symbols: readonly number[]): string[] {
  const paths = symbols.filter((symbol) => graph.has(symbol, Flag.Test))
    .map((symbol) => graph.paths[graph.tables.symbols.file[symbol]]);
  return [...new Set(paths)].filter((path) => !isTestSupport(path)).slice(0, MAX_TESTS);
}
