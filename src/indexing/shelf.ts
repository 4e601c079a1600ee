/** Where an update gets facts: from memory, the store, another work tree's store, or the parser. */
import { extractText } from "../extraction/extract.ts";
import { type Facts, readFacts } from "../extraction/facts.ts";
import { languageWith } from "../languages/mod.ts";
import type { Language } from "../languages/language.ts";
import type { FactsStore, FactsWriter } from "../store/facts_store.ts";
import type { ParserPool } from "./pool.ts";

/** More facts than this are not kept in memory from one update to the next. */
const MAX_KEPT_BYTES = 24_000_000;

export function factsKey(language: Pick<Language, "grammar"> | undefined, hash: string): string {
  return `${language?.grammar ?? "text"}:${hash}`;
}

export function languageIn(key: string): Language | undefined {
  return languageWith(key.slice(0, key.indexOf(":")));
}

export class Shelf {
  /** The keys whose text was parsed. */
  readonly parsed = new Set<string>();
  writtenBytes = 0;
  #held = new Map<string, { facts: Facts; size: number }>();
  #coming = new Map<string, Promise<boolean>>();
  #writer: FactsWriter;

  /** `sources` are tried in order. Facts that do not come from `own` are written to it. */
  constructor(
    readonly own: FactsStore,
    readonly sources: readonly FactsStore[],
    readonly pool: ParserPool,
    kept?: Shelf["kept"],
  ) {
    this.#writer = own.writer();
    if (kept) this.#held = new Map(kept);
  }

  /** What the next update may start with. */
  get kept(): ReadonlyMap<string, { facts: Facts; size: number }> {
    const size = this.#held.values().reduce((sum, { size }) => sum + size, 0);
    return size <= MAX_KEPT_BYTES ? this.#held : new Map();
  }

  get(key: string): Facts | undefined {
    return this.#held.get(key)?.facts;
  }

  /** Whether the facts are at hand afterwards. With `text`, which they are made from, they are. */
  async fetch(key: string, text?: () => string): Promise<boolean> {
    if (this.#held.has(key)) return true;
    if (!this.#coming.has(key)) this.#coming.set(key, this.#obtain(key, text));
    if (await this.#coming.get(key)) return true;
    this.#coming.delete(key);
    return text !== undefined && this.fetch(key, text);
  }

  flush(): Promise<void> {
    return this.#writer.flush();
  }

  async #obtain(key: string, text: (() => string) | undefined): Promise<boolean> {
    for (const source of this.sources) {
      const isOwn = source === this.own;
      const bytes = await (isOwn ? source.read(key) : source.read(key).catch(() => undefined));
      if (bytes) return this.#hold(key, bytes, !isOwn);
    }
    if (!text) return false;
    this.parsed.add(key);
    return this.#hold(key, await this.#parse(languageIn(key), text()), true);
  }

  async #parse(language: Language | undefined, text: string): Promise<Uint8Array> {
    if (!language) return extractText(text);
    const reply = await this.pool.extract({ grammar: language.grammar, text });
    return "facts" in reply
      ? reply.facts
      : extractText(text, `the parser failed: ${reply.failure}`);
  }

  #hold(key: string, bytes: Uint8Array, isNew: boolean): true {
    this.#held.set(key, { facts: readFacts(bytes), size: bytes.length });
    if (isNew) {
      this.#writer.put(key, bytes);
      this.writtenBytes += bytes.length;
    }
    return true;
  }
}
