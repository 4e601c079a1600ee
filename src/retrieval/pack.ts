/** Fills a token budget with the source of the best chunks. */
import type { Lines } from "../extraction/lines.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import type { Sources } from "../indexing/sources.ts";
import type { Hit } from "./rank.ts";
import { type CountTokens, largestFitting } from "./tokens.ts";

/** The budget is a ceiling: a chunk that scores below this share of the best is left out. */
const RELEVANCE_FLOOR = 0.4;
/** No text averages more characters to a token, so a longer chunk need not be counted. */
const MAX_CHARS_PER_TOKEN = 40;
/** A shorter part of a chunk is not worth its heading. */
const MIN_CUT_LINES = 4;
/** After this many chunks have not fitted, the rest are not tried. */
const MAX_MISSES = 12;

export interface Excerpt {
  hit: Hit;
  path: string;
  /** The symbol's id, or the path of a plain text file. */
  label: string;
  startLine: number;
  endLine: number;
  /** A heading with the place, then the numbered lines. */
  text: string;
  tokens: number;
}

export interface Packing {
  graph: Snapshot;
  sources: Sources;
  count: CountTokens;
  maxTokens: number;
  /** The tokens that the caller's layout adds around an excerpt. */
  framing: (label: string) => number;
}

/** Excerpts best first, and the relevant hits that did not fit whole. */
export function packHits(
  hits: readonly Hit[],
  packing: Packing,
): { excerpts: Excerpt[]; omitted: Hit[] } {
  const excerpts: Excerpt[] = [];
  const omitted: Hit[] = [];
  let left = packing.maxTokens;
  for (const hit of hits) {
    if (hit.score < hits[0].score * RELEVANCE_FLOOR) break;
    const excerpt = omitted.length < MAX_MISSES
      ? fit(hit, left, excerpts.length === 0, packing)
      : undefined;
    if (excerpt?.endLine !== hit.endLine) omitted.push(hit);
    if (!excerpt) continue;
    excerpts.push(excerpt);
    left -= excerpt.tokens + packing.framing(excerpt.label);
  }
  return { excerpts, omitted };
}

/** The whole chunk, or its start if it is the best one. */
function fit(hit: Hit, maxTokens: number, mayCut: boolean, packing: Packing): Excerpt | undefined {
  const { graph, sources, count, framing } = packing;
  const lines = sources(hit.file);
  const path = graph.paths[hit.file];
  const label = graph.idOf(hit.symbol) || path;
  const { startLine } = hit;
  const upTo = (endLine: number): Excerpt => {
    const text = `${placeOf(graph, hit.symbol, startLine, endLine)}\n${
      numbered(lines, startLine, endLine)
    }`;
    return { hit, path, label, startLine, endLine, text, tokens: count(text) };
  };
  const fits = (excerpt: Excerpt) => excerpt.tokens + framing(label) <= maxTokens;
  const last = hit.endLine;
  if (last === startLine && lines.text(last).length > maxTokens * MAX_CHARS_PER_TOKEN) {
    return undefined;
  }
  const whole = upTo(last);
  if (fits(whole)) return whole;
  const length = mayCut
    ? largestFitting(last - startLine, (n) => fits(upTo(startLine + n - 1)))
    : 0;
  return length >= MIN_CUT_LINES ? upTo(startLine + length - 1) : undefined;
}

/** Such as `src/cart.py:41-58 Cart.total`. */
export function placeOf(
  graph: Snapshot,
  symbol: number,
  startLine: number,
  endLine: number,
): string {
  const file = graph.tables.symbols.file[symbol];
  const lines = startLine === endLine ? startLine : `${startLine}-${endLine}`;
  return `${graph.paths[file]}:${lines} ${graph.localName(symbol)}`.trimEnd();
}

export function numbered(lines: Lines, startLine: number, endLine: number): string {
  return Array.from({ length: endLine - startLine + 1 }, (_, i) => {
    const text = lines.text(startLine + i);
    return text ? `${startLine + i} ${text}` : `${startLine + i}`;
  }).join("\n");
}
