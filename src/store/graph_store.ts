/**
 * One repository's derived data. A writer stores new blobs and then flips the head with a check, so
 * a reader sees one whole generation, and a killed writer leaves the old one and no lock.
 */
import { INDEX_FORMAT } from "./format.ts";
import { Batch, commit, readAll } from "./segments.ts";

/** A blob that no head names is another writer's work in progress, until it is this old. */
const ABANDONED_AFTER_MS = 60 * 60 * 1000;

export interface Head {
  format: string;
  /** Blob ids. */
  snapshot: string;
  manifest: string;
  indexedAt: string;
}

export interface Generation {
  /** Undefined where nothing usable is stored. */
  head: Head | undefined;
  /** What `publish` checks. */
  entry: Deno.KvEntryMaybe<Head>;
}

export class GraphStore {
  #kv: Deno.Kv;
  #prefix: Deno.KvKey;

  constructor(kv: Deno.Kv, prefix: Deno.KvKey) {
    this.#kv = kv;
    this.#prefix = prefix;
  }

  async generation(): Promise<Generation> {
    const entry = await this.#kv.get<Head>(this.#key("head"));
    return { head: entry.value?.format === INDEX_FORMAT ? entry.value : undefined, entry };
  }

  /** Undefined if a newer generation has replaced it meanwhile. */
  async readBlob(id: string): Promise<Uint8Array | undefined> {
    return (await readAll(this.#kv, this.#key("blob", id))).get(id);
  }

  /**
   * Makes a new generation current, unless another writer has replaced `base`. Without a snapshot,
   * that of `base` stays. Returns the new head if it won.
   */
  async publish(
    base: Generation,
    parts: { manifest: Uint8Array; snapshot?: Uint8Array; indexedAt: string },
  ): Promise<Head | undefined> {
    const manifest = await this.#writeBlob(parts.manifest);
    const snapshot = parts.snapshot ? await this.#writeBlob(parts.snapshot) : base.head!.snapshot;
    const head = { format: INDEX_FORMAT, snapshot, manifest, indexedAt: parts.indexedAt };
    const ok = await commit(this.#kv.atomic().check(base.entry).set(this.#key("head"), head));
    const old = [base.entry.value?.manifest, base.entry.value?.snapshot];
    const [winner, loser] = ok ? [[manifest, snapshot], old] : [old, [manifest, snapshot]];
    await this.#collect((id, age) =>
      !winner.includes(id) && (loser.includes(id) || ok && age > ABANDONED_AFTER_MS)
    );
    return ok ? head : undefined;
  }

  /** The stored facts with this key, or all of them. */
  readFacts(key?: string): Promise<Map<string, Uint8Array>> {
    return readAll(this.#kv, this.#key("facts", INDEX_FORMAT, ...key ? [key] : []));
  }

  factsWriter(): {
    put(key: string, bytes: Uint8Array): void;
    remove(key: string, size: number): void;
    flush(): Promise<void>;
  } {
    const batch = new Batch(this.#kv);
    return {
      put: (key, bytes) => batch.put(this.#key("facts", INDEX_FORMAT, key), bytes),
      remove: (key, size) => batch.remove(this.#key("facts", INDEX_FORMAT, key), size),
      flush: () => batch.flush(),
    };
  }

  /** Deletes the facts of every format. */
  async clearFacts(): Promise<void> {
    const batch = new Batch(this.#kv);
    for await (const { key } of this.#kv.list({ prefix: this.#key("facts") })) batch.delete(key);
    await batch.flush();
  }

  async #writeBlob(bytes: Uint8Array): Promise<string> {
    const id = crypto.randomUUID();
    // Listed first, so that it can be collected even if this writer is killed.
    await commit(
      this.#kv.atomic().set(this.#key("blobs", id), { size: bytes.length, createdAt: Date.now() }),
    );
    const batch = new Batch(this.#kv);
    batch.put(this.#key("blob", id), bytes);
    await batch.flush();
    return id;
  }

  async #collect(isGarbage: (id: string, ageMs: number) => boolean): Promise<void> {
    const batch = new Batch(this.#kv);
    const blobs = this.#kv.list<{ size: number; createdAt: number }>({
      prefix: this.#key("blobs"),
    });
    for await (const { key, value } of blobs) {
      const id = key.at(-1) as string;
      if (!isGarbage(id, Date.now() - value.createdAt)) continue;
      batch.remove(this.#key("blob", id), value.size);
      batch.delete(key);
    }
    await batch.flush();
  }

  #key(...parts: string[]): Deno.KvKey {
    return [...this.#prefix, ...parts];
  }
}
