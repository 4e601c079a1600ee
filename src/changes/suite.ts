/** The files of a repository that a test runner can be given. */
import { Flag } from "../extraction/facts.ts";
import { isTestPath, isTestSupport } from "../graph/enrichment.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { directoriesAbove, directoryOf, nameOf } from "../paths.ts";
import { termsOf, wordsOf } from "../retrieval/terms.ts";

const MANIFEST =
  /^(package\.json|pyproject\.toml|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?)$/;
const DATA_FOLDER = /(^|\/)(testdata|(__)?(fixtures?|snapshots?|mocks)(__)?|resources)\//;
/** Languages that are not parsed. Their tests are found by names, words and history. */
const SCRIPT = /\.(tcl|bats|sh|t|php|lua|kt|scala|groovy|swift|exs|dart)$/;
const NAMED_AS_TEST =
  /(^|[._-])(test|tst|spec|unittest)s?([._-]|$)|[a-z0-9](Tests?|Spec|IT)\.|^Test[A-Z]/;
const DECLARES_A_CASE = /^(test|it|describe|suite|context|specify|bench|TEST\w*)$/;
const AFFIXES =
  /^(tests?|spec)[_-]|^Test(?=[A-Z])|[._-](test|tst|spec|unittest)s?(-d)?$|(?<=[a-z0-9])(Tests?|Spec|IT)$/g;
/** Names that leave it to the folder to say what a file is about. */
const ANONYMOUS = /^(index|mod|__init__|lib|main|tests?|spec)$/;
const LAYOUT = /^(src|lib|main|java|tests?|specs?|__tests__|unit|pkg|internal|packages|crates)$/;

export interface PathWords {
  /** The name without its ending and without `test`, in lower case and without separators. */
  stem: string;
  stemTerms: Set<number>;
  folderTerms: Set<number>;
  /** Those that say more than where sources and tests are kept. */
  folders: string[];
}

/** An edit makes a new graph, with the same paths. */
const knownPaths = new Map<string, PathWords>();
const MAX_KNOWN_PATHS = 50_000;

export class Suite {
  static #ofGraph = new WeakMap<Snapshot, Suite>();

  /** In order. */
  readonly files: number[];
  /** By file: 1 if it is one of them. */
  readonly holds: Uint8Array;
  readonly meanChunks: number;
  #rarities = new Map<number, number>();
  #packages: Set<string> | undefined;
  #packageOf = new Map<string, string | undefined>();

  static of(graph: Snapshot): Suite {
    return Suite.#ofGraph.getOrInsertComputed(graph, () => new Suite(graph));
  }

  private constructor(readonly graph: Snapshot) {
    this.files = [...graph.paths.keys()].filter((file) => isRunnable(graph, file));
    this.holds = new Uint8Array(graph.paths.length);
    for (const file of this.files) this.holds[file] = 1;
    this.meanChunks = this.files.reduce((sum, file) => sum + this.chunksIn(file), 0) /
      this.files.length;
  }

  chunksIn(file: number): number {
    const { firstChunk } = this.graph.tables.files;
    return firstChunk[file + 1] - firstChunk[file];
  }

  /** Those whose name has any of the terms. */
  namedWith(terms: Iterable<number>): Set<number> {
    const found = new Set<number>();
    for (const term of terms) {
      for (const file of this.graph.filesWithTerm(term)) {
        if (this.holds[file] && this.wordsOf(file).stemTerms.has(term)) found.add(file);
      }
    }
    return found;
  }

  /** False for the product's code in a file that also holds tests. */
  isTestCode(symbol: number): boolean {
    return (this.graph.tables.symbols.flags[symbol] & Flag.Test) !== 0;
  }

  /** The nearest folder above a path that has a package's manifest. */
  packageOf(path: string): string | undefined {
    this.#packages ??= new Set(
      this.graph.paths.filter((one) => MANIFEST.test(nameOf(one))).map(directoryOf),
    );
    return this.#packageOf.getOrInsertComputed(
      path,
      () => directoriesAbove(path).find((folder) => this.#packages!.has(folder)),
    );
  }

  /** High for a term that few chunks of the repository hold. */
  rarityOf(term: number): number {
    const { graph } = this;
    return this.#rarities.getOrInsertComputed(
      term,
      () =>
        Math.log(
          1 + graph.tables.chunks.symbol.length / (1 + graph.postingsOf(term).document.length),
        ),
    );
  }

  wordsOf(file: number): PathWords {
    if (knownPaths.size > MAX_KNOWN_PATHS) knownPaths.clear();
    return knownPaths.getOrInsertComputed(this.graph.paths[file], pathWords);
  }
}

export function pathWords(path: string): PathWords {
  const folders = directoryOf(path).split("/").filter((folder) => folder && !LAYOUT.test(folder));
  const name = nameOf(path).replace(/(?<=.)(\.d)?\.[^.]*$/, "").replace(AFFIXES, "");
  const stem = ANONYMOUS.test(name) ? folders.at(-1) ?? name : name;
  const termsIn = (text: string) =>
    new Set(
      wordsOf(text.replaceAll("_", " ")).flatMap((word) => {
        const terms = termsOf(word);
        return terms.length > 1 ? terms.slice(1) : terms;
      }),
    );
  return {
    stem: stem.toLowerCase().replace(/[._-]/g, ""),
    stemTerms: termsIn(stem),
    folderTerms: termsIn(folders.join(" ")),
    folders,
  };
}

function isRunnable(graph: Snapshot, file: number): boolean {
  const path = graph.paths[file];
  const { firstSymbol } = graph.tables.files;
  const [first, end] = [firstSymbol[file], firstSymbol[file + 1]];
  const { flags } = graph.tables.symbols;
  if (!graph.isSource(file)) {
    return SCRIPT.test(path) && isTestPath(path) && !DATA_FOLDER.test(path);
  }
  if (!(flags[first] & Flag.Test)) {
    // Tests among the code, as in Rust.
    for (let symbol = first; symbol < end; symbol++) {
      if (flags[symbol] & Flag.Test && /function|method/.test(graph.kindOf(symbol))) return true;
    }
    return false;
  }
  const name = nameOf(path);
  // Java's runners also take TestCart.java.
  if (
    isTestSupport(path) && !/^Test[A-Z].*\.java$|IT\.java$/.test(name) ||
    /(^|\/)testdata\//.test(path)
  ) return false;
  if (NAMED_AS_TEST.test(name)) {
    return !/^(test|spec)s?[_-](helper|util)s?\.(rb|[cm]?[jt]sx?)$/.test(name);
  }
  if (DATA_FOLDER.test(path)) return false;
  // Cargo makes a program of each file in tests/, and of nothing below.
  if (/(^|\/)tests\/[^/]+(\/main)?\.rs$/.test(path)) return true;
  // What other tests import may declare cases for them.
  if (graph.edgesTo(first, "IMPORTS").length) return false;
  const { edges } = graph.layer.starts;
  for (let row = edges[file]; row < edges[file + 1]; row++) {
    if (DECLARES_A_CASE.test(graph.edge(row).name)) return true;
  }
  return !/(^|\/)(support|helpers?|utils?|common)[./]/i.test(path) &&
    !/\.[cm]?[jt]sx?$/.test(path);
}
