/** Repository-relative paths: always with `/`, and the root is the empty string. */
import { posix } from "node:path";

export function directoryOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Whether a path is `place` or lies below it. */
export function isWithin(path: string, place: string): boolean {
  return !place || path === place || path[place.length] === "/" && path.startsWith(place);
}

export function withoutExtension(path: string): string {
  return path.replace(/(?<=[^/])\.[^./]*$/, "");
}

export function joinPath(...parts: string[]): string {
  // Module lookup joins paths by the ten thousand, and few have anything to normalize.
  const plain = parts.filter(Boolean).join("/");
  if (!/(^|\/)\.{0,2}(\/|$)/.test(plain)) return plain;
  const joined = posix.join(...parts).replace(/\/$/, "");
  return joined === "." ? "" : joined;
}

/** The directories that hold `path`, nearest first, ending with the root. */
export function directoriesAbove(path: string): string[] {
  const directories = [];
  while (path) directories.push(path = directoryOf(path));
  return directories;
}

/** How many leading directories two paths share. */
export function sharedDepth(first: string, second: string): number {
  let depth = 0;
  for (let i = 0; i < first.length && first[i] === second[i]; i++) if (first[i] === "/") depth++;
  return depth;
}

/** The candidate that lies closest to `from`; the first of equals. */
export function nearest(candidates: readonly string[], from: string): string | undefined {
  let best: string | undefined;
  for (const path of candidates) {
    if (best === undefined || sharedDepth(path, from) > sharedDepth(best, from)) best = path;
  }
  return best;
}
