/** Which files a repository has: what git does not ignore, tracked or not. */
import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { ServiceError } from "../errors.ts";
import { directoryOf } from "../paths.ts";
import { DATABASE } from "../settings.ts";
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
  // An empty list may be a folder that the repository around it ignores.
  const listed = await listFiles(root);
  const isOwnWorkTree = listed && (listed.length > 0 || existsSync(join(root, ".git")));
  const paths = isOwnWorkTree
    ? listed
    : await (await import("./walk.ts")).walk(root, NEVER, MAX_FILES);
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
  for (const entry of new Set(paths.sort())) {
    const path = entry.replace(/\/$/, "");
    if (NEVER.test(path) || path.startsWith(database) || isBehindLink(directoryOf(path))) continue;
    const info = lstat(`${root}/${path}`);
    if (info === undefined || info?.isDirectory && !existsSync(join(root, path, ".git"))) continue;
    const changedAt = Math.max(info?.mtime?.getTime() ?? 0, info?.ctime?.getTime() ?? 0);
    const stamp = info
      ? `${info.size} ${info.mtime?.getTime()} ${info.ctime?.getTime()} ${info.ino}`
      : "";
    files.push({
      path,
      stamp,
      changedAt,
      skipped: info ? skipReasonFor(path, info) : "unreadable",
    });
  }
  return files;
}

/** Undefined if nothing is there, and null if it may not be looked at. */
function lstat(path: string): Deno.FileInfo | null | undefined {
  try {
    return Deno.lstatSync(path);
  } catch (error) {
    const isGone = error instanceof Deno.errors.NotFound ||
      error instanceof Deno.errors.NotADirectory;
    return isGone && !path.includes("\uFFFD") ? undefined : null;
  }
}
