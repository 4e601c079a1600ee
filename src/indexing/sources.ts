/** The text that answers quote. It is read from disk, and only if it is what the graph describes. */
import { join } from "node:path";
import { Lines } from "../extraction/lines.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { lstat, realPath } from "../settings.ts";
import { hideKeys, skipReasonFor } from "./reading.ts";
import { decode, hashOf } from "./text.ts";

/** A file was written between the refresh and the read. The call starts over. */
export class ChangedMeanwhile extends Error {
  constructor(readonly path: string) {
    super(`${path} changed while it was being read`);
  }
}

export type Sources = (file: number) => Lines;

/** A file that `isStale` is quoted as it is now, for want of what it was. */
export function sourcesOf(
  root: string,
  graph: Snapshot,
  isStale: (path: string) => boolean,
): Sources {
  const read = new Map<number, Lines>();
  return (file) => {
    if (!read.has(file)) {
      const path = graph.paths[file];
      const text = isStale(path)
        ? readCurrent(root, path)
        : readIndexed(root, path, graph.tables.files.factsKey.all[file]);
      read.set(file, new Lines(text));
    }
    return read.get(file)!;
  };
}

/** The text that the facts under `factsKey` were made from. */
export function readIndexed(root: string, path: string, factsKey: string): string {
  const bytes = bytesAt(join(root, path));
  if (!bytes || !factsKey.endsWith(hashOf(bytes))) throw new ChangedMeanwhile(path);
  return hideKeys(decode(bytes));
}

/** Empty if the file is gone, or has become a link. */
function readCurrent(root: string, path: string): string {
  const absolute = join(root, path);
  const info = realPath(absolute) === absolute ? lstat(absolute) : undefined;
  const bytes = info && !skipReasonFor(path, info) ? bytesAt(absolute) : undefined;
  return bytes ? hideKeys(decode(bytes)) : "";
}

/** Empty if the file cannot be read. */
export function textOf(path: string): string {
  return decode(bytesAt(path) ?? new Uint8Array());
}

/** Undefined if the file cannot be read. The next update finds out why, and lists it. */
export function bytesAt(path: string): Uint8Array | undefined {
  try {
    return Deno.readFileSync(path);
  } catch {
    return undefined;
  }
}
