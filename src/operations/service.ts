/** What operations run against: the stores, the cache, and the repositories that are open. */
import { join } from "node:path";
import { Archive } from "../indexing/archive.ts";
import type { Lookout } from "../indexing/lookout.ts";
import { ParserPool } from "../indexing/pool.ts";
import { Repository } from "../indexing/repository.ts";
import type { Watcher } from "../indexing/watcher.ts";
import { SCRATCH, type Settings } from "../settings.ts";
import type { CacheBackend } from "../store/cache/cache.ts";
import type { RecordStore } from "../store/records/mod.ts";
import { Store } from "../store/store.ts";
import type { Role } from "./access.ts";
import { Call, type CallOptions } from "./call.ts";

export type { Call, View } from "./call.ts";

/** The graphs held in memory. One that has been dropped is loaded from the store again. */
const MAX_OPEN = { repositories: 16, bytes: 512 * 1024 * 1024 } as const;

export class Service {
  #store: Promise<Store> | undefined;
  #records: Promise<RecordStore> | undefined;
  #cache: Promise<CacheBackend> | undefined;
  /** The least recently used comes first. */
  #repositories = new Map<string, Repository>();
  #closing = new Set<Promise<unknown>>();
  #pool = new ParserPool();
  #watcher: Watcher | undefined;

  constructor(readonly settings: Settings, readonly role: Role) {}

  call(tenant: string, options: CallOptions = {}): Call {
    return new Call(this, tenant, options);
  }

  /** Opens it anew if its file has been deleted or replaced. */
  async store(): Promise<Store> {
    const opening = this.#store ??= Store.open(this.settings.storeDirectory);
    const store = await opening.catch((error) => {
      if (this.#store === opening) this.#store = undefined;
      throw error;
    });
    if (store.isInPlace) {
      if (this.role === "mcp") store.announceMcpServer(this.settings.tenant);
      return store;
    }
    if (this.#store === opening) this.#track(this.#release(false));
    return this.store();
  }

  /** What consumers have written. Like the store, it is opened anew if its file has gone. */
  async records(): Promise<RecordStore> {
    const opening = this.#records ??= import("../store/records/mod.ts")
      .then(({ RecordStore }) => RecordStore.open(this.settings));
    const forget = () => this.#records === opening && !(this.#records = undefined);
    const records = await opening.catch((error) => {
      forget();
      throw error;
    });
    if (records.isInPlace) return records;
    if (forget()) this.#track(records.close());
    return this.records();
  }

  cache(): Promise<CacheBackend> {
    const { redis } = this.settings;
    return this.#cache ??= redis
      ? import("../store/cache/redis_cache.ts").then(({ RedisCache }) => new RedisCache(redis))
      : import("../store/cache/kv_cache.ts").then(({ KvCache }) => new KvCache(() => this.store()));
  }

  /** Reaches Redis and Postgres, where they are set, before the first call. Neither has to be up. */
  async connect(): Promise<void> {
    const { redis, postgres } = this.settings;
    await Promise.allSettled([
      redis && this.cache(),
      postgres && this.records().then(({ relay }) => relay!.status()),
    ]);
  }

  async repository(tenant: string, root: string): Promise<Repository> {
    const store = await this.store();
    const key = `${tenant}\0${root}`;
    const watches = this.role !== "command" && this.settings.autoindex;
    const repository = this.#repositories.get(key) ??
      new Repository(
        new Archive(store, tenant, root),
        this.#pool,
        watches ? () => this.#lookout(root, store) : undefined,
      );
    this.#repositories.delete(key);
    this.#repositories.set(key, repository);
    return repository;
  }

  /** Closes the least recently used repositories while too much is held. The last one stays. */
  trim(): void {
    const open = this.#repositories;
    let bytes = open.values().reduce((sum, { size }) => sum + size, 0);
    for (const [key, repository] of open) {
      if (open.size === 1 || open.size <= MAX_OPEN.repositories && bytes <= MAX_OPEN.bytes) return;
      bytes -= repository.size;
      open.delete(key);
      this.#track(repository.close(false));
    }
  }

  /** Stores what has been indexed, and gives up what is still being indexed. */
  async close(): Promise<void> {
    await this.#release(true);
    const [records, cache] = [this.#records, this.#cache];
    this.#records = this.#cache = undefined;
    (await cache)?.close();
    await (await records?.catch(() => undefined))?.close();
  }

  async #release(abandon: boolean): Promise<void> {
    const [store, repositories] = [this.#store, [...this.#repositories.values()]];
    this.#store = undefined;
    this.#repositories.clear();
    await Promise.all([...this.#closing, ...repositories.map((one) => one.close(abandon))]);
    this.#pool.rest();
    (await store?.catch(() => undefined))?.close();
  }

  #track(closing: Promise<unknown>): void {
    this.#closing.add(closing);
    closing.finally(() => this.#closing.delete(closing));
  }

  async #lookout(root: string, { directory }: Store): Promise<Lookout> {
    const [{ Lookout }, { Watcher }] = await Promise.all([
      import("../indexing/lookout.ts"),
      import("../indexing/watcher.ts"),
    ]);
    this.#watcher ??= new Watcher(join(directory, SCRATCH));
    return new Lookout(root, directory, this.settings.sweepSeconds * 1000, this.#watcher);
  }
}
