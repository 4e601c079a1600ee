/**
 * Matches by name alone. They are never stored as edges: a use that could not be resolved is
 * matched against definitions when someone asks.
 */
import { Flag } from "../extraction/facts.ts";
import { type Edge, NO_TARGET } from "./edges.ts";
import type { Snapshot } from "./snapshot.ts";

export class Guesser {
  #graph: Snapshot;
  #byName: Map<string, number[]> | undefined;

  constructor(graph: Snapshot) {
    this.#graph = graph;
  }

  /** The definitions that an unresolved use may mean. */
  candidates(edge: Edge): number[] {
    if (edge.to !== NO_TARGET || edge.outcome !== "unknown" && edge.outcome !== "missing") {
      return [];
    }
    const graph = this.#graph;
    const { files, symbols } = graph.tables;
    const family = files.family.all[edge.file];
    this.#byName ??= Map.groupBy(
      graph.select((symbol) =>
        graph.kindOf(symbol) !== "module" && !graph.has(symbol, Flag.Declaration)
      ),
      (symbol) => graph.names[symbol],
    );
    const namesakes = (this.#byName.get(edge.name) ?? [])
      .filter((symbol) => files.family.all[symbols.file[symbol]] === family);
    // `a.f` means a member if the repository has one, and `f` something that is not.
    const isQualified = edge.label.includes(".");
    const likely = namesakes.filter((symbol) => isMember(graph, symbol) === isQualified);
    return likely.length ? likely : namesakes;
  }
}

function isMember(graph: Snapshot, symbol: number): boolean {
  const kind = graph.kindOf(symbol);
  return kind === "method" || kind === "field" || kind === "property" || kind === "constructor";
}
