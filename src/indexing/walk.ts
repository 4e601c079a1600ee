/** Lists a folder that is no git repository, by the rules that git would use. */
import ignore, { type Ignore } from "ignore";
import { join } from "node:path";
import type { Listing } from "./git.ts";
import { textOf } from "./sources.ts";

interface Rules {
  prefix: string;
  patterns: Ignore;
}

/** Stops once it has more than `limit` paths. */
export function walk(
  root: string,
  never: RegExp,
  limit: number,
  { onlyFolders = false, excludes = "" } = {},
): Listing {
  const paths: string[] = [];
  const unreadableFolders: string[] = [];
  function visit(prefix: string, inherited: readonly Rules[]): void {
    const entries = entriesOf(join(root, prefix));
    if (prefix && (!entries || entries.some(({ name }) => name === ".git"))) {
      (entries ? paths : unreadableFolders).push(prefix);
      return;
    }
    if (onlyFolders) paths.push(prefix);
    const own = entries?.some(({ name, isFile }) => isFile && name === ".gitignore")
      ? [rulesOf(prefix, textOf(join(root, prefix, ".gitignore")))]
      : [];
    const rules = [...own, ...inherited];
    for (const { name, isDirectory } of entries ?? []) {
      if (onlyFolders && !isDirectory) continue;
      const path = prefix + name + (isDirectory ? "/" : "");
      if (paths.length > limit || never.test(path) || isIgnored(path, rules)) continue;
      if (isDirectory) visit(path, rules);
      else paths.push(path);
    }
  }
  visit("", [rulesOf("", excludes)]);
  return { paths, unreadableFolders };
}

/** The folders that are not ignored. A nested repository is one of them, but is not entered. */
export function listFolders(
  root: string,
  never: RegExp,
  limit: number,
  excludes: string,
): string[] {
  return walk(root, never, limit, { onlyFolders: true, excludes }).paths.map((path) =>
    path.slice(0, -1)
  );
}

function rulesOf(prefix: string, text: string): Rules {
  return { prefix, patterns: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) };
}

function entriesOf(directory: string): Deno.DirEntry[] | undefined {
  try {
    return [...Deno.readDirSync(directory)];
  } catch (error) {
    if (error instanceof Deno.errors.PermissionDenied) return undefined;
    // It has been deleted or replaced since its parent was read.
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) {
      return [];
    }
    throw error;
  }
}

/** The nearest `.gitignore` that has an opinion decides. */
function isIgnored(path: string, rules: readonly Rules[]): boolean {
  let verdict: boolean | undefined;
  for (const { prefix, patterns } of rules) {
    const own = path.slice(prefix.length);
    const { ignored, unignored } = patterns.test(own);
    // An outer file that is overruled about a folder must not go on to ignore what is in it.
    if (ignored && verdict === false) patterns.add(`!/${own.replace(/[*?[\]\\ ]/g, "\\$&")}`);
    if (ignored || unignored) verdict ??= ignored;
  }
  return verdict ?? false;
}
