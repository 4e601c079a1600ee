/** Finds the files that earlier commits changed, where their subjects resemble a task. */
import type { Commit } from "../indexing/git.ts";
import type { Corpus } from "./corpus.ts";
import type { Query } from "./query.ts";
import type { Evidence } from "./signals.ts";
import { eachTerm } from "./terms.ts";

/** A larger commit is a sweep, and its subject says nothing about any one file. */
const MAX_FILES = 20;
/** Only the commits that are nearly as similar as the best count. */
const SHARPNESS = 4;
/** Added to the length of a subject, so that one of a single word is not the most similar. */
const LENGTH_PADDING = 3;

interface Subjects {
  /** By term: the commits whose subject has it. */
  postings: Map<number, Commit[]>;
  lengths: Map<Commit, number>;
}

const indexes = new WeakMap<readonly Commit[], Subjects>();

export function matchCommits(
  corpus: Corpus,
  query: Query,
  commits: readonly Commit[],
  evidence: Evidence,
): void {
  const { graph } = corpus;
  const { postings, lengths } = indexes.getOrInsertComputed(commits, indexSubjects);
  const sums = new Map<Commit, number>();
  for (const [term, weight] of query.terms) {
    const holders = postings.get(term) ?? [];
    const points = weight * Math.log((1 + lengths.size) / holders.length);
    for (const commit of holders) sums.set(commit, (sums.get(commit) ?? 0) + points);
  }
  const odds = new Map<number, number>();
  let best = 0;
  for (const [commit, sum] of sums) {
    const files = commit.paths.flatMap((path) => graph.fileNumber(path) ?? []).filter((file) =>
      corpus.isProduct(file)
    );
    const likeness = (sum / Math.sqrt(lengths.get(commit)! + LENGTH_PADDING)) ** SHARPNESS;
    for (const file of files) {
      odds.set(file, (odds.get(file) ?? 0) + likeness / files.length);
      best = Math.max(best, likeness);
    }
  }
  for (const [file, sum] of odds) {
    evidence.add("fileChanged", file, Math.min(1, Math.sqrt(sum / best)));
  }
}

function indexSubjects(commits: readonly Commit[]): Subjects {
  const subjects: Subjects = { postings: new Map(), lengths: new Map() };
  for (const commit of commits.filter(({ paths }) => paths.length <= MAX_FILES)) {
    const terms = new Set<number>();
    eachTerm(commit.subject, (term) => terms.add(term));
    for (const term of terms) subjects.postings.getOrInsert(term, []).push(commit);
    subjects.lengths.set(commit, terms.size);
  }
  return subjects;
}
