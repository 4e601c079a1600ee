/**
 * Matches by name alone. They are never stored as edges: a use that could not be resolved is
 * matched against definitions when someone asks.
 */
import { Flag } from "../extraction/facts.ts";
import { type Edge, NO_TARGET } from "./edges.ts";
import type { Snapshot } from "./snapshot.ts";

export class Guesser {
  #graph: Snapshot;
  #known = new Map<string, number[]>();

  constructor(graph: Snapshot) {
    this.#graph = graph;
  }

  /** The definitions that an unresolved use may mean. */
  candidates(edge: Edge): number[] {
    if (edge.to !== NO_TARGET || edge.outcome !== "unknown" && edge.outcome !== "missing") {
      return [];
    }
    const family = this.#graph.tables.files.family.all[edge.file];
    const isQualified = edge.label.includes(".");
    const key = `${family} ${isQualified} ${edge.name}`;
    if (!this.#known.has(key)) this.#known.set(key, this.#match(edge.name, family, isQualified));
    return this.#known.get(key)!;
  }

  #match(name: string, family: string, isQualified: boolean): number[] {
    const graph = this.#graph;
    const { files, symbols } = graph.tables;
    const namesakes = graph.named(name).filter((symbol) =>
      files.family.all[symbols.file[symbol]] === family && graph.kindOf(symbol) !== "module" &&
      !graph.has(symbol, Flag.Declaration)
    );
    // `a.f` means a member if the repository has one, and `f` something that is not.
    const likely = namesakes.filter((symbol) => isMember(graph, symbol) === isQualified);
    return likely.length ? likely : namesakes;
  }
}

function isMember(graph: Snapshot, symbol: number): boolean {
  const kind = graph.kindOf(symbol);
  return kind === "method" || kind === "field" || kind === "property" || kind === "constructor";
}
