/** Every place where a name stands as a word, and what kind of place it is. */
import { type Facts, REGION_KINDS, type RegionKind } from "../extraction/facts.ts";
import type { Sources } from "../indexing/sources.ts";
import { postingsOf } from "../retrieval/postings.ts";
import { termsOf, wordsOf } from "../retrieval/terms.ts";
import type { Snapshot } from "./snapshot.ts";

export const OCCURRENCE_KINDS = [
  "other_symbol",
  "comment",
  "string",
  "document",
  "unparsed",
] as const;
export type OccurrenceKind = typeof OCCURRENCE_KINDS[number];

export interface Occurrence {
  kind: OccurrenceKind;
  file: number;
  line: number;
}

/** The files that may hold the name. No other file does. */
export function filesMentioning(graph: Snapshot, name: string): number[] {
  const { chunks, symbols } = graph.tables;
  const [word] = wordsOf(name);
  if (!word) return [...graph.paths.keys()];
  const { document } = postingsOf(graph.tables, termsOf(word)[0]);
  return [...new Set(Array.from(document, (chunk) => symbols.file[chunks.symbol[chunk]]))];
}

/** One occurrence for each line and kind. `facts` holds those of the files that are source. */
export function occurrencesOf(
  graph: Snapshot,
  name: string,
  files: ReadonlyMap<number, Facts | undefined>,
  sources: Sources,
): Occurrence[] {
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}_])${RegExp.escape(name)}(?![\\p{L}\\p{N}_])`, "gu");
  return [...files].flatMap(([file, facts]) => {
    const lines = sources(file);
    const offsets = Array.from(lines.source.matchAll(pattern), ({ index }) => index);
    const regions = facts && offsets.length ? regionMap(facts, lines.source.length) : undefined;
    const isSource = graph.tables.files.language.all[file] !== "";
    const found = new Map<string, Occurrence>();
    for (const offset of offsets) {
      const region: RegionKind | undefined = regions && REGION_KINDS[regions[offset] - 1];
      const kind = isSource ? region ?? "other_symbol" : "document";
      const line = lines.lineAt(offset);
      found.set(`${line} ${kind}`, { kind, file, line });
    }
    return [...found.values()];
  });
}

/** By offset: 1 + the kind of region there, or 0. A comment in unparsed code is still a comment. */
function regionMap({ regions }: Facts, length: number): Uint8Array {
  const map = new Uint8Array(length);
  for (const kind of [...REGION_KINDS.keys()].reverse()) {
    for (let i = 0; i < regions.kind.length; i++) {
      if (regions.kind[i] === kind) map.fill(kind + 1, regions.start[i], regions.end[i]);
    }
  }
  return map;
}
