/** A change, read: its files and symbols, and the graph of the state that it leads to. */
import type { Snapshot } from "../graph/snapshot.ts";
import { Lines } from "../extraction/lines.ts";
import { type Content, readContent, type Skipped, skipReasonAt } from "../indexing/content.ts";
import type { Edits, Variants } from "../indexing/variants.ts";
import type { View } from "../operations/service.ts";
import {
  type ChangedFiles,
  changedFiles,
  contentIn,
  type FileChange,
  type RawChange,
} from "./files.ts";
import { Outline } from "./outline.ts";
import { compareSymbols, followMoves, type SymbolChange } from "./symbols.ts";

export interface ReadFile extends FileChange {
  /** Its number in the graph after the change. */
  file: number | undefined;
  outlines: Record<"before" | "after", Outline | undefined>;
  symbols: SymbolChange[];
}

export interface Change {
  files: ReadFile[];
  skipped: ChangedFiles["skipped"];
  /** The state after the change, whether or not that is on disk. */
  after: View;
  /** It is linked on demand, since only a few questions need it. */
  graphBefore(): Promise<Snapshot>;
}

/** What the index would make of these bytes at this path. */
export function contentOf(path: string, bytes: Uint8Array): Content | Skipped {
  const skipped = skipReasonAt(path, bytes.length);
  return skipped ? { skipped } : readContent(path, bytes);
}

/** `others` are the further files in which the state after the change differs from the disk. */
export async function readChange(
  view: View,
  variants: Variants,
  raw: readonly RawChange[],
  others: Edits = new Map(),
): Promise<Change> {
  const { files, skipped } = changedFiles(raw);
  const editsFor = (side: "before" | "after"): Edits => {
    const all = new Map([
      ...others,
      ...raw.map((one) => [one.path, contentIn(one[side])] as const),
    ]);
    return new Map([...all].filter(([path, content]) => !isIndexed(view, path, content)));
  };
  const outlineOf = async (content: Content | undefined) =>
    content && new Outline(content.text, await variants.factsOf(content));
  const edits = editsFor("after");
  const graph = await variants.graphWith(edits);
  const read = await Promise.all(files.map(async (change) => {
    const [before, after] = await Promise.all([change.before, change.after].map(outlineOf));
    const file = change.after && graph.fileNumber(change.path);
    return {
      ...change,
      file,
      outlines: { before, after },
      symbols: compareSymbols(before, after),
    };
  }));
  followMoves(read);
  let before: Promise<Snapshot> | undefined;
  return {
    files: read,
    skipped,
    after: edits.size ? viewOf(view, variants, graph, edits) : view,
    graphBefore: () => before ??= variants.graphWith(editsFor("before")),
  };
}

/** Line ends that git converts make other bytes of the same text. */
function isIndexed(
  { graph, sources, isCurrent }: View,
  path: string,
  content: Content | undefined,
): boolean {
  const file = graph.fileNumber(path);
  if (file === undefined || !content) return file === undefined && !content;
  return graph.tables.files.factsKey.all[file] === content.factsKey ||
    isCurrent && sources(file).source === content.text;
}

function viewOf(view: View, variants: Variants, graph: Snapshot, edits: Edits): View {
  const read = new Map<Content, Lines>();
  const editAt = (file: number) => edits.get(graph.paths[file]);
  const onDisk = (file: number) => view.graph.fileNumber(graph.paths[file])!;
  return {
    ...view,
    graph,
    manifest: graph.paths.map((path, file) => ({
      path,
      stamp: "",
      factsKey: graph.tables.files.factsKey.all[file],
    })),
    sources(file) {
      const content = editAt(file);
      return content
        ? read.getOrInsertComputed(content, ({ text }) => new Lines(text))
        : view.sources(onDisk(file));
    },
    factsOf: (file) => editAt(file) ? variants.factsOf(editAt(file)!) : view.factsOf(onDisk(file)),
  };
}
