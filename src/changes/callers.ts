/** The calls and overrides that a changed signature has left behind. */
import { Flag } from "../extraction/facts.ts";
import { type Edge, isSure } from "../graph/edges.ts";
import { distinctLines, standInsOf, sureUses, usesOf } from "../graph/uses.ts";
import { languageIn } from "../indexing/shelf.ts";
import type { Change, ReadFile } from "./change.ts";
import { Comparison, inGraph } from "./comparison.ts";
import { Outline } from "./outline.ts";
import { isOutdated, mayFit, type SignatureChange, stillFits } from "./signatures.ts";
import type { SymbolChange } from "./symbols.ts";

export interface Callers {
  updated: number;
  /** Those whose arguments no longer fit come first. */
  notUpdated: { edge: Edge; fits: boolean }[];
  /** Overrides whose signature the change has not touched. */
  overrides: number[];
}

export class CallerSearch extends Comparison {
  /** The symbols that are new, or have a new signature. */
  #resigned = new Set<number>();
  #outlines = new Map<number, Outline>();
  #oldCalls = new Map<ReadFile, Map<string, Set<string>>>();

  constructor(change: Change) {
    super(change);
    for (const { file, symbols } of change.files) {
      for (const { before, after, signatures } of symbols) {
        if (after === undefined || !signatures && before !== undefined) continue;
        this.#resigned.add(inGraph(this.graph, file!, after));
      }
    }
  }

  /** Of a symbol whose signature has changed. */
  async callersOf(
    changed: ReadFile,
    { before, after, signatures }: SymbolChange,
  ): Promise<Callers> {
    const graph = this.graph;
    const symbol = inGraph(graph, changed.file!, after!);
    const name = graph.nameOf(symbol);
    const { sure, indirect, guessed } = usesOf(graph, symbol);
    const uses = [...sure, ...indirect, ...guessed];
    const overrides = standInsOf(graph, symbol);
    // Where the parameters decide what a call means or a method overrides, the link is lost with them.
    const family = languageIn(changed.after!.factsKey)?.family;
    const isByParameters = family?.overloads || family?.structuralInterfaces;
    if (isByParameters && before !== undefined && graph.named(name).length > 1) {
      const old = await this.change.graphBefore();
      const was = inGraph(old, old.fileNumber(changed.oldPath)!, before);
      uses.push(
        ...this.survivors(old, sureUses(old, was)).filter((edge) =>
          edge.to === symbol || !isSure(edge)
        ),
      );
      overrides.push(
        ...standInsOf(old, was).flatMap((other) =>
          graph.named(name).filter((one) => graph.idOf(one) === old.idOf(other))
        ),
      );
    }
    // What is handed a function calls it. The top level of its own file mostly just exports it.
    const isHandedOn = (edge: Edge) =>
      edge.kind === "REFERENCES" && isSure(edge) && edge.from !== inGraph(graph, changed.file!, 0);
    const isUse = (edge: Edge) =>
      edge.kind === "CALLS" || isHandedOn(edge) || graph.has(edge.from, Flag.Declaration);
    const calls = distinctLines(uses.filter(isUse));
    const notUpdated = [];
    for (const edge of calls) {
      if (this.#isRewritten(edge, signatures!)) continue;
      notUpdated.push({ edge, fits: mayFit(signatures!) && await this.#fits(edge, signatures!) });
    }
    notUpdated.sort((a, b) => +a.fits - +b.fits);
    return {
      updated: calls.length - notUpdated.length,
      notUpdated,
      overrides: [...new Set(overrides)].filter((other) => !this.#resigned.has(other)),
    };
  }

  /**
   * Whether a call reads as no call of that name did in the earlier version of its file, and is
   * not just another one for the old parameters.
   */
  #isRewritten({ file, line, name }: Edge, signatures: SignatureChange): boolean {
    const changed = this.changed.get(file);
    if (!changed) return false;
    const { before, after } = changed.outlines;
    const calls = after!.callsAt(line, name);
    if (calls.some(({ given }) => given && isOutdated(signatures, given))) return false;
    if (!before) return true;
    const known = this.#oldCalls.getOrInsert(changed, new Map()).getOrInsertComputed(name, () => {
      const numbers = Array.from({ length: before.lines.count }, (_, i) => i + 1);
      return new Set(
        numbers.filter((at) => before.lines.text(at).includes(name)).flatMap((at) =>
          before.callsAt(at, name).map(({ text }) => text)
        ),
      );
    });
    return calls.every(({ text }) => !known.has(text));
  }

  async #fits({ file, line, name }: Edge, signatures: SignatureChange): Promise<boolean> {
    if (signatures.isCompatible) return true;
    const { sources, factsOf } = this.change.after;
    const outline = this.changed.get(file)?.outlines.after ?? this.#outlines.get(file) ??
      this.#outlines.getOrInsert(file, new Outline(sources(file).source, await factsOf(file)));
    return outline.callsAt(line, name).every(({ given }) => stillFits(signatures, given));
  }
}
