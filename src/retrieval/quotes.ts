/**
 * Finds the source that a query quotes: messages, and lines of code. It looks for short runs of
 * words, so a message is found by its fixed parts, whatever was formatted into it.
 */
import { holds, lastAtMost } from "../columns.ts";
import type { Sources } from "../indexing/sources.ts";
import type { Corpus } from "./corpus.ts";
import type { Query } from "./query.ts";
import type { Evidence } from "./signals.ts";
import { wordsOf } from "./terms.ts";

const RUN_WORDS = 4;
const MAX_RUNS = 1500;
/** A run is looked for only if one of its words is in at most this many chunks. */
const MAX_POSTINGS = 1000;
/** If more chunks have all the words of a run, it tells too little to be worth reading them. */
const MAX_HOLDERS = 12;
const MAX_CHUNKS_READ = 40;
/** This many runs that are found nowhere else give half the full strength. */
const HALF_AT = 2;
const QUOTED = /(["'`])[^"'`]{5,60}\1/g;

export function findQuotes(
  corpus: Corpus,
  query: Query,
  sources: Sources,
  evidence: Evidence,
): void {
  const { chunks } = corpus.graph.tables;
  const holdersOf = holdersIn(corpus);
  const suspects = new Map<number, { runs: string[]; promise: number }>();
  for (const [run, words] of runsOf(query.lines)) {
    const holders = holdersOf(words);
    for (const chunk of holders) {
      if (!suspects.has(chunk)) suspects.set(chunk, { runs: [], promise: 0 });
      suspects.get(chunk)!.runs.push(run);
      // A long chunk has any few words by chance.
      suspects.get(chunk)!.promise += 1 / holders.length / Math.sqrt(chunks.length[chunk] + 1);
    }
  }
  const likeliest = [...suspects].sort(([, a], [, b]) => b.promise - a.promise);
  const quotes = likeliest.slice(0, MAX_CHUNKS_READ).flatMap(([chunk, { runs }]) => {
    const lines = sources(corpus.fileOf[chunk]);
    const starts: number[] = [];
    let text = " ";
    for (let line = chunks.startLine[chunk]; line <= chunks.endLine[chunk]; line++) {
      starts.push(text.length - 1);
      for (const word of wordsOf(lines.text(line))) text += `${word.toLowerCase()} `;
    }
    return runs.map((run) => ({ chunk, run, at: text.indexOf(` ${run} `) }))
      .filter(({ at }) => at >= 0)
      .map((quote) => ({ ...quote, line: chunks.startLine[chunk] + lastAtMost(starts, quote.at) }));
  });
  const byRun = Map.groupBy(quotes, ({ run }) => run);
  for (const [chunk, own] of Map.groupBy(quotes, ({ chunk }) => chunk)) {
    const runs = own.reduce((sum, { run }) => sum + 1 / byRun.get(run)!.length, 0);
    evidence.add("quoted", chunk, runs / (runs + HALF_AT));
    if (!evidence.focusLines.has(chunk)) evidence.focusLines.set(chunk, own[0].line);
  }
}

/** The words of each run, by its text in lower case. Words in quotation marks may be fewer. */
function runsOf(lines: readonly string[]): Map<string, string[]> {
  const runs = new Map<string, string[]>();
  const add = (words: string[]) => {
    if (runs.size < MAX_RUNS) runs.set(words.join(" ").toLowerCase(), words);
  };
  // A long log ends with the failure, so lines are taken from both ends.
  for (let i = 0; i < lines.length && runs.size < MAX_RUNS; i++) {
    const line = lines[i % 2 ? lines.length - (i + 1) / 2 : i / 2];
    const words = wordsOf(line);
    for (let end = RUN_WORDS; end <= words.length; end++) add(words.slice(end - RUN_WORDS, end));
    for (const quoted of (line.match(QUOTED) ?? []).map(wordsOf)) {
      if (quoted.length > 1 && quoted.length < RUN_WORDS) add(quoted);
    }
  }
  return runs;
}

/** The chunks of source that have all of some words, by the index. None if they are too many. */
function holdersIn(corpus: Corpus): (words: readonly string[]) => number[] {
  const { graph } = corpus;
  const postings = new Map<string, ArrayLike<number> & Iterable<number>>();
  const chunksWith = (word: string) => {
    if (!postings.has(word)) postings.set(word, graph.chunksWith(word));
    return postings.get(word)!;
  };
  return (words) => {
    const [rarest, ...others] = words.map(chunksWith).sort((a, b) => a.length - b.length);
    const holders: number[] = [];
    for (const chunk of rarest.length > MAX_POSTINGS ? [] : rarest) {
      if (corpus.standingOf(graph.tables.chunks.symbol[chunk]) !== "source") continue;
      if (!others.every((list) => holds(list, chunk))) continue;
      if (holders.push(chunk) > MAX_HOLDERS) return [];
    }
    return holders;
  };
}
