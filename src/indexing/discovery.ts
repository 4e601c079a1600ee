/** Which files a repository has: what git does not ignore, tracked or not. */
import { join, relative, sep } from "node:path";
import { ServiceError } from "../errors.ts";
import { directoryOf } from "../paths.ts";
import { DATABASE, lstat } from "../settings.ts";
import { listFiles } from "./git.ts";
import { skipReasonFor } from "./reading.ts";

const MAX_FILES = 500_000;
const NEVER = /(^|\/)(\.git|node_modules|__pycache__|\.repograph)(\/|$)/;

export interface FoundFile {
  path: string;
  /** Changes whenever the file is written or replaced. */
  stamp: string;
  changedAt: number;
  /** Why it is left out, if its name or kind already tells. */
  skipped: string | undefined;
}

/** Sorted by path. */
export async function discover(root: string, storeDirectory: string): Promise<FoundFile[]> {
  const { paths, unreadableFolders } = await listFiles(root) ??
    (await import("./walk.ts")).walk(root, NEVER, MAX_FILES);
  if (paths.length > MAX_FILES) {
    throw new ServiceError(
      "bad_request",
      `${root} has more than ${MAX_FILES} files. Name a folder below it, or ignore some in .gitignore`,
    );
  }
  const database = relative(root, join(storeDirectory, DATABASE)).replaceAll(sep, "/");
  const linked = new Map([["", false]]);
  const isBehindLink = (directory: string): boolean => {
    if (!linked.has(directory)) {
      linked.set(
        directory,
        isBehindLink(directoryOf(directory)) || lstat(join(root, directory))?.isSymlink === true,
      );
    }
    return linked.get(directory)!;
  };

  const files: FoundFile[] = [];
  const unreadable = (path: string) =>
    files.push({ path, stamp: "", changedAt: 0, skipped: "unreadable" });
  for (const entry of new Set([...paths, ...unreadableFolders].sort())) {
    const path = entry.replace(/\/$/, "");
    if (NEVER.test(path) || path.startsWith(database) || isBehindLink(directoryOf(path))) continue;
    const info = lstat(`${root}/${path}`);
    if (unreadableFolders.includes(entry) || !info && path.includes("\uFFFD")) unreadable(path);
    else if (info && (!info.isDirectory || lstat(join(root, path, ".git")))) {
      const [modified, changed] = [info.mtime?.getTime() ?? 0, info.ctime?.getTime() ?? 0];
      const stamp = `${info.size} ${modified} ${changed} ${info.ino}`;
      files.push({
        path,
        stamp,
        changedAt: changed || modified,
        skipped: skipReasonFor(path, info),
      });
    }
  }
  return files;
}
