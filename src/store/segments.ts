/** Byte strings of any size in Deno KV, whose values end at 64 KiB and commits at 800 KiB. */
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../errors.ts";

const SEGMENT_BYTES = 60_000;
const COMMIT_BYTES = 700_000;
const COMMIT_MUTATIONS = 900;
/** Room for a key in a commit's size. */
const KEY_BYTES = 200;

const LOCK_WAIT_MS = 30_000;

/** Returns whether the operation's checks held. SQLite fails at once if another process is writing. */
export async function commit(operation: Deno.AtomicOperation): Promise<boolean> {
  const deadline = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    try {
      return (await operation.commit()).ok;
    } catch (error) {
      if (!messageOf(error).includes("database is locked") || Date.now() > deadline) throw error;
      await delay(5 + Math.random() * 20);
    }
  }
}

/** Gathers writes into commits that are as large as KV allows. They are not atomic together. */
export class Batch {
  #kv: Deno.Kv;
  #commit: Deno.AtomicOperation;
  #bytes = 0;
  #mutations = 0;
  #sent: Promise<unknown> = Promise.resolve();

  constructor(kv: Deno.Kv) {
    this.#kv = kv;
    this.#commit = kv.atomic();
  }

  /** Stores `bytes` under `[...key, position, size]`. */
  put(key: Deno.KvKey, bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length; at += SEGMENT_BYTES) {
      const segment = bytes.subarray(at, at + SEGMENT_BYTES);
      this.#reserve(segment.length).set([...key, at, bytes.length], segment);
    }
  }

  /** Deletes what `put` stored. */
  remove(key: Deno.KvKey, size: number): void {
    for (let at = 0; at < size; at += SEGMENT_BYTES) this.delete([...key, at, size]);
  }

  delete(key: Deno.KvKey): void {
    this.#reserve(0).delete(key);
  }

  async flush(): Promise<void> {
    this.#send();
    await this.#sent;
  }

  #reserve(bytes: number): Deno.AtomicOperation {
    if (this.#bytes + bytes > COMMIT_BYTES || this.#mutations >= COMMIT_MUTATIONS) this.#send();
    this.#bytes += bytes + KEY_BYTES;
    this.#mutations++;
    return this.#commit;
  }

  #send(): void {
    if (this.#mutations === 0) return;
    const operation = this.#commit;
    this.#sent = this.#sent.then(() => commit(operation));
    // A failure is thrown by `flush`; until then it must not count as unhandled.
    this.#sent.catch(() => {});
    this.#commit = this.#kv.atomic();
    this.#bytes = this.#mutations = 0;
  }
}

/** The whole byte strings below a prefix, by the last part of their key. Incomplete ones are left out. */
export async function readAll(kv: Deno.Kv, prefix: Deno.KvKey): Promise<Map<string, Uint8Array>> {
  const whole = new Map<string, Uint8Array>();
  let bytes = new Uint8Array();
  let current = "";
  let filled = 0;
  for await (const { key, value } of kv.list<Uint8Array>({ prefix }, { batchSize: 200 })) {
    const [name, at, size] = key.slice(-3) as [string, number, number];
    if (at === 0) [bytes, current, filled] = [new Uint8Array(size), name, 0];
    if (name !== current || at !== filled || size !== bytes.length) continue;
    bytes.set(value, at);
    filled += value.length;
    if (filled === size) whole.set(name, bytes);
  }
  return whole;
}
