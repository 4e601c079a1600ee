/** What a change has left behind: calls with the old arguments, and uses of what is gone. */
import { Flag } from "../extraction/facts.ts";
import { type Edge, isSure, NO_TARGET } from "../graph/edges.ts";
import { moduleId } from "../graph/ids.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { danglingUses, distinctLines, standInsOf, sureUses, usesOf } from "../graph/uses.ts";
import { languageIn } from "../indexing/shelf.ts";
import type { Change, ReadFile } from "./change.ts";
import { Outline } from "./outline.ts";
import { mayFit, type SignatureChange, stillFits } from "./signatures.ts";
import type { SymbolChange } from "./symbols.ts";

export interface Callers {
  updated: number;
  /** Those whose arguments no longer fit come first. */
  notUpdated: { edge: Edge; fits: boolean }[];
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

function isLost({ outcome }: Edge): boolean {
  return outcome === "missing" || outcome === "unbound";
}

export class Breakage {
  #graph: Snapshot;
  #changed: Map<number | undefined, ReadFile>;
  #moved: Map<string, string>;
  /** By file: its edges, by what tells a use in both graphs. */
  #edges = new Map<number, Map<string, Edge[]>>();
  /** The symbols that are new, or have a new signature. */
  #resigned = new Set<number>();
  #outlines = new Map<number, Outline>();
  #oldCalls = new Map<ReadFile, Map<string, Set<string>>>();

  constructor(readonly change: Change) {
    this.#graph = change.after.graph;
    this.#changed = new Map(change.files.map((one) => [one.file, one]));
    this.#changed.delete(undefined);
    this.#moved = new Map(change.files.map(({ oldPath, path }) => [oldPath, path]));
    for (const { file, symbols } of change.files) {
      for (const { before, after, signatures } of symbols) {
        if (after === undefined || !signatures && before !== undefined) continue;
        this.#resigned.add(inGraph(this.#graph, file!, after));
      }
    }
  }

