/** From the facts and edges of some files to a layer of the graph. */
import { concatenate } from "../by_file.ts";
import { draft, Interner, narrowest, narrowTable, type Tables, Texts } from "../columns.ts";
import { type Facts, Flag } from "../extraction/facts.ts";
import type { Language } from "../languages/language.ts";
import { indexChunks, indexPaths } from "../retrieval/postings.ts";
import { EDGE_KINDS, type Emit, OUTCOMES } from "./edges.ts";
import { isTestPath } from "./enrichment.ts";
import { moduleId, nameKey } from "./ids.ts";
import { FILE_TABLES, type GraphLayer } from "./layer.ts";

export interface SourceFile {
  path: string;
  language: Language | undefined;
  factsKey: string;
}

export type FileEdges = Pick<Tables<typeof FILE_TABLES>, "edges" | "words" | "wordKeys">;

/** `files` are sorted by path. */
export function buildLayer(
  files: readonly { source: SourceFile; facts: Facts; edges: FileEdges }[],
): GraphLayer {
  const paths = indexPaths(files.map(({ source }) => source.path));
  const pieces = files.map(({ source, facts, edges }) => (
    { tables: { ...contentOf(source, facts), ...edges }, file: 0 }
  ));
  return {
    ...concatenate(FILE_TABLES, pieces),
    ...indexChunks(files.map(({ facts }) => facts)),
    pathTerms: paths.terms,
    pathPostings: paths.postings,
  };
}

function contentOf(
  { path, language, factsKey }: SourceFile,
  { symbols, strings, chunks, file }: Facts,
): Omit<Tables<typeof FILE_TABLES>, keyof FileEdges> {
  const text = (...texts: string[]) => ({ text: Texts.of(texts) });
  const words = strings.text.all;
  const names = [language ? moduleId(path).split(".").at(-1)! : "", ""];
  const keys = [nameKey(names[0])];
  for (let symbol = 1; symbol < symbols.name.length; symbol++) {
    names.push(words[symbols.name[symbol]], words[symbols.qualifier[symbol]]);
    keys.push(nameKey(words[symbols.name[symbol]]));
  }
  return {
    path: text(path),
    language: text(language?.name ?? ""),
    family: text(language?.family.name ?? ""),
    factsKey: text(factsKey),
    problem: { text: file.problem },
    symbols: {
      ...symbols,
      nameKey: narrowest(keys),
      flags: isTestPath(path) ? symbols.flags.map((flags) => flags | Flag.Test) : symbols.flags,
    },
    names: { text: Texts.of(names) },
    signatures: { text: symbols.signature },
    docs: { text: symbols.doc },
    chunks,
  };
}

/** How far back a repeat of an edge is looked for. Repeats stand on one line, so they are close. */
const REPEAT_WINDOW = 24;

/** The edges that `link` emits for one file. */
export function collectEdges(link: (emit: Emit) => void): FileEdges {
  const { edges } = draft({ edges: FILE_TABLES.edges });
  const words = new Interner();
  link((edge) => {
    const kind = EDGE_KINDS.indexOf(edge.kind);
    const outcome = OUTCOMES.indexOf(edge.outcome);
    const name = words.intern(edge.name);
    const label = edge.label ? words.intern(edge.label) : 0;
    const { line } = edge;
    const from = edge.from + 1;
    const to = edge.to + 1;
    const end = edges.kind.length;
    for (let row = end - 1; row >= end - REPEAT_WINDOW && edges.line[row] === line; row--) {
      if (edges.name[row] !== name || edges.to[row] !== to || edges.from[row] !== from) continue;
      if (
        edges.kind[row] === kind && edges.outcome[row] === outcome && edges.label[row] === label
      ) {
        return;
      }
    }
    edges.kind.push(kind);
    edges.outcome.push(outcome);
    edges.line.push(line);
    edges.from.push(from);
    edges.to.push(to);
    edges.name.push(name);
    edges.label.push(label);
  });
  return {
    edges: narrowTable(edges),
    words: { text: Texts.of(words.all) },
    wordKeys: { key: narrowest(words.all.map(nameKey)) },
  };
}
