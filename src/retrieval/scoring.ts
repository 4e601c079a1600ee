/** Adds a query's evidence up: roughly for every chunk, then in full for the best. */
import { lastAtMost } from "../columns.ts";
import { Flag } from "../extraction/facts.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import type { Corpus } from "./corpus.ts";
import { Leaders } from "./leaders.ts";
import { coverageBy, scoreText, type TextScores } from "./lexical.ts";
import type { Passage } from "./pack.ts";
import type { Query } from "./query.ts";
import {
  Evidence,
  KEPT,
  KEPT_BY_PROTOTYPE,
  KEPT_FOR_TESTS,
  KEPT_MORE_BY_ANSWER,
  type Part,
  SIGNALS,
  sumOf,
} from "./signals.ts";
import { isFunction } from "./symbols.ts";
import { MAX_FREQUENCY, termsOf } from "./terms.ts";

/** The chunks that are scored in full: more than most budgets hold. */
const CANDIDATES = { source: 400, test: 40, other: 40 };
/** The best chunk of this many files is among them, however many the first files have. */
const MIN_FILES = 30;
const MAX_BLANK_LINES = 2;
const BRANCH_WORDS = ["if", "else", "for", "while", "case"];

export interface Hit extends Passage {
  chunk: number;
  /** The sum of the parts' points. It is positive. */
  score: number;
  /** Largest first, and none of zero. */
  parts: Part[];
}

export type Scored = [chunk: number, points: number][];

export class Scoring {
  readonly evidence: Evidence;
  #scores: TextScores;
  /** By file: the text score of its best chunk. */
  #fileBest: Float32Array;

  constructor(readonly corpus: Corpus, readonly query: Query) {
    const { chunks, files } = corpus.graph.tables;
    this.evidence = new Evidence(query.breadth);
    const { text, title, fileText } = this.#scores = scoreText(corpus, query);
    this.#scale(text, chunks.symbol);
    this.#scale(title, chunks.symbol);
    this.#scale(fileText, files.firstSymbol);
    const best = this.#fileBest = new Float32Array(fileText.length);
    for (let chunk = 0; chunk < text.length; chunk++) {
      const file = corpus.fileOf[chunk];
      // Tests that lie among a file's code do not speak for it.
      if (text[chunk] <= best[file]) continue;
      if (this.#kept(chunks.symbol[chunk]) >= this.#kept(files.firstSymbol[file])) {
        best[file] = text[chunk];
      }
    }
  }

