/** The text that answers quote. It is read from disk, and only if it is what the graph describes. */
import { join } from "node:path";
import { Lines } from "../extraction/lines.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { hideKeys } from "./reading.ts";
import { decode, hashOf } from "./text.ts";

/** A file was written between the refresh and the read. The call starts over. */
export class ChangedMeanwhile extends Error {
  constructor(readonly path: string) {
    super(`${path} changed while it was being read`);
  }
}

export type Sources = (file: number) => Lines;

export function sourcesOf(root: string, graph: Snapshot): Sources {
  const read = new Map<number, Lines>();
  return (file) => {
    if (!read.has(file)) {
      read.set(
        file,
        new Lines(readIndexed(root, graph.paths[file], graph.tables.files.factsKey.all[file])),
      );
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

/** Undefined if the file cannot be read. The next update finds out why, and lists it. */
export function bytesAt(path: string): Uint8Array | undefined {
  try {
    return Deno.readFileSync(path);
  } catch {
    return undefined;
  }
}
