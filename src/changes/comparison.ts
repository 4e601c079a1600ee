/** Which use in the graph before a change is which in the graph after it. */
import { moduleId } from "../graph/ids.ts";
import type { Edge } from "../graph/edges.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import type { Change, ReadFile } from "./change.ts";

/** A symbol's number in a graph, from its number in its file. */
export function inGraph(graph: Snapshot, file: number, symbol: number): number {
  return graph.tables.files.firstSymbol[file] + symbol;
}

export function oldIdOf({ oldPath, outlines }: ReadFile, symbol: number): string {
  return [moduleId(oldPath), outlines.before!.names[symbol]].filter(Boolean).join(".");
}

export function edgesIn(graph: Snapshot, file: number): Edge[] {
  const { edges } = graph.layer.starts;
  return Array.from(
    { length: edges[file + 1] - edges[file] },
    (_, i) => graph.edge(edges[file] + i),
  );
}

export class Comparison {
  readonly graph: Snapshot;
  /** By their number in the graph after the change. */
  readonly changed: Map<number | undefined, ReadFile>;
  #moved: Map<string, string>;
  /** By file: its edges, by what tells a use in both graphs. */
  #edges = new Map<number, Map<string, Edge[]>>();

  constructor(readonly change: Change) {
    this.graph = change.after.graph;
    this.changed = new Map(change.files.map((one) => [one.file, one]));
    this.changed.delete(undefined);
    this.#moved = new Map(change.files.map(({ oldPath, path }) => [oldPath, path]));
  }

  successorOf(old: Snapshot, file: number): number | undefined {
    return this.graph.fileNumber(this.#moved.get(old.paths[file]) ?? old.paths[file]);
  }

  /** What has become of some uses of the earlier graph. In a changed file, a use is known by its holder. */
  survivors(old: Snapshot, uses: readonly Edge[]): Edge[] {
    const { graph } = this;
    const groups = uses.map((use) => {
      const file = this.successorOf(old, use.file);
      if (file === undefined) return [];
      const keyIn = (one: Snapshot, { name, line, from }: Edge) =>
        `${name} ${this.changed.has(file) ? one.localName(from) : line}`;
      const byKey = this.#edges.getOrInsertComputed(
        file,
        () => Map.groupBy(edgesIn(graph, file), (edge) => keyIn(graph, edge)),
      );
      return byKey.get(keyIn(old, use)) ?? [];
    });
    return [...new Set(groups)].flat();
  }
}
