/** How the files and symbols of a generation follow from those of the one before. */
import { type Ints, lastAtMost } from "../columns.ts";
import type { Facts } from "../extraction/facts.ts";
import type { Family } from "../languages/language.ts";
import { matchSymbols, type Version } from "../linking/changes.ts";
import { type EarlierOffers, type Offer, offerAt } from "../linking/offers.ts";
import type { Files } from "../linking/program.ts";
import type { SourceFile } from "./build.ts";
import type { Linked, Renumbering } from "./layer.ts";
import type { Library } from "./relink.ts";

export class Succession implements Files {
  readonly paths: readonly string[];
  /** The files that are new or have other content. */
  readonly changed = new Set<number>();
  readonly numbers: Renumbering;
  readonly hasOtherPaths: boolean;
  #earlier: Linked | undefined;
  #library: Library;
  #numbers: Map<string, number>;
  /** By file: its number in the earlier generation, or -1. And the other way round. */
  #before: Int32Array;
  #after: Int32Array;
  #firstSymbols = [0];

  constructor(
    readonly files: readonly SourceFile[],
    earlier: Linked | undefined,
    library: Library,
  ) {
    this.#earlier = earlier;
    this.#library = library;
    this.paths = files.map(({ path }) => path);
    this.#numbers = new Map(this.paths.map((path, file) => [path, file]));
    const graph = earlier?.graph;
    this.#after = Int32Array.from(graph?.path.text.all ?? [], (path) => this.numberOf(path) ?? -1);
    this.#before = new Int32Array(files.length).fill(-1);
    this.#after.forEach((file, old) => file >= 0 && (this.#before[file] = old));
    this.hasOtherPaths = this.#after.includes(-1) || this.#before.includes(-1);
    this.numbers = new Uint32Array((graph?.symbols.kind.length ?? 0) + 1);

    files.forEach(({ path, factsKey }, file) => {
      const old = this.#before[file];
      const first = this.#firstSymbols[file];
      const [start, end] = old < 0
        ? [0, 0]
        : [graph!.starts.symbols[old], graph!.starts.symbols[old + 1]];
      if (old >= 0 && graph!.factsKey.text.all[old] === factsKey) {
        for (let symbol = start; symbol < end; symbol++) {
          this.numbers[symbol + 1] = first + symbol - start + 1;
        }
        this.#firstSymbols.push(first + end - start);
        return;
      }
      const facts = this.factsOf(file)!;
      this.changed.add(file);
      this.#firstSymbols.push(first + facts.symbols.kind.length);
      if (old < 0) return;
      matchSymbols(path, this.#factsBefore(old), facts).forEach((symbol, was) => {
        if (symbol >= 0) this.numbers[start + was + 1] = first + symbol + 1;
      });
    });
  }

  numberOf(path: string): number | undefined {
    return this.#numbers.get(path);
  }

  familyOf(file: number): Family | undefined {
    return this.files[file].language?.family;
  }

  firstSymbol(file: number): number {
    return this.#firstSymbols[file];
  }

  factsOf(file: number): Facts | undefined {
    return this.#library.factsOf(this.files[file].factsKey);
  }

  /** The family's files that are gone. */
  departed(family: Family): Version[] {
    return this.#after.keys()
      .filter((old) =>
        this.#after[old] < 0 && this.#earlier!.graph.family.text.all[old] === family.name
      )
      .map((old) => this.#version(old)).toArray();
  }

  versionBefore(file: number): Version | undefined {
    return this.#before[file] < 0 ? undefined : this.#version(this.#before[file]);
  }

  offersBefore(file: number): Offer[] {
    return this.#offers(this.#before[file]);
  }

  consultedBefore(file: number): Ints {
    const old = this.#before[file];
    if (old < 0) return new Uint8Array();
    const { consulted, starts } = this.#earlier!.links;
    return consulted.key.subarray(starts.consulted[old], starts.consulted[old + 1]);
  }

  /** The offers of the family's files, except those that are `replaced`. */
  earlierOffers(family: Family, replaced: ReadonlySet<number>): EarlierOffers | undefined {
    if (!this.#earlier) return undefined;
    const { offers: columns, starts } = this.#earlier.links;
    const files = new Int32Array(columns.table.length).fill(-1);
    this.#after.forEach((file, old) => {
      if (file < 0 || replaced.has(file) || this.familyOf(file) !== family) return;
      files.fill(file, starts.offers[old], starts.offers[old + 1]);
    });
    return { columns, files };
  }

  /** The files that have an edge from or to a symbol that is gone. */
  withLostTargets(): Set<number> {
    const { numbers } = this;
    const files = new Set<number>();
    if (!this.#earlier || !numbers.includes(0, 1)) return files;
    const { edges: { from, to }, starts } = this.#earlier.graph;
    for (let row = 0; row < to.length; row++) {
      const isLost = to[row] && !numbers[to[row]] || !numbers[from[row]];
      if (isLost) files.add(this.#after[lastAtMost(starts.edges, row)]);
    }
    return files;
  }

  #version(old: number): Version {
    const path = this.#earlier!.graph.path.text.all[old];
    return { path, facts: this.#factsBefore(old), offers: this.#offers(old) };
  }

  #factsBefore(old: number): Facts {
    return this.#library.factsOf(this.#earlier!.graph.factsKey.text.all[old])!;
  }

  #offers(old: number): Offer[] {
    const { offers, starts } = this.#earlier!.links;
    const [start, end] = [starts.offers[old], starts.offers[old + 1]];
    return Array.from(
      { length: end - start },
      (_, i) => offerAt(offers, start + i, this.#after[old]),
    );
  }
}
