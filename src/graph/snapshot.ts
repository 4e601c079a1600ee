/** One generation of a repository's graph: immutable columns, read in place. */
import { type Ints, type Tables, unpack } from "../columns.ts";
import { type Category, categoryOf, type Kind, KINDS } from "../extraction/facts.ts";
import { postingsOf } from "../retrieval/postings.ts";
import { type Edge, EDGE_KINDS, OUTCOMES } from "./edges.ts";
import { withoutSuffix } from "./ids.ts";

/** The rows of `postings` for the term at position i end at `terms.end[i]`. */
const TERMS = { hash: "int", end: "int" } as const;

export const SNAPSHOT = {
  /** Sorted by path. A file's first symbol is its module. `language` is empty for plain text. */
  files: {
    path: "text",
    language: "text",
    family: "text",
    factsKey: "text",
    problem: "text",
    service: "text",
    firstSymbol: "int",
    firstChunk: "int",
  },
  /** The module of a plain text file has no id. */
  symbols: {
    id: "text",
    name: "text",
    kind: "int",
    flags: "int",
    file: "int",
    parent: "int",
    docLine: "int",
    startLine: "int",
    line: "int",
    endLine: "int",
    signature: "text",
    doc: "text",
    risk: "int",
  },
  /** `to` is the target's number plus one, or 0. `name` and `label` index `words`. */
  edges: {
    kind: "int",
    outcome: "int",
    file: "int",
    line: "int",
    from: "int",
    to: "int",
    name: "int",
    label: "int",
  },
  words: { text: "text" },
  /** Edges grouped by `from` and by `to`. */
  outgoing: { starts: "int", rows: "int" },
  incoming: { starts: "int", rows: "int" },
  chunks: { symbol: "int", startLine: "int", endLine: "int", length: "int" },
  terms: TERMS,
  postings: { document: "int", frequency: "int" },
  pathTerms: TERMS,
  pathPostings: { document: "int", frequency: "int" },
} as const;

export const RISKS = [null, "low", "medium", "high"] as const;
export type Risk = NonNullable<typeof RISKS[number]>;

export interface SymbolInfo {
  number: number;
  id: string;
  name: string;
  kind: Kind;
  category: Category;
  flags: number;
  file: number;
  path: string;
  /** Undefined for a module. */
  parent: number | undefined;
  docLine: number;
  startLine: number;
  /** The line of its name. */
  line: number;
  endLine: number;
  signature: string;
  doc: string;
  risk: Risk | null;
}

export class Snapshot {
  readonly tables: Tables<typeof SNAPSHOT>;
  #namesakes: Map<string, number[]> | undefined;
  #fileNumbers: Map<string, number> | undefined;

  constructor(bytes: Uint8Array) {
    this.tables = unpack(SNAPSHOT, bytes);
  }

  get paths(): readonly string[] {
    return this.tables.files.path.all;
  }

  get ids(): readonly string[] {
    return this.tables.symbols.id.all;
  }

  get names(): readonly string[] {
    return this.tables.symbols.name.all;
  }

  /** Empty for the module of a plain text file. */
  idOf(symbol: number): string {
    return this.ids[symbol];
  }

  nameOf(symbol: number): string {
    return this.names[symbol];
  }

  /** The chunks that hold a search term, in order. */
  postingsOf(term: number): { document: Ints; frequency: Ints } {
    return postingsOf(this.tables, term);
  }

  /** The files whose path holds a search term, in order. */
  filesWithTerm(term: number): Ints {
    const { pathTerms: terms, pathPostings: postings } = this.tables;
    return postingsOf({ terms, postings }, term).document;
  }

  /** The symbols that have an id. */
  get symbolCount(): number {
    const plainFiles = this.tables.files.language.all.filter((language) => !language).length;
    return this.tables.symbols.kind.length - plainFiles;
  }

  fileNumber(path: string): number | undefined {
    this.#fileNumbers ??= new Map(this.paths.map((path, file) => [path, file]));
    return this.#fileNumbers.get(path);
  }

  /** The numbers of the symbols with an id that pass a test, in file order. */
  select(keep: (symbol: number) => unknown): number[] {
    const { ids } = this;
    const found = [];
    for (let symbol = 0; symbol < ids.length; symbol++) {
      if (ids[symbol] && keep(symbol)) found.push(symbol);
    }
    return found;
  }

  /** The symbols with a name. */
  named(name: string): readonly number[] {
    this.#namesakes ??= Map.groupBy(this.select(() => true), (symbol) => this.names[symbol]);
    return this.#namesakes.get(name) ?? [];
  }

  /** A file's module, then its definitions in source order. */
  symbolsIn(file: number): number[] {
    const { files: { firstSymbol }, symbols } = this.tables;
    const end = firstSymbol[file + 1] ?? symbols.kind.length;
    return Array.from({ length: end - firstSymbol[file] }, (_, i) => firstSymbol[file] + i);
  }

  has(symbol: number, flag: number): boolean {
    return (this.tables.symbols.flags[symbol] & flag) !== 0;
  }

  kindOf(symbol: number): Kind {
    return KINDS[this.tables.symbols.kind[symbol]];
  }

  riskOf(symbol: number): Risk | null {
    return RISKS[this.tables.symbols.risk[symbol]];
  }

  /** The id without its module, such as `Cart.total`. Empty for a module. */
  localName(symbol: number): string {
    const module = this.tables.files.firstSymbol[this.tables.symbols.file[symbol]];
    return symbol === module
      ? ""
      : this.ids[symbol].slice(withoutSuffix(this.ids[module]).length + 1);
  }

  symbol(number: number): SymbolInfo {
    const { symbols } = this.tables;
    const kind = this.kindOf(number);
    const file = symbols.file[number];
    return {
      number,
      id: this.ids[number],
      name: this.names[number],
      kind,
      category: categoryOf(kind),
      flags: symbols.flags[number],
      file,
      path: this.paths[file],
      parent: kind === "module" ? undefined : symbols.parent[number],
      docLine: symbols.docLine[number],
      startLine: symbols.startLine[number],
      line: symbols.line[number],
      endLine: symbols.endLine[number],
      signature: symbols.signature.all[number],
      doc: symbols.doc.all[number],
      risk: this.riskOf(number),
    };
  }

  edge(row: number): Edge {
    const { edges, words } = this.tables;
    return {
      kind: EDGE_KINDS[edges.kind[row]],
      outcome: OUTCOMES[edges.outcome[row]],
      file: edges.file[row],
      line: edges.line[row],
      from: edges.from[row],
      to: edges.to[row] - 1,
      name: words.text.all[edges.name[row]],
      label: words.text.all[edges.label[row]],
    };
  }

  edgesFrom(symbol: number): Edge[] {
    return this.#group(this.tables.outgoing, symbol);
  }

  edgesTo(symbol: number): Edge[] {
    return this.#group(this.tables.incoming, symbol + 1);
  }

  /** Every use of a name as it is written, resolved or not. */
  edgesNamed(name: string): Edge[] {
    const column = this.tables.edges.name;
    const word = this.tables.words.text.all.indexOf(name);
    const edges = [];
    for (let row = column.indexOf(word); row >= 0; row = column.indexOf(word, row + 1)) {
      edges.push(this.edge(row));
    }
    return edges;
  }

  #group({ starts, rows }: Snapshot["tables"]["outgoing"], key: number): Edge[] {
    return Array.from(rows.subarray(starts[key], starts[key + 1]), (row) => this.edge(row));
  }
}
