/** A fix seldom lands in one place: what lies beside a likely chunk is likelier too. */
import { directoryOf } from "../paths.ts";
import type { Corpus } from "./corpus.ts";
import type { Hit } from "./scoring.ts";
import type { Evidence, Signal } from "./signals.ts";
import { isFunction } from "./symbols.ts";

const NEAR = [-2, -1, 1, 2];

/** `hits` are best first. */
export function weighCompany(corpus: Corpus, hits: readonly Hit[], evidence: Evidence): void {
  const { graph } = corpus;
  const oddsOf = ({ score }: Hit) => Math.exp(score - hits[0].score);
  const sumOf = (some: readonly Hit[]) => some.reduce((sum, hit) => sum + oddsOf(hit), 0);
  const total = sumOf(hits);
  const note = (signal: Signal, item: number, odds: number) =>
    evidence.add(signal, item, Math.sqrt(odds / total));

  /** Gives each hit the odds of those in its group that lie in other files. */
  const share = (groups: Map<string, Hit[]>, give: (hit: Hit, odds: number) => void) => {
    for (const group of groups.values()) {
      const all = sumOf(group);
      for (const own of Map.groupBy(group, ({ file }) => file).values()) {
        const others = all - sumOf(own);
        for (const hit of own) give(hit, others);
      }
    }
  };
  share(
    Map.groupBy(hits, ({ file }) => directoryOf(graph.paths[file])),
    ({ file }, odds) => note("folder", file, odds),
  );
  const functions = hits.filter(({ symbol }) => isFunction(graph, symbol));
  share(
    Map.groupBy(functions, ({ symbol }) => graph.nameOf(symbol)),
    ({ chunk }, odds) => note("namesake", chunk, odds),
  );

  const byChunk = new Map(hits.map((hit) => [hit.chunk, hit]));
  for (const { chunk, file } of hits) {
    const odds = NEAR.reduce((sum, step) => {
      const other = byChunk.get(chunk + step);
      return other?.file === file ? sum + oddsOf(other) / Math.abs(step) : sum;
    }, 0);
    note("near", chunk, odds);
  }
}
