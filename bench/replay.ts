/** Replays a repository's commits in a clone of its own, so that the original is only read. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { isTestPath, isTestSupport } from "../src/graph/enrichment.ts";
import { languageOf } from "../src/languages/mod.ts";

/** A larger commit is a sweep, which has no test of its own. */
const MAX_FILES = 20;

/** By its path alone, so that the choice of commits owes nothing to what is being measured. */
export function isTestFile(path: string): boolean {
  const isHelper = /(^|[/_])(helpers?|support|fixtures?)[./]/.test(path) &&
    !/[._](test|spec)\.|(^|\/)test_.*\.py$/.test(path);
  return isTestPath(path) && !isTestSupport(path) && !isHelper &&
    languageOf(path, "") !== undefined;
}

export interface Case {
  id: string;
  /** Every file that the commit touches, outside tests. */
  applied: string[];
  /** Those of them that are source code. */
  sources: string[];
  /** The test files that it modifies. */
  tests: string[];
}

export class Replay implements Disposable {
  readonly root: string;
  #parent = Deno.realPathSync(mkdtempSync(join(tmpdir(), "repograph-bench-")));

  constructor(original: string) {
    this.root = join(this.#parent, basename(resolve(original)));
    execFileSync("git", [
      "clone",
      "-c",
      "core.sparseCheckout=true",
      "--quiet",
      "--shared",
      "--no-checkout",
      "--",
      resolve(original),
      this.root,
    ]);
  }

  git(...args: string[]): string {
    return execFileSync("git", ["--literal-pathspecs", ...args], {
      cwd: this.root,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 2 ** 30,
    });
  }

  /** Newest first: the commits, merges aside, that modify both source and an existing test. */
  cases(count: number, skip = 0): Case[] {
    const log = this.git(
      "log",
      "-5000",
      "--no-merges",
      "--min-parents=1",
      "--no-renames",
      "--name-status",
      "-z",
      "--format=%x01%H",
    );
    return log.split("\x01").slice(1).flatMap((entry) => {
      const files = Array.from(
        entry.matchAll(/[\0\n]([A-Z])\0([^\0]+)/g),
        ([, status, path]) => ({ status, path }),
      );
      const modified = files.filter(({ status, path }) => status === "M" && languageOf(path, ""))
        .map(({ path }) => path);
      const tests = modified.filter((path) => isTestFile(path));
      const sources = modified.filter((path) => !isTestPath(path));
      const applied = files.map(({ path }) => path).filter((path) => !isTestPath(path));
      return files.length <= MAX_FILES && tests.length && sources.length
        ? { id: entry.split("\0")[0], applied, sources, tests }
        : [];
    }).slice(skip, skip + count);
  }

  /** Checks out the commit's parent, with the given files as the commit has them. */
  stage(id: string, paths: readonly string[]): void {
    // A clone made without its largest files has no size for them.
    const lacking = this.git("ls-tree", "-rlz", `${id}^`).matchAll(/ BAD\t([^\0]+)/g);
    const patterns = ["/*", ...lacking.map(([, path]) => `!/${path}`)];
    writeFileSync(join(this.root, ".git/info/sparse-checkout"), patterns.join("\n"));
    this.git("checkout", "--quiet", "--force", "--detach", `${id}^`);
    this.git("restore", "--staged", "--worktree", `--source=${id}`, "--", ...paths);
  }

  [Symbol.dispose](): void {
    rmSync(this.#parent, { recursive: true, force: true });
  }
}
