/** Evidence from words: the names of files, and the identifiers and strings of the change. */
import type { Snapshot } from "../graph/snapshot.ts";
import { directoryOf, isWithin, nameOf, withoutExtension } from "../paths.ts";
import { IN_NAME, MAX_FREQUENCY, termsOf, wordsOf } from "../retrieval/terms.ts";
import type { Evidence } from "./evidence.ts";
import type { Subject } from "./subjects.ts";
import { pathWords } from "./suite.ts";

/** What a word of a change counts. A part of an identifier counts half of the whole. */
const WORDS = {
  /** The name of a changed symbol, or of a data file, which tests read by name. */
  name: 1.5,
  /** Only one version of the changed lines has it. */
  distinct: 1,
  /** Both versions have it, or it names what holds the change. */
  around: 0.6,
} as const;
/** The rarest so many terms of a change are looked up, and the best so many tests are kept. */
const MAX = { lines: 2000, terms: 60, tests: 60 } as const;
/** The points at which a match is half as good as it gets. */
const HALF = { sum: 5, word: 10, topic: 3 } as const;

export function compareNames(
  graph: Snapshot,
  { path, oldPath = path }: Subject,
  evidence: Evidence,
): void {
  const { suite } = evidence;
  const [own, old] = [pathWords(path), pathWords(oldPath)];
  const rarity = (term: number) =>
    Math.log(1 + graph.paths.length / (1 + graph.filesWithTerm(term).length));
  const weights = new Map([...own.folderTerms].map((term) => [term, rarity(term) / 2]));
  for (const term of own.stemTerms.union(old.stemTerms)) weights.set(term, rarity(term));
  const total = weights.values().reduce((a, b) => a + b, 0);
  for (const file of new Set([...suite.namedWith(weights.keys()), ...evidence.findings.keys()])) {
    const { stem, stemTerms, folderTerms, folders } = suite.wordsOf(file);
    let [shared, matched, depth] = [0, 0, 0];
    for (const [term, weight] of weights) {
      if (stemTerms.has(term)) [shared, matched] = [shared + weight, matched + 1];
      else if (folderTerms.has(term)) shared += weight / 2;
    }
    const reason = () =>
      `named ${stem === own.stem || stem === old.stem ? "after" : "like"} ${nameOf(path)}`;
    evidence.add(
      "likeName",
      file,
      Math.sqrt(shared / total * (1 + matched) / (1 + stemTerms.size)),
      matched && graph.paths[file] !== path ? reason : undefined,
    );
    if (matched && matched === stemTerms.size) evidence.add("wholeName", file, 1);
    while (depth < folders.length && folders[depth] === own.folders[depth]) depth++;
    const deepest = Math.max(folders.length, own.folders.length);
    evidence.add("nearby", file, deepest ? depth / deepest : 1);
  }
  // pytest loads it for every test below.
  if (nameOf(path) !== "conftest.py") return;
  for (const file of suite.files.filter((file) => isWithin(graph.paths[file], directoryOf(path)))) {
    evidence.add("nearby", file, 1, () => `below ${path}`);
  }
}

interface Term {
  /** One that has the term. */
  word: string;
  weight: number;
}

function termsOfChange(graph: Snapshot, subject: Subject): Map<number, Term> {
  const terms = new Map<number, Term>();
  const note = (texts: Iterable<string>, weight: number) => {
    for (const word of new Set([...texts].flatMap(wordsOf))) {
      termsOf(word).forEach((term, i) => {
        const own = i ? weight / 2 : weight;
        if (own > (terms.get(term)?.weight ?? 0)) terms.set(term, { word, weight: own });
      });
    }
  };
  const [fresh, old] = [subject.newLines, subject.oldLines].map((lines = []) =>
    new Set(lines.slice(0, MAX.lines).flatMap(wordsOf))
  );
  const symbols = [...subject.symbols.keys()];
  const file = graph.fileNumber(subject.path);
  note([...symbols.map((symbol) => graph.nameOf(symbol)), ...subject.removed ?? []], WORDS.name);
  if (file === undefined || !graph.isSource(file)) {
    note([withoutExtension(nameOf(subject.path))], WORDS.name);
  }
  note(fresh.symmetricDifference(old), WORDS.distinct);
  note([...fresh, ...symbols.map((symbol) => graph.localName(symbol))], WORDS.around);
  return terms;
}

