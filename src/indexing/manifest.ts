/** What was on disk when a generation was built. Comparing with it tells what has changed. */
import type { FoundFile } from "./discovery.ts";

/** A file written this recently may be written again without its timestamps changing. */
const CLOCK_TICK_MS = 2000;

export interface Entry {
  path: string;
  /** Empty while the timestamps cannot be trusted, which makes the next check read the file. */
  stamp: string;
  /** Of the bytes, if they were read. */
  hash?: string;
  /** `<grammar or "text">:<hash>`, unless it is skipped. A failure to parse stands between them. */
  factsKey?: string;
  skipped?: string;
}

/** Sorted by path. */
export type Manifest = readonly Entry[];

/** Those of the files that are in the graph. */
export function pathsIn(manifest: Manifest): string[] {
  return manifest.filter(({ factsKey }) => factsKey).map(({ path }) => path);
}

export function entryAt(manifest: Manifest, path: string): Entry | undefined {
  return manifest.find((entry) => entry.path === path);
}

export function trustedStamp({ stamp, changedAt }: FoundFile, readAt: number): string {
  return Math.abs(readAt - changedAt) > CLOCK_TICK_MS ? stamp : "";
}

export function encodeManifest(manifest: Manifest): Uint8Array {
  return new TextEncoder().encode(JSON.stringify(manifest));
}

export function decodeManifest(bytes: Uint8Array): Manifest {
  return JSON.parse(new TextDecoder().decode(bytes));
}
