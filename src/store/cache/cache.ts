/**
 * The cache, as it is for one repository of one tenant. A key names all that its value depends on,
 * so a value is never out of date, and a cache that fails only costs time.
 */
import { createHash } from "node:crypto";

export interface CacheStatus {
  available: boolean;
  /** Without credentials. */
  url: string;
  redis_version?: string;
  error?: string;
}

/** Texts by prefix and name. Redis and Deno KV both provide it. */
export interface CacheBackend {
  get(tenant: string, prefix: string, name: string): Promise<string | undefined>;
  set(tenant: string, prefix: string, name: string, text: string, ms: number): Promise<void>;
  delete(tenant: string, prefix: string, name: string): Promise<void>;
  /** Returns how many values it deleted. */
  clear(tenant: string, prefix: string): Promise<number>;
  status(): Promise<CacheStatus>;
  close(): void;
}

export function shortHash(text: string): string {
  return createHash("sha1").update(text).digest("hex").slice(0, 12);
}

export class Cache {
  readonly prefix: string;

  constructor(readonly backend: CacheBackend, readonly tenant: string, root: string) {
    this.prefix = `repo:${tenant}:${shortHash(root)}`;
  }

  /** As Redis has it. */
  keyOf(name: string): string {
    return `${this.prefix}:${name}`;
  }

  get<T>(name: string): Promise<T | undefined> {
    return this.backend.get(this.tenant, this.prefix, name).then((text) => text && JSON.parse(text))
      .catch(() => undefined);
  }

  /** With 0 seconds, nothing is kept. */
  async set(name: string, value: unknown, seconds: number): Promise<void> {
    if (seconds === 0) return;
    await this.backend.set(
      this.tenant,
      this.prefix,
      name,
      JSON.stringify(value),
      Math.ceil(seconds * 1000),
    ).catch(() => {});
  }

  delete(name: string): Promise<void> {
    return this.backend.delete(this.tenant, this.prefix, name).catch(() => {});
  }

  clear(): Promise<number> {
    return this.backend.clear(this.tenant, this.prefix);
  }
}
