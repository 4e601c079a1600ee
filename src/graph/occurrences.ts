/** Every place where a name stands as a word, and what kind of place it is. */
import { type Facts, REGION_KINDS, type RegionKind } from "../extraction/facts.ts";
import type { Sources } from "../indexing/sources.ts";
import { wordsOf } from "../retrieval/terms.ts";
import { lineKey } from "./edges.ts";
import type { Snapshot } from "./snapshot.ts";

export const OCCURRENCE_KINDS = [
  "other_symbol",
  "comment",
  "string",
  "document",
  "unparsed",
  /** Code in which the name is not known to mean something else. */
  "unresolved",
] as const;
export type OccurrenceKind = typeof OCCURRENCE_KINDS[number];

export interface Occurrence {
  kind: OccurrenceKind;
  file: number;
  line: number;
}

/** The files that may hold the name. No other file does. */
export function filesMentioning(graph: Snapshot, name: string): number[] {
  return graph.filesWithWords(wordsOf(name).slice(0, 1));
}

/** Code in a language that is not parsed, and templates, which can both call what is. */
const OTHER_CODE =
  /\.(vue|svelte|astro|html?|ejs|erb|haml|slim|jinja2?|j2|cshtml|razor|xaml|jsp|kts?|scala|groovy|gradle|swift|mm?|php|pyx|pxd|ipynb|cu|inc|def|s|asm|lua|dart|zig|fs|vb|sh|sql|coffee)$/i;

/** One occurrence for each line and kind. `files` has the facts of those that are source. */
export function occurrencesOf(
  graph: Snapshot,
  name: string,
  files: ReadonlyMap<number, Facts | undefined>,
  sources: Sources,
): Occurrence[] {
  const pattern = wordPattern(name);
  const open = new Set(
    graph.edgesNamed(name).filter(({ outcome }) => /unbound|missing|unknown/.test(outcome)).map(
      lineKey,
    ),
  );
  return [...files].flatMap(([file, facts]) => {
    const lines = sources(file);
    const offsets = Array.from(lines.source.matchAll(pattern), ({ index }) => index);
    if (offsets.length === 0) return [];
    const regions = facts && regionMap(facts, lines.source.length);
    const known = facts && knownLines(facts, name, lines.count);
    const kindAt = (offset: number, line: number): OccurrenceKind => {
      if (!regions || !known) return OTHER_CODE.test(graph.paths[file]) ? "unparsed" : "document";
      const region: RegionKind | undefined = REGION_KINDS[regions[offset] - 1];
      return region ??
        (known[line] && !open.has(lineKey({ file, line })) ? "other_symbol" : "unresolved");
    };
    const found = new Map<string, Occurrence>();
    for (const offset of offsets) {
      const line = lines.lineAt(offset);
      const kind = kindAt(offset, line);
      found.set(`${line} ${kind}`, { kind, file, line });
    }
    return [...found.values()];
  });
}

export function wordPattern(name: string): RegExp {
  return new RegExp(`(?<![\\p{L}\\p{N}_])${RegExp.escape(name)}(?![\\p{L}\\p{N}_])`, "gu");
}

/** By line: 1 where the name is defined, is a use that the linker looked at, or may be a local. */
function knownLines(
  { strings, symbols, sites, locals }: Facts,
  name: string,
  lineCount: number,
): Uint8Array {
  const known = new Uint8Array(lineCount + 1);
  const word = strings.text.all.indexOf(name);
  for (const { name: names, line } of [symbols, sites]) {
    names.forEach((one, row) => one === word && (known[line[row]] = 1));
  }
  for (const symbol of new Set(locals.symbol.filter((_, row) => locals.name[row] === word))) {
    known.fill(1, symbols.startLine[symbol], symbols.endLine[symbol] + 1);
  }
  return known;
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
