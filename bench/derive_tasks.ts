/**
 * Derives localization tasks from a clone's fix commits, one JSON object a line. The query is the
 * commit's message, and the answer is the lines of its parent that it changes.
 *
 * The rule: the newest commits whose subject has "fix" and is not about upkeep, whose message has
 * eight words or more, and which change a test and one to five existing source files.
 */
import { execFileSync } from "node:child_process";
import { parseArgs } from "node:util";
import { isTestPath } from "../src/graph/enrichment.ts";
import { languageOf } from "../src/languages/mod.ts";

const UPKEEP = /\b(typos?|docs?|deps|lint|warnings?|ci|build|tests?|specs?|revert|release)\b/i;
const TRAILER = /^[\w-]+-by:.*$|\S+@\S+\.\w+/gim;
const NOT_PRODUCT = /(^|\/)(examples?|samples?|docs?|bench\w*|www|scripts)\//i;
const MIN_WORDS = 8;
const MAX_FILES = 5;

interface Gold {
  file: string;
  lines: [number, number][];
}

const { values, positionals: [repo, clone] } = parseArgs({
  options: { count: { type: "string", default: "20" } },
  allowPositionals: true,
});
if (!clone || !/^[1-9]\d*$/.test(values.count)) {
  console.error("usage: deno run -A bench/derive_tasks.ts [--count N] OWNER/NAME CLONE");
  Deno.exit(2);
}

let wanted = Number(values.count);
const log = git(
  "log",
  "--no-merges",
  "--min-parents=1",
  "-i",
  "--grep=fix",
  "-z",
  "--format=%H %P %B",
);
for (const entry of log.split("\0").filter(Boolean)) {
  const [fix, commit] = entry.split(" ", 2);
  const query = entry.slice(`${fix} ${commit} `.length).replace(TRAILER, "").trim();
  const [subject] = query.split("\n");
  if (!/\bfix/i.test(subject) || UPKEEP.test(subject)) continue;
  if (query.split(/\s+/).length < MIN_WORDS) continue;
  const changed = (...filter: string[]) =>
    git("diff", "--name-only", "--no-renames", "-z", ...filter, commit, fix).split("\0");
  if (!changed().some(isTestPath)) continue;
  const gold = changed("--diff-filter=M")
    .filter((file) => languageOf(file, "") && !isTestPath(file) && !NOT_PRODUCT.test(file))
    .map((file) => goldIn(file, commit, fix)).filter(({ lines }) => lines.length > 0);
  if (gold.length === 0 || gold.length > MAX_FILES) continue;
  const id = `${repo.replace("/", "__")}-${fix.slice(0, 10)}`;
  const language = languageOf(gold[0].file, "")!.name;
  console.log(JSON.stringify({ id, source: "fix-commits", repo, commit, language, query, gold }));
  if (--wanted === 0) break;
}

/** The lines that are changed or deleted. An insertion counts as the line before it. */
function goldIn(file: string, commit: string, fix: string): Gold {
  const hunks = git("diff", "-U0", commit, fix, "--", file).matchAll(/^@@ -(\d+)(?:,(\d+))?/gm);
  const lines = [...hunks].map(([, start, length = "1"]): [number, number] => {
    const first = Math.max(1, Number(start));
    return [first, first + Math.max(1, Number(length)) - 1];
  });
  return { file, lines };
}

function git(...args: string[]): string {
  return execFileSync("git", ["-C", clone, ...args], { encoding: "utf8", maxBuffer: 1 << 28 });
}
