/** Ranks the test files for a change. Pure, and it reads no file. */
import { Flag } from "../extraction/facts.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import type { Commit } from "../indexing/git.ts";
import { ASIDE } from "../retrieval/corpus.ts";
import { Evidence, type Finding } from "./evidence.ts";
import { findUsersOfFile, followUses } from "./graph_signals.ts";
import type { RankedTest } from "./schema.ts";
import { type Subject, subjectOfFile, subjectsOfSymbols } from "./subjects.ts";
import { Suite } from "./suite.ts";
import { activityOf, compareNames, matchWords, readHistory } from "./text_signals.ts";
import { type Signal, WEIGHTS } from "./weights.ts";

/** A test is listed if it has this share of the best one's odds, or is a changed file's best. */
const FLOOR = 0.02;
const MAX_REASONS = 2;

export interface RankOptions {
  /** From `view.commits()`. Without them, history gives no evidence. */
  commits?: readonly Commit[];
  /** Keep every test that has any evidence. */
  all?: boolean;
}

/** The test files for some symbols of the graph, best first, each with its reasons. */
export function testsForSymbols(
  graph: Snapshot,
  symbols: readonly number[],
  options?: RankOptions,
): RankedTest[] {
  return rankTests(graph, subjectsOfSymbols(graph, symbols), options);
}

/**
 * The test files for some files, any part of which may have changed, best first. A path need not be
 * in the graph. A test file among them comes first. `commandsFor` of runners.ts runs the result.
 */
export function testsForFiles(
  graph: Snapshot,
  paths: readonly string[],
  options?: RankOptions,
): RankedTest[] {
  return rankTests(graph, paths.map((path) => subjectOfFile(graph, path)), options);
}

export function rankTests(
  graph: Snapshot,
  subjects: readonly Subject[],
  { commits = [], all }: RankOptions = {},
): RankedTest[] {
  const suite = Suite.of(graph);
  const edited = new Set<number>();
  const tests = new Map<
    number,
    { odds: number; best: number; findings: Findings; isBest: boolean }
  >();
  for (const subject of subjects) {
    const file = graph.fileNumber(subject.path);
    if (
      file !== undefined && suite.holds[file] &&
      [graph.tables.files.firstSymbol[file], ...subject.symbols.keys()].some((symbol) =>
        suite.isTestCode(symbol)
      )
    ) edited.add(file);
    let leader: { odds: number; test: number } | undefined;
    for (const [test, findings] of weigh(graph, subject, commits)) {
      const odds = Math.exp(pointsOf(findings).reduce((sum, { points }) => sum + points, 0));
      const entry = tests.getOrInsert(test, { odds: 0, best: 0, findings, isBest: false });
      entry.odds += odds;
      if (odds > entry.best) Object.assign(entry, { best: odds, findings });
      if (odds > (leader?.odds ?? 0)) leader = { odds, test };
    }
    if (
      leader && file !== undefined && graph.isSource(file) && !edited.has(file) &&
      !subject.isCosmetic
    ) tests.get(leader.test)!.isBest = true;
  }
  const total = tests.values().reduce((sum, { odds }) => sum + odds, 0);
  const ranked = [...tests].sort(([a, x], [b, y]) => y.odds - x.odds || a - b);
  const order = new Map(ranked.map(([test], at) => [test, at]));
  return [
    ...[...edited].sort((a, b) => (order.get(a) ?? order.size) - (order.get(b) ?? order.size))
      .map((test) => ({ file: graph.paths[test], score: 1, reasons: ["changed"] })),
    ...ranked.filter(([test, { odds, isBest }]) =>
      !edited.has(test) && (all || isBest || odds >= ranked[0][1].odds * FLOOR)
    )
      .map(([test, { odds, findings }]) => ({
        file: graph.paths[test],
        score: Number((odds / total).toFixed(3)),
        reasons: [
          ...new Set(
            pointsOf(findings).sort((a, b) => b.points - a.points).flatMap(({ reason }) =>
              reason?.() ?? []
            ),
          ),
        ].slice(0, MAX_REASONS),
      })),
  ];
}

type Findings = Partial<Record<Signal, Finding>>;

function pointsOf(findings: Findings): (Finding & { points: number })[] {
  return Object.entries(findings).map(([signal, finding]) => ({
    ...finding,
    points: WEIGHTS[signal as Signal] * finding.value,
  }));
}

/** By test file. One for which no reason can be given is left out. */
export function weigh(
  graph: Snapshot,
  subject: Subject,
  commits: readonly Commit[],
): Map<number, Findings> {
  const suite = Suite.of(graph);
  const evidence = new Evidence(suite);
  const { family, firstChunk, firstSymbol } = graph.tables.files;
  const file = graph.fileNumber(subject.path);
  const isSource = file !== undefined && graph.isSource(file);
  followUses(graph, subject, evidence);
  // An edited test concerns no other, unless that uses its helpers.
  if (file !== undefined && suite.holds[file] && suite.isTestCode(firstSymbol[file])) {
    return evidence.findings;
  }
  if (isSource) findUsersOfFile(graph, file, evidence);
  if (isSource) evidence.add("inside", file, 1, () => "has tests beside the changed code");
  compareNames(graph, subject, evidence);
  matchWords(graph, subject, evidence);
  readHistory(graph, subject, commits, evidence);
  const lines = subject.symbols.values().reduce((a, b) => a + b, 0);
  for (const [test, findings] of evidence.findings) {
    if (!Object.values(findings).some(({ reason }) => reason)) {
      evidence.findings.delete(test);
      continue;
    }
    evidence.add("busy", test, activityOf(suite, test, commits));
    evidence.add("size", test, Math.log1p(firstChunk[test + 1] - firstChunk[test]));
    evidence.add("foreign", test, Number(isSource && family.all[test] !== family.all[file]));
    evidence.add("inline", test, Number(!graph.has(firstSymbol[test], Flag.Test)));
    evidence.add("lines", test, Math.log1p(lines));
    evidence.add("cosmetic", test, Number(subject.isCosmetic ?? false));
    evidence.add("text", test, Number(file !== undefined && !isSource));
    evidence.add("aside", test, Number(ASIDE.test(subject.path)));
  }
  return evidence.findings;
}
