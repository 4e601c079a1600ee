/** Who uses a symbol, and what it uses. Sure edges are kept apart from the rest throughout. */
import { type Edge, type EdgeKind, isStandIn, isSure, lineKey, SUPER } from "./edges.ts";
import { Guesser } from "./guesses.ts";
import type { Snapshot } from "./snapshot.ts";

export interface Uses {
  /** Edges that resolve to the symbol. */
  sure: Edge[];
  /** Edges to a method that it overrides, or to its counterpart in a usual build. They may run it. */
  indirect: Edge[];
  /** Uses of its name that could not be resolved, or not to it alone. */
  guessed: Edge[];
}

export function usesOf(graph: Snapshot, symbol: number): Uses {
  const guesser = new Guesser(graph);
  const guessed = graph.edgesNamed(graph.nameOf(symbol)).filter((edge) =>
    guesser.candidates(edge).includes(symbol)
  );
  const tied = graph.edgesTo(symbol).filter((edge) => !isSure(edge));
  const taken = new Set<string>();
  return {
    sure: distinctLines(sureUses(graph, symbol), taken),
    indirect: distinctLines(indirectUses(graph, symbol), taken),
    guessed: distinctLines([...tied, ...guessed], taken),
  };
}

export function sureUses(graph: Snapshot, symbol: number): Edge[] {
  return graph.edgesTo(symbol).filter((edge) => isSure(edge) && !isStandIn(edge));
}

/** A call through `super` is left out: it runs that base method and no override of it. */
function indirectUses(graph: Snapshot, symbol: number): Edge[] {
  return standsInFor(graph, symbol).flatMap((base) => sureUses(graph, base)).filter(({ label }) =>
    label !== SUPER
  );
}

/** In source order, with one edge for a line; a call says more than a reference. */
export function distinctLines(edges: readonly Edge[], taken = new Set<string>()): Edge[] {
  return edges
    .toSorted((a, b) =>
      a.file - b.file || a.line - b.line || +(b.kind === "CALLS") - +(a.kind === "CALLS")
    )
    .filter((edge) => !taken.has(lineKey(edge)) && taken.add(lineKey(edge)));
}

/** What a symbol overrides or replaces, at any distance. */
export function standsInFor(graph: Snapshot, symbol: number): number[] {
  return closure(symbol, (one) => graph.edgesFrom(one).filter(isStandIn).map(({ to }) => to));
}

/** What overrides or replaces a symbol, at any distance. */
export function standInsOf(graph: Snapshot, symbol: number): number[] {
  return closure(symbol, (one) => graph.edgesTo(one).filter(isStandIn).map(({ from }) => from));
}

function closure(start: number, next: (symbol: number) => number[]): number[] {
  const found = new Set([start]);
  for (const symbol of found) for (const other of next(symbol)) found.add(other);
  return [...found].slice(1);
}

/** The symbols that surely call it, directly or through a method that it overrides. */
export function callersOf(
  graph: Snapshot,
  symbol: number,
  kinds: readonly EdgeKind[] = ["CALLS"],
): number[] {
  const edges = [...sureUses(graph, symbol), ...indirectUses(graph, symbol)];
  return [...new Set(edges.filter(({ kind }) => kinds.includes(kind)).map(({ from }) => from))];
}

/** For the symbol and each caller fewer than `depth` calls away: its distance and its own callers. */
export function reachOf(
  graph: Snapshot,
  symbol: number,
  depth: number,
  kinds?: readonly EdgeKind[],
): Map<number, { distance: number; callers: number[] }> {
  const reached = new Map([[symbol, { distance: 0, callers: [] as number[] }]]);
  for (const [one, entry] of reached) {
    entry.callers = callersOf(graph, one, kinds);
    if (entry.distance + 1 >= depth) continue;
    for (const caller of entry.callers) {
      if (!reached.has(caller)) reached.set(caller, { distance: entry.distance + 1, callers: [] });
    }
  }
  return reached;
}

/** A symbol's calls in source order. */
export function callsOf(graph: Snapshot, symbol: number): Edge[] {
  return graph.edgesFrom(symbol).filter(({ kind }) => kind === "CALLS").sort((a, b) =>
    a.line - b.line
  );
}

/** What it surely calls in the repository, in source order. */
export function calleesOf(graph: Snapshot, symbol: number): number[] {
  return [...new Set(callsOf(graph, symbol).filter(isSure).map(({ to }) => to))];
}

/** A symbol id, an imported name, or `unresolved::` and the callee's text. */
export function calleeName(graph: Snapshot, edge: Edge): string {
  if (isSure(edge)) return graph.idOf(edge.to);
  return edge.outcome === "imported" ? edge.label : `unresolved::${edge.label || edge.name}`;
}

/** The uses that are left without a target when nothing in the repository has their name. */
export function danglingUses(graph: Snapshot, name: string): { broken: Edge[]; possible: Edge[] } {
  const edges = graph.edgesNamed(name);
  const taken = new Set<string>();
  const [broken, possible] = [["missing", "unbound", "imported"], ["unknown"]].map((outcomes) =>
    distinctLines(edges.filter(({ outcome }) => outcomes.includes(outcome)), taken)
  );
  return { broken, possible };
}
