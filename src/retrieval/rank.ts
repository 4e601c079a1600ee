/** Ranks chunks with BM25F over three fields: the code, its symbol's name and its file's path. */
import { Flag } from "../extraction/facts.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import type { Sources } from "../indexing/sources.ts";
import type { Passage } from "./pack.ts";
import { type Query, readQuery } from "./query.ts";
import { IN_NAME, MAX_FREQUENCY } from "./terms.ts";

const WEIGHTS = {
  /** BM25's k1 and b. */
  saturation: 1.2,
  lengthPenalty: 0.6,
  /** A term in the name or the path counts as this many in the code. */
  name: 4,
  path: 1.5,
  /** Added, in units of the best text score, to a definition that the query names. */
  named: 0.35,
  /** Factors. Tests and prose repeat a question's words, but seldom answer it. */
  test: 0.5,
  text: 0.55,
  example: 0.7,
  /** A prototype is short, and so scores above the definition that it announces. */
  prototype: 0.6,
  /** A file's score is its best chunk's, plus this share of its second best. */
  secondChunk: 0.25,
} as const;

/** More chunks than any budget holds. */
const MAX_HITS = 2000;
export const EXAMPLE =
  /(^|\/)(examples?|samples?|demos?|docs?|bench(es|marks?)?|vendor|third_party|deps)\//;

/** The budget is a ceiling: a hit that scores below this share of the best is not worth showing. */
const RELEVANCE_FLOOR = 0.4;

/** What can add to a score or take from it, in the words of an explanation. */
const SIGNALS = {
  text: "matches the query's terms",
  named: "named in the query",
  prior: "ranked down for its kind",
} as const;
export type Signal = keyof typeof SIGNALS;

export interface Hit extends Passage {
  /** The sum of the parts' points. */
  score: number;
  /** Largest first, and none of zero. */
  parts: { signal: Signal; points: number }[];
}

export interface Ranking {
  /** Best first. They do not overlap, and a long symbol may have several. */
  hits: Hit[];
  /** The first of the hits: those that are worth packing, if the budget allows. */
  relevant: Hit[];
  /** File numbers, best first. */
  files: number[];
}

/** Ranks the repository's source for a question, a task or a bug report. */
export function rank(graph: Snapshot, _sources: Sources, text: string): Ranking {
  const hits = rankChunks(graph, readQuery(text));
  const relevant = hits.filter(({ score }) => score >= hits[0].score * RELEVANCE_FLOOR);
  return { hits, relevant, files: rankFiles(hits) };
}

/** Such as `score 1.35: matches the query's terms +1.00, named in the query +0.35`. */
export function explain({ score, parts }: Hit): string {
  const items = parts.map(({ signal, points }) =>
    `${SIGNALS[signal]} ${points > 0 ? "+" : ""}${points.toFixed(2)}`
  );
  return `score ${score.toFixed(2)}: ${items.join(", ")}`;
}

/** Best first; equal scores are in source order. */
function rankChunks(graph: Snapshot, query: Query): Hit[] {
  const { chunks, symbols, files } = graph.tables;
  const scores = textScores(graph, query);
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  const fileFactors = graph.paths.map((path, file) =>
    !files.language.all[file] ? WEIGHTS.text : EXAMPLE.test(path) ? WEIGHTS.example : 1
  );
  const hits: Hit[] = [];
  scores.forEach((text, chunk) => {
    if (text === 0) return;
    const symbol = chunks.symbol[chunk];
    const file = symbols.file[symbol];
    const startLine = chunks.startLine[chunk];
    const endLine = chunks.endLine[chunk];
    const isNamed = query.names.has(graph.nameOf(symbol)) && startLine <= symbols.line[symbol] &&
      graph.kindOf(symbol) !== "module";
    const factor = graph.has(symbol, Flag.Test) && !query.isAboutTests
      ? WEIGHTS.test
      : fileFactors[file];
    const score = (text + (isNamed ? WEIGHTS.named * best : 0)) * factor *
      (graph.has(symbol, Flag.Declaration) ? WEIGHTS.prototype : 1);
    const named = isNamed ? WEIGHTS.named * best : 0;
    const parts: Hit["parts"] = [
      { signal: "text", points: text },
      { signal: "named", points: named },
      { signal: "prior", points: score - text - named },
    ];
    hits.push({
      symbol,
      file,
      startLine,
      endLine,
      score,
      parts: parts.filter(({ points }) => Math.abs(points) > 1e-9).sort((a, b) =>
        b.points - a.points
      ),
    });
  });
  return hits.sort((a, b) => b.score - a.score).slice(0, MAX_HITS);
}

function textScores(graph: Snapshot, query: Query): Float64Array {
  const { files, chunks, symbols } = graph.tables;
  const count = chunks.length.length;
  let total = 0;
  for (const length of chunks.length) total += length;
  const scores = new Float64Array(count);
  for (const [term, weight] of query.terms) {
    const { document, frequency } = graph.postingsOf(term);
    const inPath = new Set(graph.filesWithTerm(term));
    const rarity = Math.log(1 + (count - document.length + 0.5) / (document.length + 0.5));
    const add = (chunk: number, frequency: number) => {
      const length = 1 - WEIGHTS.lengthPenalty +
        WEIGHTS.lengthPenalty * chunks.length[chunk] * count / total;
      const strength = (frequency & MAX_FREQUENCY) / length +
        (frequency & IN_NAME ? WEIGHTS.name : 0) +
        (inPath.has(symbols.file[chunks.symbol[chunk]]) ? WEIGHTS.path : 0);
      scores[chunk] += weight * rarity * strength / (WEIGHTS.saturation + strength);
    };
    document.forEach((chunk, i) => add(chunk, frequency[i]));
    if (inPath.size === 0) continue;
    const inText = new Set(document);
    for (const file of inPath) {
      const [first, end] = [files.firstChunk[file], files.firstChunk[file + 1] ?? count];
      for (let chunk = first; chunk < end; chunk++) if (!inText.has(chunk)) add(chunk, 0);
    }
  }
  return scores;
}

/** File numbers, best first. */
function rankFiles(hits: readonly Hit[]): number[] {
  return [...Map.groupBy(hits, ({ file }) => file)]
    .map(([file, [first, second]]) => ({
      file,
      score: first.score + WEIGHTS.secondChunk * (second?.score ?? 0),
    }))
    .sort((a, b) => b.score - a.score)
    .map(({ file }) => file);
}
