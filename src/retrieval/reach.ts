/** Follows the graph from what a query names and matches. A symptom's cause often lies a call or two below. */
import type { EdgeKind } from "../graph/edges.ts";
import type { Corpus } from "./corpus.ts";
import { Leaders } from "./leaders.ts";
import type { Seeds } from "./mentions.ts";
import type { Evidence, Signal } from "./signals.ts";

/** Each step starts from this many symbols. */
const MAX_SEEDS = 30;
/** A symbol with more uses than this says nothing about any of them. */
const MAX_USES = 300;
const USES: readonly EdgeKind[] = ["CALLS", "REFERENCES"];
const KINSHIP: readonly EdgeKind[] = ["OVERRIDES", "INHERITS", "IMPLEMENTS"];

export interface Starts {
  named: Seeds;
  /** The source and the tests that match best. */
  best: Seeds;
  tests: Seeds;
}

export function followGraph(
  corpus: Corpus,
  { named, best, tests }: Starts,
  evidence: Evidence,
): void {
  const { graph } = corpus;
  const targets = (kinds: readonly EdgeKind[]) => (symbol: number) =>
    graph.edgesFrom(symbol).filter(({ kind, to }) => to >= 0 && kinds.includes(kind))
      .map(({ to }) => to);
  const users = (kinds: readonly EdgeKind[]) => (symbol: number) =>
    graph.rowsTo(symbol).length > MAX_USES
      ? []
      : graph.edgesTo(symbol).filter(({ kind }) => kinds.includes(kind)).map(({ from }) => from);

  /** A seed's strength is shared among its neighbours, and one that all the code uses gets less. */
  const step = (seeds: Seeds, next: (symbol: number) => number[]): Seeds => {
    const strongest = new Leaders(MAX_SEEDS);
    for (const [symbol, strength] of seeds) strongest.offer(symbol, strength);
    const reached: Seeds = new Map();
    for (const [symbol, strength] of strongest.entries()) {
      const neighbours = [...new Set(next(symbol))]
        .filter((other) => other !== symbol && corpus.standingOf(other) === "source");
      for (const other of neighbours) {
        const damping = Math.sqrt(neighbours.length) *
          Math.log2(2 + graph.rowsTo(other).length / 4);
        reached.set(other, (reached.get(other) ?? 0) + strength / damping);
      }
    }
    return reached;
  };
  const note = (signal: Signal, reached: Seeds, itemsOf: (symbol: number) => number[]) => {
    for (const [symbol, sum] of reached) {
      for (const item of itemsOf(symbol)) evidence.add(signal, item, Math.min(1, Math.sqrt(sum)));
    }
  };
  const chunks = (symbol: number) => corpus.chunksOf(symbol);
  const file = (symbol: number) => [graph.tables.symbols.file[symbol]];

  const called = step(named, targets(USES));
  const below = step(called, targets(USES));
  note("called", called, chunks);
  note("called", below, chunks);
  note("fileCalled", below, file);
  const calledByBest = step(best, targets(USES));
  note("calledByBest", calledByBest, chunks);
  note("calledByBest", step(calledByBest, targets(USES)), chunks);
  note("related", step(named, users(USES)), chunks);
  note("related", step(best, users(USES)), chunks);
  note("related", step(named, (one) => [...targets(KINSHIP)(one), ...users(KINSHIP)(one)]), chunks);
  const tested = step(tests, targets(USES));
  note("fileTested", tested, file);
  note("fileTested", step(tested, targets(USES)), file);
}