export function matchWords(graph: Snapshot, subject: Subject, evidence: Evidence): void {
  const terms = termsOfChange(graph, subject);
  matchTopics(terms, evidence);
  const { suite } = evidence;
  const { chunks, symbols } = graph.tables;
  const rarest = [...terms].map(([term, entry]) => ({ ...entry, ...graph.postingsOf(term) }))
    .filter(({ document }) => document.length)
    .sort((a, b) => a.document.length / a.weight - b.document.length / b.weight).slice(
      0,
      MAX.terms,
    );
  const [inText, inNames] = [new Tally(evidence), new Tally(evidence)];
  for (const { word, weight, document, frequency } of rarest) {
    for (let i = 0; i < document.length; i++) {
      const symbol = chunks.symbol[document[i]];
      const file = symbols.file[symbol];
      if (!suite.holds[file] || !suite.isTestCode(symbol)) continue;
      inText.count(file, Math.sqrt(frequency[i] & MAX_FREQUENCY));
      if (frequency[i] & IN_NAME) inNames.count(file, 1);
    }
    const rarity = Math.log((1 + suite.files.length) / (0.5 + inText.holders)) *
      Math.log(1 + chunks.symbol.length / document.length);
    // A keyword, or any word that most tests have, is no reason to run one.
    const points = inText.holders > (suite.files.length + 1) / 2 ? 0 : weight * rarity;
    for (const tally of [inText, inNames]) tally.close(word, points);
  }
  for (const { file, share, best, word } of inText.leaders()) {
    evidence.add("words", file, share, () => `mentions ${word}`);
    evidence.add("rareWord", file, best / (best + HALF.word));
  }
  for (const { file, share, word } of inNames.leaders()) {
    evidence.add("testNames", file, share, () => `has a test named like ${word}`);
  }
}

/** A test file that is named after a word of the change, as trust-proxy.test.js is after `trustProxy`. */
function matchTopics(terms: ReadonlyMap<number, Term>, evidence: Evidence): void {
  const { suite } = evidence;
  for (const file of suite.namedWith(terms.keys())) {
    let [found, total, word] = [0, 0, ""];
    for (const term of suite.wordsOf(file).stemTerms) {
      const [rarity, match] = [suite.rarityOf(term), terms.get(term)];
      total += rarity;
      if (match) [found, word] = [found + rarity * Math.min(1, 2 * match.weight), match.word];
    }
    evidence.add(
      "topic",
      file,
      found * found / total / (total + HALF.topic),
      () => `named like ${word}`,
    );
  }
}

/** Sums the terms' points by test file, as BM25 does: repeats count less, and less in a long file. */
class Tally {
  #counts: Float64Array;
  #holders: number[] = [];
  #sums = new Map<number, { file: number; sum: number; best: number; word: string }>();

  constructor(readonly evidence: Evidence) {
    this.#counts = new Float64Array(evidence.suite.holds.length);
  }

  /** How many files hold the current term. */
  get holders(): number {
    return this.#holders.length;
  }

  count(file: number, amount: number): void {
    if (amount && !this.#counts[file]) this.#holders.push(file);
    this.#counts[file] += amount;
  }

  /** Ends the current term. */
  close(word: string, weight: number): void {
    const { suite } = this.evidence;
    for (const file of this.#holders.splice(0)) {
      const count = this.#counts[file];
      this.#counts[file] = 0;
      if (weight === 0) continue;
      const points = weight * count / (count + 1.5 + suite.chunksIn(file) / suite.meanChunks / 2);
      const match = this.#sums.getOrInsert(file, { file, sum: 0, best: 0, word });
      match.sum += points;
      if (points > match.best) [match.best, match.word] = [points, word];
    }
  }

  leaders(): { file: number; share: number; best: number; word: string }[] {
    const sorted = [...this.#sums.values()].sort((a, b) => b.sum - a.sum).slice(0, MAX.tests);
    return sorted.map((match) => ({ ...match, share: match.sum / (sorted[0].sum + HALF.sum) }));
  }
}
