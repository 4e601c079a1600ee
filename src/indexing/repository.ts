/** One repository of one tenant: keeps its graph equal to what is on disk. */
import { join } from "node:path";
import { Snapshot } from "../graph/snapshot.ts";
import type { Generation, GraphStore, Head } from "../store/graph_store.ts";
import { discover, type FoundFile } from "./discovery.ts";
import { describeHead } from "./git.ts";
import {
  decodeManifest,
  encodeManifest,
  type Entry,
  type Manifest,
  trustedStamp,
} from "./manifest.ts";
import { ParserPool } from "./pool.ts";
import { bytesAt } from "./sources.ts";
import { hashOf } from "./text.ts";
import type { Progress } from "./update.ts";

/** A generation, and the checkout that it describes. */
export interface Indexed {
  root: string;
  /** Branch and commit, where git knows them. */
  checkout: string | undefined;
  graph: Snapshot;
  manifest: Manifest;
  indexedAt: string;
  /** How many files had content that the store did not know. */
  parsedFiles: number;
}

export interface RefreshOptions {
  /** Parse everything again. */
  force?: boolean;
  /** Files to read even if their timestamps say that they are unchanged. */
  suspects?: readonly string[];
  onProgress?: Progress;
}

interface Loaded {
  /** Undefined if another writer's generation was published instead of this one. */
  head: Head | undefined;
  graph: Snapshot;
  manifest: Manifest;
  indexedAt: string;
}

export class Repository {
  #loaded: Loaded | undefined;
  #running: Promise<unknown> = Promise.resolve();
  /** A plain refresh that has not started, which later callers can still join. */
  #waiting: Promise<Indexed> | undefined;

  constructor(readonly root: string, readonly store: GraphStore, readonly storeDirectory: string) {}

  /** The graph of the disk as it is now, or later. */
  refresh(options: RefreshOptions = {}): Promise<Indexed> {
    const isPlain = !options.force && !options.suspects;
    if (isPlain && this.#waiting) return this.#waiting;
    const run = this.#running.then(() => {
      if (isPlain) this.#waiting = undefined;
      return this.#refresh(options);
    });
    if (isPlain) this.#waiting = run;
    this.#running = run.catch(() => {});
    return run;
  }

  async #refresh({ force, suspects = [], onProgress }: RefreshOptions): Promise<Indexed> {
    const { root, store } = this;
    const pool = new ParserPool();
    try {
      const first = await store.generation();
      if (force || !first.head) pool.warmUp();
      const [found, checkout, { generation, loaded }] = await Promise.all([
        discover(root, this.storeDirectory),
        describeHead(root),
        force ? { generation: first, loaded: undefined } : this.#loadLatest(first),
      ]);
      const unchanged = unchangedEntries(root, found, loaded?.manifest ?? [], suspects);
      const isCurrent = loaded && unchanged.size === found.length &&
        found.length === loaded.manifest.length;
      if (isCurrent) {
        const current = await this.#restamp(generation, loaded, [...unchanged.values()]);
        return { root, checkout, ...current, parsedFiles: 0 };
      }
      if (force || !generation.head && generation.entry.value) await store.clearFacts();
      const { rebuild } = await import("./update.ts");
      const { manifest, snapshot, parsedFiles } = await rebuild({
        root,
        store,
        pool,
        found,
        unchanged,
        onProgress,
      });
      const indexedAt = new Date().toISOString().replace(/\.\d+/, "");
      const head = await store.publish(generation, {
        manifest: encodeManifest(manifest),
        snapshot,
        indexedAt,
      });
      this.#loaded = { head, graph: new Snapshot(snapshot), manifest, indexedAt };
      return { root, checkout, ...this.#loaded, parsedFiles };
    } finally {
      pool.close();
    }
  }

  /** Another writer may replace a generation, and delete its parts, while it is being read. */
  async #loadLatest(
    generation: Generation,
  ): Promise<{ generation: Generation; loaded: Loaded | undefined }> {
    const loaded = await this.#load(generation);
    const latest = loaded ? generation : await this.store.generation();
    return latest.entry.versionstamp === generation.entry.versionstamp
      ? { generation, loaded }
      : this.#loadLatest(latest);
  }

  /** The stored generation. Undefined if there is none, or if a part of it is gone. */
  async #load({ head }: Generation): Promise<Loaded | undefined> {
    const held = this.#loaded;
    if (!head) return undefined;
    if (held?.head?.manifest === head.manifest) return held;
    const isSameGraph = held?.head?.snapshot === head.snapshot;
    const [manifest, snapshot] = await Promise.all([
      this.store.readBlob(head.manifest),
      isSameGraph ? undefined : this.store.readBlob(head.snapshot),
    ]);
    const graph = isSameGraph ? held.graph : snapshot && new Snapshot(snapshot);
    return this.#loaded = manifest && graph &&
      { head, graph, manifest: decodeManifest(manifest), indexedAt: head.indexedAt };
  }

  /** Records new timestamps of unchanged files, so that they are not read again. */
  async #restamp(generation: Generation, loaded: Loaded, manifest: Manifest): Promise<Loaded> {
    if (manifest.every(({ stamp }, i) => stamp === loaded.manifest[i].stamp)) return loaded;
    const { indexedAt } = loaded;
    const head = await this.store.publish(generation, {
      manifest: encodeManifest(manifest),
      indexedAt,
    });
    return this.#loaded = { ...loaded, head, manifest };
  }
}

/** The entries that still hold, by path. A file whose timestamps are in doubt is hashed. */
function unchangedEntries(
  root: string,
  found: readonly FoundFile[],
  manifest: Manifest,
  suspects: readonly string[],
): Map<string, Entry> {
  const known = new Map(manifest.map((entry) => [entry.path, entry]));
  const unchanged = new Map<string, Entry>();
  for (const file of found) {
    const entry = known.get(file.path);
    if (!entry || suspects.includes(file.path)) continue;
    if (entry.stamp && entry.stamp === file.stamp) {
      unchanged.set(file.path, entry);
      continue;
    }
    const stamp = trustedStamp(file, Date.now());
    const isSame = file.skipped
      ? file.skipped === entry.skipped
      : entry.hash !== undefined && entry.hash === hashAt(join(root, file.path));
    if (isSame) unchanged.set(file.path, { ...entry, stamp });
  }
  return unchanged;
}

function hashAt(path: string): string | undefined {
  const bytes = bytesAt(path);
  return bytes && hashOf(bytes);
}
