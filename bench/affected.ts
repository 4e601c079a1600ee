/**
 * How often `affected` puts a commit's own test among the first five, given its source change alone.
 *
 *     deno task bench:affected [--commits 20] [--skip 0] [--misses] FOLDER...
 */
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { pathWords } from "../src/changes/suite.ts";
import { sharedDepth } from "../src/paths.ts";
import { inProcess } from "../tests/support/project.ts";
import { type Case, isTestFile, Replay } from "./replay.ts";

const FIRST = 5;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: "string", default: "20" },
    skip: { type: "string", default: "0" },
    misses: { type: "boolean" },
  },
});

/** The rule to beat: the test files of the same name as a changed source, the nearest first. */
function sameName({ sources }: Case, suite: readonly string[]): string[] {
  const stems = new Set(sources.map((path) => pathWords(path).stem));
  const depth = (test: string) => Math.max(...sources.map((path) => sharedDepth(path, test)));
  return suite.filter((test) => stems.has(pathWords(test).stem)).sort((a, b) =>
    depth(b) - depth(a)
  );
}

const COLUMNS = [
  "commits",
  "first",
  "in five",
  "listed at all",
  "same name, in five",
  "mean listed",
  "test files",
];
console.log(`| Repository | ${COLUMNS.join(" | ")} |\n|${" --- |".repeat(COLUMNS.length + 1)}`);
const all: number[][] = [];
function printRow(name: string, rows: number[][]): void {
  const sums = rows.reduce((a, b) => a.map((value, i) => value + b[i]), [0, 0, 0, 0, 0, 0]);
  const counts = sums.slice(0, 4).map((sum) => `${sum} (${Math.round(100 * sum / rows.length)}%)`);
  const means = sums.slice(4).map((sum) => (sum / rows.length).toFixed(1));
  console.log(`| ${[name, rows.length, ...counts, ...means].join(" | ")} |`);
}

for (const folder of positionals) {
  using replay = new Replay(folder);
  await using api = inProcess(replay.root);
  const rows = [];
  for (const one of replay.cases(+values.commits, +values.skip)) {
    replay.stage(one.id, one.applied);
    const listed = (await api.ask("affected")).tests.map(({ file }: { file: string }) => file);
    const suite = replay.git("ls-files", "-z").split("\0")
      .filter(isTestFile);
    const holds = (paths: string[], count: number) =>
      +paths.slice(0, count).some((path) => one.tests.includes(path));
    rows.push([
      holds(listed, 1),
      holds(listed, FIRST),
      holds(listed, Infinity),
      holds(sameName(one, suite), FIRST),
      listed.length,
      suite.length,
    ]);
    if (values.misses && !holds(listed, FIRST)) {
      console.error(
        `${one.id.slice(0, 10)} ${one.sources} wants ${one.tests}, got ${listed.slice(0, FIRST)}`,
      );
    }
  }
  printRow(basename(replay.root), rows);
  all.push(...rows);
}
printRow("All", all);