  /** Of a symbol whose signature has changed. */
  async callersOf(
    changed: ReadFile,
    { before, after, signatures }: SymbolChange,
  ): Promise<Callers> {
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
      uses.push(
        ...this.#survivors(old, sureUses(old, was)).filter((edge) =>
          edge.to === symbol || !isSure(edge)
        ),
      );
      overrides.push(
        ...standInsOf(old, was).flatMap((other) =>
          graph.named(name).filter((one) => graph.idOf(one) === old.idOf(other))
        ),
      );
    }
    const isUse = (edge: Edge) => edge.kind === "CALLS" || graph.has(edge.from, Flag.Declaration);
    const calls = distinctLines(uses.filter(isUse));
    const notUpdated = [];
    for (const edge of calls.filter((edge) => !this.#isRewritten(edge))) {
      notUpdated.push({ edge, fits: mayFit(signatures!) && await this.#fits(edge, signatures!) });
    }
    notUpdated.sort((a, b) => +a.fits - +b.fits);
    return {
      updated: calls.length - notUpdated.length,
      notUpdated,
      overrides: [...new Set(overrides)].filter((other) => !this.#resigned.has(other)),
    };
  }

  /** The symbols that were removed, or whose file has another name, and that code still uses. */
  async dangling(): Promise<Gone[]> {
    const graph = this.#graph;
    const found: Gone[] = [];
    for (const changed of this.change.files) {
      const outline = changed.outlines.before;
      const family = changed.before && languageIn(changed.before.factsKey)?.family.name;
      if (!outline || !family) continue;
      const isOwn = ({ file }: Edge) => graph.tables.files.family.all[file] === family;
      const removed = new Set(
        changed.symbols.filter(({ after }) => after === undefined).map(({ before }) => before!),
      );
      const hasLeft = changed.status !== "modified";
      const importers = hasLeft ? await this.#importersOf(changed) : new Set<number>();
      // An import of a file that is gone is named once, and not for each name on its line.
      const imports = new Set<string>();
      for (const symbol of hasLeft ? outline.names.keys() : removed) {
        const name = outline.nameOf(symbol);
        const uses = danglingUses(graph, name);
        const suspects = uses.broken.filter((edge) => isOwn(edge) && isLost(edge));
        const isMember = outline.names[symbol].includes(".");
        // Of the uses that are new, `other.name` lacks its target whatever became of this symbol.
        const mayMeanIt = ({ file, label }: Edge) =>
          isMember ? file === changed.file : !label.includes(".") ||
            label.includes(`${moduleId(changed.oldPath).split(".").at(-1)}.`);
        // A name without a target may always have lacked one. Only the earlier graph can tell.
        const lost = hasLeft || suspects.length
          ? await this.#lostUses(
            changed,
            symbol,
            removed.has(symbol) ? suspects.filter(mayMeanIt) : [],
          )
          : [];
        const broken = lost.filter((edge) =>
          isLost(edge) || edge.outcome === "imported" && importers.has(edge.file)
        );
        const isLast = removed.has(symbol) && isMember &&
          graph.named(name).length === 0;
        const possible = [
          ...lost.filter(({ outcome }) => outcome === "unknown"),
          ...isLast ? uses.possible.filter(isOwn) : [],
        ];
        const taken = symbol ? new Set(imports) : imports;
        const gone = {
          id: oldIdOf(changed, symbol),
          broken: distinctLines(broken, taken),
          possible: distinctLines(possible, taken),
        };
        if (gone.broken.length + gone.possible.length) found.push(gone);
      }
    }
    return found;
  }

  /** The files that still import one that has left. Its names now look like those of a dependency. */
  async #importersOf({ oldPath }: ReadFile): Promise<Set<number>> {
    const old = await this.change.graphBefore();
    const symbols = old.symbolsIn(old.fileNumber(oldPath)!);
    const imports = Map.groupBy(
      symbols.flatMap((symbol) => old.edgesTo(symbol, "IMPORTS")),
      ({ file }) => file,
    );
    return new Set([...imports].flatMap(([was, own]) => {
      const file = this.#successorOf(old, was);
      const outlines = this.#changed.get(file)?.outlines;
      const ofModule = own.filter(({ to }) => to === symbols[0]);
      const isKept = !outlines?.before ||
        (ofModule.length ? ofModule : own).some(({ line }) =>
          `\n${outlines.after!.lines.source}\n`.includes(`\n${outlines.before!.lines.text(line)}\n`)
        );
      return file !== undefined && isKept ? file : [];
    }));
  }

  /** Those that led to the symbol, and the `suspects` that the change has brought. */
  async #lostUses(changed: ReadFile, symbol: number, suspects: readonly Edge[]): Promise<Edge[]> {
    const old = await this.change.graphBefore();
    const was = inGraph(old, old.fileNumber(changed.oldPath)!, symbol);
    const uses = [
      ...this.#survivors(old, sureUses(old, was)).filter(({ to }) => to === NO_TARGET),
      ...suspects.filter(({ file }) => this.#changed.has(file)),
    ];
    const keyOf = ({ file, line, name, outcome }: Edge) => `${file} ${line} ${name} ${outcome}`;
    const unresolved = [...new Set(uses.map(({ name }) => name))].flatMap((name) =>
      old.edgesNamed(name)
    )
      .filter(({ to }) => to === NO_TARGET);
    const always = new Set(
      [...Map.groupBy(unresolved, ({ outcome }) => outcome)].flatMap(([outcome, own]) =>
        this.#survivors(old, own).filter((edge) => edge.outcome === outcome).map(keyOf)
      ),
    );
    return uses.filter((edge) => !always.has(keyOf(edge)));
  }

  #successorOf(old: Snapshot, file: number): number | undefined {
    return this.#graph.fileNumber(this.#moved.get(old.paths[file]) ?? old.paths[file]);
  }

  /** What has become of some uses of the earlier graph. In a changed file, a use is known by its holder. */
  #survivors(old: Snapshot, uses: readonly Edge[]): Edge[] {
    const graph = this.#graph;
    const groups = uses.map((use) => {
      const file = this.#successorOf(old, use.file);
      if (file === undefined) return [];
      const keyIn = (one: Snapshot, { name, line, from }: Edge) =>
        `${name} ${this.#changed.has(file) ? one.localName(from) : line}`;
      const byKey = this.#edges.getOrInsertComputed(file, () => {
        const { edges } = graph.layer.starts;
        const own = Array.from(
          { length: edges[file + 1] - edges[file] },
          (_, i) => graph.edge(edges[file] + i),
        );
        return Map.groupBy(own, (edge) => keyIn(graph, edge));
      });
      return byKey.get(keyIn(old, use)) ?? [];
    });
    return [...new Set(groups)].flat();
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
          before.callsAt(at, name).map(({ text }) => text)
        ),
      );
    });
    return after!.callsAt(line, name).every(({ text }) => !known.has(text));
  }

  async #fits({ file, line, name }: Edge, signatures: SignatureChange): Promise<boolean> {
    if (signatures.isCompatible) return true;
    const { sources, factsOf } = this.change.after;
    const outline = this.#changed.get(file)?.outlines.after ?? this.#outlines.get(file) ??
      this.#outlines.getOrInsert(file, new Outline(sources(file).source, await factsOf(file)));
    return outline.callsAt(line, name).every(({ given }) => stillFits(signatures, given));
  }
}
