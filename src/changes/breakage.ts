/** What a change has left behind: calls with the old arguments, and uses of what is gone. */
import { Flag } from "../extraction/facts.ts";
import { type Edge, isStandIn, isSure, NO_TARGET } from "../graph/edges.ts";
import { moduleId } from "../graph/ids.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { danglingUses, distinctLines, standInsOf, usesOf } from "../graph/uses.ts";
import { languageIn } from "../indexing/shelf.ts";
import type { Change, ReadFile } from "./change.ts";
import type { SymbolChange } from "./symbols.ts";

export interface Callers {
  updated: number;
  notUpdated: Edge[];
  /** Overrides whose signature the change has not touched. */
  overrides: number[];
}

export interface Gone {
  /** The id that it had. */
  id: string;
  broken: Edge[];
  /** Uses of its name on a receiver whose type is not known. */
  possible: Edge[];
}

/** A symbol's number in a graph, from its number in its file. */
export function inGraph(graph: Snapshot, file: number, symbol: number): number {
  return graph.tables.files.firstSymbol[file] + symbol;
}

export function oldIdOf({ oldPath, outlines }: ReadFile, symbol: number): string {
  return [moduleId(oldPath), outlines.before!.names[symbol]].filter(Boolean).join(".");
}

export class Breakage {
  #graph: Snapshot;
  #changed: Map<number | undefined, ReadFile>;
  #resigned = new Set<number>();
  #oldCalls = new Map<ReadFile, Map<string, Set<string>>>();

  constructor(readonly change: Change) {
    this.#graph = change.after.graph;
    this.#changed = new Map(change.files.map((one) => [one.file, one]));
    for (const { file, symbols } of change.files) {
      for (const { before, after, signatures } of symbols) {
        if (after === undefined || !signatures && before !== undefined) continue;
        this.#resigned.add(inGraph(this.#graph, file!, after));
      }
    }
  }

  /** Of a symbol whose signature has changed. */
  async callersOf(changed: ReadFile, { before, after }: SymbolChange): Promise<Callers> {
    const graph = this.#graph;
    const symbol = inGraph(graph, changed.file!, after!);
    const name = graph.nameOf(symbol);
    const { sure, indirect, guessed } = usesOf(graph, symbol);
    const uses = [...sure, ...indirect, ...guessed];
    const overrides = standInsOf(graph, symbol);
    // Where the parameters decide what a call means or a method overrides, the link is lost with them.
    const family = languageIn(changed.after!.factsKey)?.family;
    if ((family?.overloads || family?.structuralInterfaces) && graph.named(name).length > 1) {
      const old = await this.change.graphBefore();
      const was = inGraph(old, old.fileNumber(changed.oldPath)!, before!);
      uses.push(...this.#survivors(old, old.edgesTo(was)));
      overrides.push(
        ...standInsOf(old, was).flatMap((other) =>
          graph.named(name).filter((one) => graph.idOf(one) === old.idOf(other))
        ),
      );
    }
    const isUse = (edge: Edge) => edge.kind === "CALLS" || graph.has(edge.from, Flag.Declaration);
    const calls = distinctLines(uses.filter(isUse));
    const notUpdated = calls.filter((edge) => !this.#isRewritten(edge));
    return {
      updated: calls.length - notUpdated.length,
      notUpdated,
      overrides: [...new Set(overrides)].filter((other) => !this.#resigned.has(other)),
    };
  }

  /** The symbols that were removed, or whose file has another name, and that code still uses. */
  async dangling(): Promise<Gone[]> {
    const found: Gone[] = [];
    for (const changed of this.change.files) {
      const outline = changed.outlines.before;
      const family = changed.before && languageIn(changed.before.factsKey)?.family.name;
      if (!outline || !family) continue;
      const removed = new Set(
        changed.symbols.filter(({ after }) => after === undefined).map(({ before }) => before!),
      );
      const hasLeft = changed.status !== "modified";
      for (const symbol of hasLeft ? outline.names.keys() : removed) {
        const name = outline.nameOf(symbol);
        const isOwn = ({ file }: Edge) => this.#graph.tables.files.family.all[file] === family;
        const uses = danglingUses(this.#graph, name);
        const suspects = uses.broken.filter(isOwn);
        const isMember = outline.names[symbol].includes(".");
        const possible = removed.has(symbol) && isMember && this.#graph.named(name).length === 0
          ? uses.possible.filter(isOwn)
          : [];
        // A name without a target may always have lacked one. Only the earlier graph can tell.
        const broken = symbol === 0 || suspects.length
          ? await this.#lostUses(changed, symbol, removed.has(symbol) ? suspects : [])
          : [];
        if (broken.length + possible.length) {
          const taken = new Set<string>();
          found.push({
            id: oldIdOf(changed, symbol),
            broken: distinctLines(broken, taken),
            possible: distinctLines(possible, taken),
          });
        }
      }
    }
    return found;
  }

  /** Those that led to the symbol, and the `suspects` that the change itself has written. */
  async #lostUses(changed: ReadFile, symbol: number, suspects: readonly Edge[]): Promise<Edge[]> {
    const old = await this.change.graphBefore();
    const was = inGraph(old, old.fileNumber(changed.oldPath)!, symbol);
    return [
      ...this.#survivors(old, old.edgesTo(was)).filter(({ to }) => to === NO_TARGET),
      ...suspects.filter((edge) => edge.outcome !== "imported" && this.#isRewritten(edge)),
    ];
  }

  /** What has become of some uses of the earlier graph. In a changed file, a use is known by its holder. */
  #survivors(old: Snapshot, uses: readonly Edge[]): Edge[] {
    const graph = this.#graph;
    const moved = new Map(this.change.files.map(({ oldPath, path }) => [oldPath, path]));
    const sure = uses.filter((edge) => isSure(edge) && !isStandIn(edge));
    return [...Map.groupBy(sure, ({ file }) => file)].flatMap(([was, own]) => {
      const file = graph.fileNumber(moved.get(old.paths[was]) ?? old.paths[was]);
      if (file === undefined) return [];
      const keyIn = (one: Snapshot, { name, line, from }: Edge) =>
        `${name} ${this.#changed.has(file) ? one.nameOf(from) && one.localName(from) : line}`;
      const keys = new Set(own.map((edge) => keyIn(old, edge)));
      const { edges } = graph.layer.starts;
      return Array.from(
        { length: edges[file + 1] - edges[file] },
        (_, i) => graph.edge(edges[file] + i),
      )
        .filter((edge) => keys.has(keyIn(graph, edge)));
    });
  }

  /** Whether a call reads as no call of that name did in the earlier version of its file. */
  #isRewritten({ file, line, name }: Edge): boolean {
    const changed = this.#changed.get(file);
    if (!changed) return false;
    const { before, after } = changed.outlines;
    if (!before) return true;
    const known = this.#oldCalls.getOrInsert(changed, new Map()).getOrInsertComputed(name, () => {
      const numbers = Array.from({ length: before.lines.count }, (_, i) => i + 1);
      return new Set(
        numbers.filter((at) => before.lines.text(at).includes(name)).flatMap((at) =>
          before.callsAt(at, name)
        ),
      );
    });
    return after!.callsAt(line, name).every((call) => !known.has(call));
  }
}
