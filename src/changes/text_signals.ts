/** Evidence from outside the graph: the names of files, the words of the change, and history. */
import type { Snapshot } from "../graph/snapshot.ts";
import type { Commit } from "../indexing/git.ts";
import { directoryOf, isWithin, nameOf } from "../paths.ts";
import { IN_NAME, MAX_FREQUENCY, termsOf, wordsOf } from "../retrieval/terms.ts";
import type { Evidence } from "./evidence.ts";
import type { Subject } from "./subjects.ts";
import { pathWords, type Suite } from "./suite.ts";

/** The rarest so many words of a change are looked up. */
const MAX_WORDS = 60;
const MAX_LINES = 2000;
/** A larger commit is a sweep, and says nothing about which files belong together. */
const MAX_COMMIT_FILES = 30;
/** A commit this many back counts half. */
const HALF_LIFE = { together: 400, busy: 60 } as const;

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
  for (const term of own.stemTerms) weights.set(term, rarity(term));
  const total = weights.values().reduce((a, b) => a + b, 0);
  const [directory, folder] = [directoryOf(path), own.folders.join("/")];
  const namesakes = suite.files.filter((file) =>
    [own.stem, old.stem].includes(suite.wordsOf(file).stem)
  );
  for (const file of namesakes) {
    if (graph.paths[file] !== path) {
      evidence.add(
        "sameName",
        file,
        1 / Math.sqrt(namesakes.length),
        () => `named after ${nameOf(path)}`,
      );
    }
  }
  for (const file of suite.files) {
    const { stemTerms, folderTerms, folders } = suite.wordsOf(file);
    let [shared, matched] = [0, 0];
    for (const [term, weight] of weights) {
      if (stemTerms.has(term)) [shared, matched] = [shared + weight, matched + 1];
      else if (folderTerms.has(term)) shared += weight / 2;
    }
    const likeness = shared / total * (1 + matched) / (1 + stemTerms.size);
    evidence.add(
      "likeName",
      file,
      Math.sqrt(likeness),
      matched ? () => `named like ${nameOf(path)}` : undefined,
    );
    let depth = 0;
    while (depth < folders.length && folders[depth] === own.folders[depth]) depth++;
    const isBeside = folders.join("/") === folder;
    const isBelow = nameOf(path) === "conftest.py" && isWithin(graph.paths[file], directory);
    evidence.add(
      "nearby",
      file,
      isBeside || isBelow ? 1 : depth / Math.max(folders.length, own.folders.length),
      isBelow ? () => `below ${path}` : undefined,
    );
  }
}

