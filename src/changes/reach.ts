/** How far a change reaches, and whether a test reaches it. */
import { categoryOf, Flag } from "../extraction/facts.ts";
import { Guesser } from "../graph/guesses.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { usersOf } from "../graph/users.ts";

/** A name that the language calls by itself, for an operator or a protocol. */
const IMPLICIT = /^__\w+__$|^operator\b|^~/;

/** The other symbols outside tests that surely depend on some, at most `depth` uses away. */
export function dependentsOf(graph: Snapshot, symbols: readonly number[], depth: number): number[] {
  const seen = new Set(symbols);
  const own = seen.size;
  let level = [...seen];
  for (let distance = 0; distance < depth && level.length; distance++) {
    level = level.flatMap((symbol) => [symbol, ...usersOf(graph, symbol).bases])
      .flatMap((symbol) =>
        usersOf(graph, symbol).code.filter((user) => !seen.has(user) && seen.add(user))
      );
  }
  return [...seen].slice(own);
}

/**
 * Those of the symbols that no test reaches, at any distance. The doubt goes to the code: a call by
 * name alone counts, a nested function runs with its holder, and an operator with its type.
 */
export function untestedAmong(graph: Snapshot, symbols: readonly number[]): number[] {
  const { parent } = graph.tables.symbols;
  const guesser = new Guesser(graph);
  const verdicts = new Map<number, boolean>();
  const byName = (symbol: number) =>
    graph.edgesNamed(graph.nameOf(symbol)).filter((edge) =>
      edge.to === symbol && edge.kind !== "IMPORTS" || guesser.candidates(edge).includes(symbol)
    ).map(({ from }) => from);
  const isTested = (start: number) => {
    const seen = new Set([start]);
    const queue = [start];
    // Sure edges are cheap, and nearly always enough, so names are looked up only when they run out.
    for (let sure = 0, guessed = 0; guessed < queue.length;) {
      const isSure = sure < queue.length;
      const symbol = queue[isSure ? sure++ : guessed++];
      if (verdicts.get(symbol) === false) continue;
      const { code, tests, bases } = usersOf(graph, symbol);
      if (verdicts.get(symbol) || tests.length || graph.has(symbol, Flag.Test)) return true;
      const runsWithParent = categoryOf(graph.kindOf(parent[symbol])) === "function" ||
        graph.kindOf(symbol) === "constructor" || IMPLICIT.test(graph.nameOf(symbol));
      const next = isSure
        ? [...code, ...bases, ...runsWithParent ? [parent[symbol]] : []]
        : byName(symbol);
      for (const user of next) if (!seen.has(user) && seen.add(user)) queue.push(user);
    }
    for (const symbol of seen) verdicts.set(symbol, false);
    return false;
  };
  return symbols.filter((symbol) => !verdicts.set(symbol, isTested(symbol)).get(symbol));
}
