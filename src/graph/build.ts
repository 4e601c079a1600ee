/** From the facts of every file to a packed snapshot. */
import { type Draft, draft, groupRows, Interner, pack } from "../columns.ts";
import { type Facts, Flag } from "../extraction/facts.ts";
import type { Family, Language } from "../languages/language.ts";
import { link } from "../linking/link.ts";
import { indexChunks, indexPaths } from "../retrieval/postings.ts";
import { type Edge, EDGE_KINDS, OUTCOMES } from "./edges.ts";
import { isTestPath, markEntryPoints, servicesOf } from "./enrichment.ts";
import { assignIds, moduleId } from "./ids.ts";
import { assessRisk } from "./risk.ts";
import { SNAPSHOT } from "./snapshot.ts";

export interface SourceFile {
  path: string;
  language: Language | undefined;
  factsKey: string;
  facts: Facts;
}

export type SnapshotDraft = Draft<typeof SNAPSHOT>;

/** `files` are sorted by path. Equal input gives equal bytes. */
export function buildSnapshot(
  files: readonly SourceFile[],
  preludes: ReadonlyMap<Family, Facts>,
  readManifest: (path: string) => string | undefined,
): Uint8Array<ArrayBuffer> {
  const graph = draft(SNAPSHOT);
  files.forEach((file, number) => addFile(graph, file, number));
  assignIds(graph);
  graph.files.service = servicesOf(graph.files.path);

  const words = new Interner();
  const linked = files.map(({ path, language, facts }, number) => ({
    path,
    family: language?.family,
    facts,
    firstSymbol: graph.files.firstSymbol[number],
  }));
  link({ files: linked, preludes, readManifest }, (edge) => addEdge(graph, edge, words));
  graph.words.text = words.all;
  markEntryPoints(graph);
  graph.symbols.risk = assessRisk(graph);

  const symbolCount = graph.symbols.kind.length;
  const text = indexChunks(files.map(({ facts }) => facts));
  const paths = indexPaths(graph.files.path);
  return pack(SNAPSHOT, {
    ...graph,
    outgoing: groupRows(graph.edges.from, symbolCount),
    incoming: groupRows(graph.edges.to, symbolCount + 1),
    ...text,
    pathTerms: paths.terms,
    pathPostings: paths.postings,
  });
}

function addFile(graph: SnapshotDraft, source: SourceFile, file: number): void {
  const { files, symbols, chunks } = graph;
  const { path, language, facts } = source;
  const first = symbols.kind.length;
  files.path.push(path);
  files.language.push(language?.name ?? "");
  files.family.push(language?.family.name ?? "");
  files.factsKey.push(source.factsKey);
  files.problem.push(facts.file.problem.all[0]);
  files.firstSymbol.push(first);
  files.firstChunk.push(chunks.symbol.length);

  const own = facts.symbols;
  const strings = facts.strings.text.all;
  const testFlag = isTestPath(path) ? Flag.Test : 0;
  const module = language ? moduleId(path) : "";
  for (let i = 0; i < own.kind.length; i++) {
    const name = i ? strings[own.name[i]] : module.slice(module.lastIndexOf(".") + 1);
    const qualifier = own.qualifier[i] ? `.${strings[own.qualifier[i]]}` : "";
    symbols.id.push(i ? `${symbols.id[first + own.parent[i]]}${qualifier}.${name}` : module);
    symbols.name.push(name);
    symbols.kind.push(own.kind[i]);
    symbols.flags.push(own.flags[i] | testFlag);
    symbols.file.push(file);
    symbols.parent.push(first + own.parent[i]);
    symbols.docLine.push(own.docLine[i]);
    symbols.startLine.push(own.startLine[i]);
    symbols.line.push(own.line[i]);
    symbols.endLine.push(own.endLine[i]);
    symbols.signature.push(own.signature.all[i]);
    symbols.doc.push(own.doc.all[i]);
  }
  for (let i = 0; i < facts.chunks.symbol.length; i++) {
    chunks.symbol.push(first + facts.chunks.symbol[i]);
    chunks.startLine.push(facts.chunks.startLine[i]);
    chunks.endLine.push(facts.chunks.endLine[i]);
    chunks.length.push(facts.chunks.length[i]);
  }
}

/** How far back a repeat of an edge is looked for. Repeats stand on one line, so they are close. */
const REPEAT_WINDOW = 24;

function addEdge({ edges }: SnapshotDraft, edge: Edge, words: Interner): void {
  const kind = EDGE_KINDS.indexOf(edge.kind);
  const outcome = OUTCOMES.indexOf(edge.outcome);
  const name = words.intern(edge.name);
  const label = edge.label ? words.intern(edge.label) : 0;
  const { line, from } = edge;
  const to = edge.to + 1;
  const end = edges.kind.length;
  for (let row = end - 1; row >= end - REPEAT_WINDOW && edges.line[row] === line; row--) {
    if (edges.name[row] !== name || edges.to[row] !== to || edges.from[row] !== from) continue;
    if (edges.kind[row] === kind && edges.outcome[row] === outcome && edges.label[row] === label) {
      return;
    }
  }
  edges.kind.push(kind);
  edges.outcome.push(outcome);
  edges.file.push(edge.file);
  edges.line.push(line);
  edges.from.push(from);
  edges.to.push(to);
  edges.name.push(name);
  edges.label.push(label);
}