/** The identifiers and strings of the changed lines, and the names of the changed symbols. */
export function matchWords(graph: Snapshot, subject: Subject, evidence: Evidence): void {
  const { suite } = evidence;
  const { chunks, symbols, files } = graph.tables;
  const words = new Map<number, { word: string; weight: number }>();
  const note = (texts: readonly string[], weight: number) => {
    for (const word of new Set(texts.flatMap(wordsOf))) {
      termsOf(word).forEach((term, i) => {
        const own = i ? weight / 2 : weight;
        if (own > (words.get(term)?.weight ?? 0)) words.set(term, { word, weight: own });
      });
    }
  };
  const [fresh, old] = [subject.newLines, subject.oldLines].map((lines = []) =>
    new Set(lines.slice(0, MAX_LINES).flatMap(wordsOf))
  );
  note([...fresh.union(old)], 0.6);
  note([...fresh.symmetricDifference(old)], 1);
  note(
    [...subject.symbols.keys().map((symbol) => graph.nameOf(symbol)), ...subject.removed ?? []],
    1.5,
  );
  const own = graph.fileNumber(subject.path);
  // Tests name the data files that they read.
  if (own === undefined || !graph.isSource(own)) {
    note([nameOf(subject.path).replace(/\.\w+$/, "")], 1.5);
  }

  const rarest = [...words].map(([term, entry]) => ({ ...entry, ...graph.postingsOf(term) }))
    .filter(({ document }) => document.length).sort((a, b) =>
      a.document.length / a.weight - b.document.length / b.weight
    ).slice(0, MAX_WORDS);
  const sums = { words: new Map<number, Match>(), testNames: new Map<number, Match>() };
  const meanChunks = suite.files.reduce(
    (sum, file) => sum + files.firstChunk[file + 1] - files.firstChunk[file],
    0,
  ) / suite.files.length;
  for (const { word, weight, document, frequency } of rarest) {
    const counts = { words: new Map<number, number>(), testNames: new Map<number, number>() };
    for (let i = 0; i < document.length; i++) {
      const symbol = chunks.symbol[document[i]];
      const file = symbols.file[symbol];
      if (!suite.holds[file] || !suite.isTestCode(symbol)) continue;
      counts.words.set(
        file,
        (counts.words.get(file) ?? 0) + Math.sqrt(frequency[i] & MAX_FREQUENCY),
      );
      if (frequency[i] & IN_NAME) counts.testNames.set(file, (counts.testNames.get(file) ?? 0) + 1);
    }
    const rarity = Math.log((1 + suite.files.length) / (0.5 + counts.words.size)) *
      Math.log(1 + chunks.symbol.length / document.length);
    for (const signal of ["words", "testNames"] as const) {
      for (const [file, count] of counts[signal]) {
        const length = (files.firstChunk[file + 1] - files.firstChunk[file]) / meanChunks;
        const points = weight * rarity * count / (count + 1.5 + length / 2);
        const match = sums[signal].getOrInsert(file, { sum: 0, best: 0, word });
        match.sum += points;
        if (points > match.best) Object.assign(match, { best: points, word });
      }
    }
  }
  for (const signal of ["words", "testNames"] as const) {
    const best = sums[signal].values().reduce((most, { sum }) => Math.max(most, sum), 0);
    for (const [file, { sum, word }] of sums[signal]) {
      evidence.add(
        signal,
        file,
        sum / (best + 5),
        () => signal === "words" ? `mentions ${word}` : `has a test named like ${word}`,
      );
    }
  }
}

interface Match {
  sum: number;
  best: number;
  word: string;
}

interface History {
  /** By path: the positions of the commits that changed it, newest first. */
  positions: Map<string, number[]>;
}

const histories = new WeakMap<readonly Commit[], History>();

function positionsIn(commits: readonly Commit[]): History["positions"] {
  return histories.getOrInsertComputed(commits, () => {
    const positions = new Map<string, number[]>();
    commits.forEach(({ paths }, at) => {
      if (paths.length <= MAX_COMMIT_FILES) {
        for (const path of paths) positions.getOrInsert(path, []).push(at);
      }
    });
    return { positions };
  }).positions;
}

/** The tests that earlier commits changed along with the file. */
export function readHistory(
  graph: Snapshot,
  { path, oldPath = path }: Subject,
  commits: readonly Commit[],
  evidence: Evidence,
): void {
  const together = new Map<number, { sum: number; count: number }>();
  let total = 0;
  for (const at of positionsIn(commits).get(oldPath) ?? []) {
    const { paths } = commits[at];
    const tests = paths.flatMap((one) => one === oldPath ? [] : graph.fileNumber(one) ?? []).filter(
      (file) => evidence.suite.holds[file],
    );
    if (tests.length === 0) continue;
    const weight = 1 / (1 + at / HALF_LIFE.together) / Math.sqrt(paths.length - 1);
    total += weight;
    for (const test of tests) {
      const entry = together.getOrInsert(test, { sum: 0, count: 0 });
      entry.sum += weight;
      entry.count++;
    }
  }
  for (const [test, { sum, count }] of together) {
    evidence.add(
      "together",
      test,
      Math.sqrt(sum / (total + 0.5)),
      () => `changed with ${nameOf(path)} ${count === 1 ? "once" : `${count} times`}`,
    );
  }
}

/** How much a test file has been worked on lately, from 0 to about 1. */
export function activityOf({ graph }: Suite, file: number, commits: readonly Commit[]): number {
  const positions = positionsIn(commits).get(graph.paths[file]) ?? [];
  return Math.log1p(
    4 * positions.reduce((sum, at) => sum + 1 / (1 + at / HALF_LIFE.busy) ** 2, 0),
  ) / 3;
}