  /** The best chunks by the evidence so far, best first: at most `limit` of each kind. */
  candidates(limit = Infinity): Record<keyof typeof CANDIDATES | "ofFiles", Scored> {
    const { corpus, evidence, query } = this;
    const { text, title, fileText } = this.#scores;
    const { symbol, length } = corpus.graph.tables.chunks;
    const own = new Float32Array(text.length);
    const shared = new Float32Array(fileText.length);
    evidence.addPointsTo(own, "chunk");
    evidence.addPointsTo(shared, "file");
    const [source, test, other] = Object.values(CANDIDATES).map((most) =>
      new Leaders(Math.min(most, limit))
    );
    const ofFiles = new Leaders(MIN_FILES);
    for (let file = 0; file < shared.length; file++) {
      const ofFile = shared[file] + evidence.pointsOf("fileText", fileText[file]);
      // A question is not answered by a chunk that only shares a file with a match.
      const takesAll = query.breadth === 1 && ofFile > 0 ||
        !this.#fileBest[file] &&
          (fileText[file] > 0 || evidence.strengths.get("filePointed")?.has(file));
      let [best, bestPoints] = [0, 0];
      for (let [chunk, end] = corpus.rangeOf(file); chunk < end; chunk++) {
        const ofChunk = own[chunk] + SIGNALS.text.weight * text[chunk] +
          SIGNALS.title.weight * title[chunk] +
          (text[chunk] && SIGNALS.inFile.weight * Math.min(1, text[chunk] / this.#fileBest[file]));
        if (!ofChunk && !takesAll) continue;
        // Size stands in for branches and calls, which are counted for candidates only.
        const points = ofFile + ofChunk + query.breadth * (32 - Math.clz32(length[chunk])) / 4;
        if (points > bestPoints) [best, bestPoints] = [chunk, points];
        const standing = corpus.standingOf(symbol[chunk]);
        const isAsked = standing === "source" || standing === "test" && query.isAboutTests;
        (isAsked ? source : standing === "test" ? test : other).offer(chunk, points);
      }
      if (bestPoints) ofFiles.offer(best, bestPoints * this.#kept(symbol[best]));
    }
    return {
      source: source.entries(),
      test: test.entries(),
      other: other.entries(),
      ofFiles: ofFiles.entries(),
    };
  }

  /** Best first; equal scores are in source order. */
  hits(candidates: readonly number[]): Hit[] {
    const { corpus, corpus: { graph }, evidence, query } = this;
    const { chunks, symbols } = graph.tables;

    const coverage = coverageBy(corpus, query.titleTerms);
    const logicOf = logicIn(graph);
    return [...new Set(candidates)].sort((a, b) => a - b).map((chunk): Hit => {
      const [symbol, file] = [chunks.symbol[chunk], corpus.fileOf[chunk]];
      const startLine = chunks.startLine[chunk];
      // A task may add code after a chunk, so it is shown the blank lines up to the next.
      const hasNext = query.breadth === 1 && corpus.fileOf[chunk + 1] === file;
      const blanks = hasNext ? chunks.startLine[chunk + 1] - chunks.endLine[chunk] - 1 : 0;
      const endLine = chunks.endLine[chunk] + Math.min(blanks, MAX_BLANK_LINES);
      const parts = evidence.partsOf(chunk, file);
      const add = (signal: keyof typeof SIGNALS, strength: number) => {
        if (strength > 0) parts.push({ signal, points: evidence.pointsOf(signal, strength) });
      };
      const { text, title, fileText } = this.#scores;
      add("text", text[chunk]);
      add("title", title[chunk]);
      add("inFile", Math.min(1, text[chunk] / this.#fileBest[file]));
      if (query.breadth < 1 && graph.kindOf(symbol) !== "module") {
        add("name", (1 - query.breadth) * coverage(graph.nameOf(symbol)));
      }
      add("fileText", fileText[file]);
      if (graph.qualifierOf(symbol) || graph.kindOf(symbols.parent[symbol]) !== "module") {
        add("owner", coverage(corpus.ownerName(symbol)));
      }
      if (query.breadth > 0 && graph.isSource(file)) {
        const isFirst = chunk === corpus.rangeOf(file)[0];
        const traits = Number(isFunction(graph, symbol)) + Number(graph.has(symbol, Flag.Private));
        add("logic", query.breadth * logicOf(chunk));
        add("function", query.breadth * traits / 2);
        add("imports", isFirst ? query.breadth * (1 + this.#fileBest[file]) / 2 : 0);
        add("smallFile", query.breadth * (1.2 - Math.log1p(corpus.fileLengths[file]) / 10));
      }
      const kept = this.#kept(symbol) *
        (graph.has(symbol, Flag.Declaration) ? KEPT_BY_PROTOTYPE : 1);
      if (kept < 1) parts.push({ signal: "prior", points: (kept - 1) * sumOf(parts) });
      parts.sort((a, b) => b.points - a.points);
      const focusLine = evidence.focusLines.get(chunk);
      return { chunk, symbol, file, startLine, endLine, focusLine, score: sumOf(parts), parts };
    }).sort((a, b) => b.score - a.score);
  }

  #kept(symbol: number): number {
    const standing = this.corpus.standingOf(symbol);
    const { isAboutTests, breadth } = this.query;
    const kept = (isAboutTests ? KEPT_FOR_TESTS : KEPT)[standing];
    return standing === "text" ? kept + (1 - breadth) * KEPT_MORE_BY_ANSWER : kept;
  }

  /** Makes the best score 1, after what its kind loses. */
  #scale(scores: Float32Array, symbols: ArrayLike<number>): void {
    let best = 0;
    for (let i = 0; i < scores.length; i++) {
      if (scores[i] > best) best = Math.max(best, scores[i] * this.#kept(symbols[i]));
    }
    if (best) { for (let i = 0; i < scores.length; i++) scores[i] /= best; }
  }
}

/** How much a chunk does, by its branches, calls and lines. About 1 for a long and intricate one. */
function logicIn(graph: Snapshot): (chunk: number) => number {
  const { symbol, startLine, endLine } = graph.tables.chunks;
  const { line } = graph.layer.edges;
  const branchWords = BRANCH_WORDS.map((word) => graph.postingsOf(termsOf(word)[0]));
  return (chunk) => {
    const [first, last] = [startLine[chunk], endLine[chunk]];
    let [branches, calls] = [0, 0];
    for (const { document, frequency } of branchWords) {
      const at = lastAtMost(document, chunk);
      if (document[at] === chunk) branches += frequency[at] & MAX_FREQUENCY;
    }
    for (const row of graph.rowsFrom(symbol[chunk])) {
      if (first <= line[row] && line[row] <= last) calls++;
    }
    return Math.log((1 + branches) * (1 + calls) * (2 + last - first)) / 11;
  };
}
