/** The answer to a free question: the source that matches best, within a budget. */
import { nearIds, withNearNames } from "../graph/lookup.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import type { Sources } from "../indexing/sources.ts";
import { packHits, placeOf } from "./pack.ts";
import { type Hit, rank } from "./rank.ts";
import { type CountTokens, truncate } from "./tokens.ts";

const MAX_FILES = 20;
const MAX_MENTIONED = 6;
/** The share of the budget that is kept for saying what did not fit. */
const FOOTER_SHARE = 0.04;

export interface Exploration {
  files: string[];
  spans: { file: string; start_line: number; end_line: number }[];
  text: string;
  tokens: number;
}

export function explore(
  question: string,
  maxTokens: number,
  { graph, sources, count, heading }: {
    graph: Snapshot;
    sources: Sources;
    count: CountTokens;
    heading: string;
  },
): Exploration {
  const { relevant: hits, ...ranking } = rank(graph, sources, question);
  const files = ranking.files.slice(0, MAX_FILES).map((file) => graph.paths[file]);
  const room = Math.floor(maxTokens * (1 - FOOTER_SHARE)) - count(heading);
  const { excerpts, omitted } = packHits(hits, {
    graph,
    sources,
    count,
    maxTokens: room,
    framing: () => 2,
    outlineShare: 0,
  });
  const body = [heading, ...excerpts.map(({ text }) => text)].join("\n\n");
  const footers = hits.length
    ? omissions(graph, omitted)
    : [withNearNames("Nothing matches.", nearIds(graph, question))];
  const text =
    footers.map((footer) => `${body}\n\n${footer}`).find((text) => count(text) <= maxTokens) ??
      truncate(body, maxTokens, count);
  const spans = excerpts.map(({ path, startLine, endLine }) => (
    { file: path, start_line: startLine, end_line: endLine }
  ));
  return { files, spans, text, tokens: count(text) };
}

/** Ways to say what was cut, longest first. */
function omissions(graph: Snapshot, omitted: readonly Hit[]): string[] {
  if (omitted.length === 0) return [];
  const places = omitted.slice(0, MAX_MENTIONED)
    .map(({ symbol, startLine, endLine }) => `\n  ${placeOf(graph, symbol, startLine, endLine)}`);
  const summary = `${omitted.length} more did not fit; raise the budget or use node`;
  return [
    ...places.map((_, i) => `${summary}:${places.slice(0, places.length - i).join("")}`),
    summary,
  ];
}
