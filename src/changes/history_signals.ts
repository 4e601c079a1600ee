/** Evidence from earlier commits: which tests changed along with a file, and which are being worked on. */
import type { Snapshot } from "../graph/snapshot.ts";
import type { Commit } from "../indexing/git.ts";
import { nameOf } from "../paths.ts";
import type { Evidence } from "./evidence.ts";
import type { Subject } from "./subjects.ts";

/** A larger commit is a sweep, and says nothing about which files belong together. */
const MAX_COMMIT_FILES = 30;
/** How many commits back one starts to fade. */
const MEMORY = { together: 400, busy: 60 } as const;

const indexes = new WeakMap<readonly Commit[], Map<string, number[]>>();

/** Where the commits that changed a path stand in the list, newest first. */
function positionsOf(path: string, commits: readonly Commit[]): number[] {
  return indexes.getOrInsertComputed(commits, () => {
    const positions = new Map<string, number[]>();
    // The oldest may be the one that brought all files in.
    commits.slice(0, -1).forEach(({ paths }, at) => {
      if (paths.length > MAX_COMMIT_FILES) return;
      for (const path of paths) positions.getOrInsert(path, []).push(at);
    });
    return positions;
  }).get(path) ?? [];
}

export function readHistory(
  graph: Snapshot,
  { path, oldPath = path }: Subject,
  commits: readonly Commit[],
  evidence: Evidence,
): void {
  const together = new Map<number, { sum: number; count: number }>();
  // As if one more commit had changed no test, so that a single one is no certainty.
  let total = 0.5;
  for (const at of positionsOf(oldPath, commits)) {
    const others = commits[at].paths.filter((one) => one !== oldPath);
    const tests = others.flatMap((one) => graph.fileNumber(one) ?? []).filter((file) =>
      evidence.suite.holds[file]
    );
    if (tests.length === 0) continue;
    const weight = 1 / (1 + at / MEMORY.together) / Math.sqrt(others.length);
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
      Math.sqrt(sum / total),
      () => `changed with ${nameOf(path)} ${count === 1 ? "once" : `${count} times`}`,
    );
  }
}

/** How much a file has been worked on lately, from 0 to about 1. */
export function activityOf(path: string, commits: readonly Commit[]): number {
  const recent = positionsOf(path, commits).reduce(
    (sum, at) => sum + 1 / (1 + at / MEMORY.busy) ** 2,
    0,
  );
  return Math.log1p(4 * recent) / 3;
}
