/** The two versions of each file of a change, with renames paired. */
import type { Content, Skipped } from "../indexing/content.ts";

/** A side is undefined where the file does not exist. */
export interface RawChange {
  path: string;
  before: Content | Skipped | undefined;
  after: Content | Skipped | undefined;
}

export interface FileChange {
  path: string;
  /** Where `before` was. It differs from `path` after a rename. */
  oldPath: string;
  status: "added" | "modified" | "deleted" | "renamed";
  before: Content | undefined;
  after: Content | undefined;
}

export interface ChangedFiles {
  /** Sorted by path. */
  files: FileChange[];
  /** Those that the index leaves out, in either version. */
  skipped: { path: string; reason: string }[];
}

/** The share of their distinct lines that two files have in common after a rename, as for git. */
const MIN_LIKENESS = 0.5;
/** A line in more deleted files than this tells none of them apart. This keeps the cost linear. */
const MAX_HOLDERS = 20;

export function contentIn(side: RawChange["before"]): Content | undefined {
  return side && "text" in side ? side : undefined;
}

/** A file whose text is the same, whatever its line ends and encoding, has not changed. */
export function changedFiles(raw: readonly RawChange[]): ChangedFiles {
  const files: FileChange[] = [];
  const skipped = [];
  for (const { path, ...sides } of raw.toSorted((a, b) => a.path < b.path ? -1 : 1)) {
    const reason = [sides.after, sides.before].find((side) => side && "skipped" in side);
    const [before, after] = [contentIn(sides.before), contentIn(sides.after)];
    if (reason) skipped.push({ path, reason: (reason as Skipped).skipped });
    else if (before?.text !== after?.text) {
      const status = !before ? "added" : after ? "modified" : "deleted";
      files.push({ path, oldPath: path, status, before, after });
    }
  }
  return { files: pairRenames(files), skipped };
}

/** Git cannot do this for a draft, or for a new file that is not tracked yet. */
function pairRenames(files: FileChange[]): FileChange[] {
  const { added = [], deleted = [] } = Object.groupBy(files, ({ status }) => status);
  if (added.length === 0 || deleted.length === 0) return files;
  const linesOf = ({ text }: Content) =>
    new Set(text.split("\n").map((line) => line.trim()).filter(Boolean));
  const sizes = new Map<FileChange, number>();
  const holders = new Map<string, FileChange[]>();
  for (const old of deleted) {
    const lines = linesOf(old.before!);
    sizes.set(old, lines.size);
    for (const line of lines) holders.getOrInsert(line, []).push(old);
  }
  const pairs = added.flatMap((fresh) => {
    const lines = linesOf(fresh.after!);
    const shared = new Map<FileChange, number>();
    let common = 0;
    for (const line of lines) {
      const olds = holders.get(line) ?? [];
      if (olds.length > MAX_HOLDERS) common++;
      else for (const old of olds) shared.set(old, (shared.get(old) ?? 0) + 1);
    }
    return [...shared].map(([old, count]) => (
      { old, fresh, likeness: (count + common) / Math.max(lines.size, sizes.get(old)!) }
    )).filter(({ likeness }) => likeness >= MIN_LIKENESS);
  });
  const gone = new Set<FileChange>();
  for (const { old, fresh } of pairs.sort((a, b) => b.likeness - a.likeness)) {
    if (gone.has(old) || fresh.before) continue;
    gone.add(old);
    Object.assign(fresh, { status: "renamed", oldPath: old.path, before: old.before });
  }
  return files.filter((file) => !gone.has(file));
}
