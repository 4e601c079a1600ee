/** The symbols that a task is about, with their places in the graph, and how to check a change. */
import { Flag } from "../extraction/facts.ts";
import { isSure } from "../graph/edges.ts";
import { isTestSupport } from "../graph/enrichment.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { callersOf, callsOf } from "../graph/uses.ts";
import type { Profile } from "./budget.ts";
import type { Hit } from "./rank.ts";
import type { CountTokens } from "./tokens.ts";

const MAX_CALLS = 8;
const MAX_TESTS = 5;
/** The share of the best score that a test needs. It is low, because tests are ranked down. */
const TEST_FLOOR = 0.25;

export interface WorkingSymbol {
  symbol: string;
  in_file: string;
  at_line: string | null;
  signature: string | null;
  summary: null;
  risk_level: string;
  callers: number;
  calls: string[];
}

export interface Selection {
  numbers: number[];
  symbols: WorkingSymbol[];
  tokens: number;
  /** What all the candidates would have cost. */
  tokensBefore: number;
}

/** The best symbols that fit the profile and the budget. */
export function selectSymbols(
  graph: Snapshot,
  hits: readonly Hit[],
  profile: Profile,
  maxTokens: number,
  count: CountTokens,
): Selection {
  const selection: Selection = { numbers: [], symbols: [], tokens: 0, tokensBefore: 0 };
  const candidates = new Set(
    hits.map(({ symbol }) => symbol).filter((symbol) => graph.idOf(symbol)),
  );
  for (const number of [...candidates].slice(0, profile.maxSymbols)) {
    const symbol = describe(graph, number, profile.hasDetail);
    selection.tokensBefore += count(
      [symbol.symbol, symbol.in_file, symbol.signature, ...symbol.calls].join(" "),
    );
    if (selection.tokensBefore > maxTokens) continue;
    selection.numbers.push(number);
    selection.symbols.push(symbol);
    selection.tokens = selection.tokensBefore;
  }
  return selection;
}

function describe(graph: Snapshot, number: number, hasDetail: boolean): WorkingSymbol {
  const { id, path, kind, line, signature, risk } = graph.symbol(number);
  const calls = new Set(callsOf(graph, number).filter(isSure).map(({ to }) => graph.idOf(to)));
  return {
    symbol: id,
    in_file: path,
    at_line: kind === "module" ? null : String(line),
    signature: hasDetail && signature || null,
    summary: null,
    risk_level: risk ?? "medium",
    callers: callersOf(graph, number).length,
    calls: hasDetail ? [...calls].slice(0, MAX_CALLS) : [],
  };
}

export interface VerificationPlan {
  tests: string[];
  lint: boolean;
  typecheck: boolean;
  static_analysis: boolean;
}

/** The test files that match the query best, then those that call the symbols. */
export function verificationPlan(
  graph: Snapshot,
  hits: readonly Hit[],
  symbols: readonly number[],
): VerificationPlan {
  const { files, symbols: { file } } = graph.tables;
  const matching = hits.filter(({ score }) => score >= hits[0].score * TEST_FLOOR).map((
    { symbol },
  ) => symbol).filter((symbol) => graph.idOf(symbol));
  const tests = [...matching, ...symbols.flatMap((symbol) => [symbol, ...callersOf(graph, symbol)])]
    .filter((symbol) => graph.has(symbol, Flag.Test)).map((symbol) => graph.paths[file[symbol]])
    .filter((path) => !isTestSupport(path));
  return {
    tests: [...new Set(tests)].slice(0, MAX_TESTS),
    lint: symbols.some((symbol) => files.language.all[file[symbol]] === "python"),
    typecheck: false,
    static_analysis: false,
  };
}
