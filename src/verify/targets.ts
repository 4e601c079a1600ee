/** Which files a verification is about, and which tests it runs. */
import { join } from "node:path";
import { readRange } from "../changes/range.ts";
import {
  type Subject,
  subjectOfFile,
  subjectsOfChange,
  subjectsOfSymbols,
} from "../changes/subjects.ts";
import { rankTests } from "../changes/tests.ts";
import { ServiceError } from "../errors.ts";
import { isTestPath, isTestSupport } from "../graph/enrichment.ts";
import { requireSymbol } from "../graph/lookup.ts";
import { discover } from "../indexing/discovery.ts";
import { NotIndexed } from "../operations/call.ts";
import type { Call, View } from "../operations/service.ts";
import { resolveInside } from "../patches/places.ts";
import { directoriesAbove, nameOf, nearest, withoutExtension } from "../paths.ts";
import { lstat } from "../settings.ts";
import { MAX_FILES } from "./steps.ts";

/** Of the tests that the graph ranks, those that are run besides the ones of the same name. */
export const NEAREST_TESTS = 5;

export interface Targets {
  files: string[];
  removed: string[];
  /** Undefined leaves it to the graph. */
  nearestTests?: string[];
}

/** A folder stands for its files. */
export async function namedTargets(
  call: Call,
  root: string,
  named: readonly string[],
): Promise<Targets> {
  const paths = named.map((path) => resolveInside(root, path));
  const folders = new Set(paths.filter((path) => lstat(join(root, path))?.isDirectory));
  const below = (folders.size ? await filesOf(call, root) : [])
    .filter((file) => directoriesAbove(file).some((folder) => folders.has(folder)));
  return {
    files: [...new Set([...paths.filter((path) => !folders.has(path)), ...below])],
    removed: [],
  };
}

/** A stored graph would not tell which files those are, so it is always brought up to date. */
export function uncommittedTargets(call: Call, root: string): Promise<Targets> {
  return call.read(root, async (view) => {
    await using variants = await view.variants();
    const { change } = await readRange(view, variants, {});
    const unread = change.skipped.filter(({ reason }) => reason !== "likely secret");
    const paths = new Set([
      ...change.files.flatMap(({ path, oldPath }) => [path, oldPath]),
      ...unread.map(({ path }) => path),
    ]);
    return {
      files: [...paths].filter((path) => lstat(join(root, path))?.isFile),
      removed: [...paths].filter((path) => !lstat(join(root, path))),
      nearestTests: await firstTests(view, subjectsOfChange(change)),
    };
  }, true);
}

export function refuseTooMany({ files, removed }: Targets): void {
  if (files.length + removed.length <= MAX_FILES) return;
  throw new ServiceError(
    "too_large",
    `At most ${MAX_FILES} files can be verified at once. Name fewer`,
  );
}

/** The listed test files, those named after a listed file, and the nearest in the graph. */
export async function testsFor(
  call: Call,
  root: string,
  targets: Targets,
  symbols: readonly string[],
): Promise<string[]> {
  const changed = [...targets.files, ...targets.removed];
  const byName = Map.groupBy(await filesOf(call, root), nameOf);
  const named = (...names: string[]) => names.flatMap((name) => byName.get(name) ?? []);
  const namesakes = changed.flatMap((path) => {
    const stem = withoutExtension(nameOf(path));
    const extension = nameOf(path).slice(stem.length);
    // Elsewhere names such as index.test.ts recur in every package.
    return extension === ".py" ? named(`test_${stem}.py`, `${stem}_test.py`) : nearest(
      named(...[".test", ".spec", "_test"].map((mark) => stem + mark + extension)),
      path,
    ) ?? [];
  });
  const listed = targets.files.filter((path) => isTestPath(path) && !isTestSupport(path));
  const near = targets.nearestTests ?? await nearestTests(call, root, changed, symbols);
  return [...new Set([...listed, ...namesakes, ...near])];
}

async function firstTests({ graph, commits }: View, subjects: Subject[]): Promise<string[]> {
  const ranked = rankTests(graph, subjects, { commits: subjects.length ? await commits() : [] });
  return ranked.slice(0, NEAREST_TESTS).map(({ file }) => file);
}

function nearestTests(
  call: Call,
  root: string,
  paths: string[],
  symbols: readonly string[],
): Promise<string[]> {
  return call.read(root, (view) => {
    const named = subjectsOfSymbols(view.graph, symbols.flatMap((name) => symbolNamed(view, name)));
    const narrowed = new Set(named.map(({ path }) => path));
    const whole = paths.filter((path) => !narrowed.has(path)).map((path) =>
      subjectOfFile(view.graph, path)
    );
    return firstTests(view, [...named, ...whole]);
  }).catch((error) => {
    if (error instanceof NotIndexed) return [];
    throw error;
  });
}

/** A name may be that of a symbol which the change has removed, so one that leads nowhere is no error. */
function symbolNamed(view: View, name: string): number[] {
  try {
    return [requireSymbol(view, name, "id")];
  } catch (error) {
    if (error instanceof ServiceError) return [];
    throw error;
  }
}

async function filesOf(call: Call, root: string): Promise<string[]> {
  const { files } = await discover(root, call.service.settings.storeDirectory);
  return files.filter(({ skipped }) => !skipped).map(({ path }) => path);
}
