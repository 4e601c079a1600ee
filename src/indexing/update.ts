/** Reads what has changed, parses what has not been seen before, and builds the next snapshot. */
import { join } from "node:path";
import type { Grammar } from "../../grammars/mod.ts";
import { extractText } from "../extraction/extract.ts";
import { type Facts, readFacts } from "../extraction/facts.ts";
import { buildSnapshot } from "../graph/build.ts";
import type { Family } from "../languages/language.ts";
import { languageOf, languageWith } from "../languages/mod.ts";
import type { GraphStore } from "../store/graph_store.ts";
import type { FoundFile } from "./discovery.ts";
import { type Entry, type Manifest, trustedStamp } from "./manifest.ts";
import type { ParserPool } from "./pool.ts";
import { hideKeys, skipReasonForText } from "./reading.ts";
import { bytesAt, readIndexed } from "./sources.ts";
import { decode, hashOf } from "./text.ts";

export type Progress = (stage: "parsing" | "linking" | "done", done: number, total: number) => void;

export interface Update {
  root: string;
  store: GraphStore;
  pool: ParserPool;
  found: readonly FoundFile[];
  /** The entry of each file that is known not to have changed. */
  unchanged: ReadonlyMap<string, Entry>;
  onProgress?: Progress;
}

export interface Built {
  manifest: Manifest;
  snapshot: Uint8Array;
  parsedFiles: number;
}

export async function rebuild(
  { root, store, pool, found, unchanged, onProgress }: Update,
): Promise<Built> {
  const stored = await store.readFacts();
  const writer = store.factsWriter();
  const inUse = new Map<string, Promise<Uint8Array> | Uint8Array>();
  let parsedFiles = 0;

  async function extract(
    key: string,
    grammar: Grammar | undefined,
    text: string,
  ): Promise<Uint8Array> {
    const reply = grammar ? await pool.extract({ grammar, text }) : { facts: extractText(text) };
    const facts = "facts" in reply
      ? reply.facts
      : extractText(text, `the parser failed: ${reply.failure}`);
    writer.put(key, facts);
    return facts;
  }

  /** Starts on the facts of a text, unless they are stored or under way. */
  function need(hash: string, grammar: Grammar | undefined, text: string): string {
    const key = `${grammar ?? "text"}:${hash}`;
    if (!inUse.has(key)) inUse.set(key, stored.get(key) ?? extract(key, grammar, text));
    return key;
  }

  const preludeKeys = new Map<Family, string>();
  const languageIn = (key: string) => languageWith(key.slice(0, key.indexOf(":")));
  async function entryFor(file: FoundFile): Promise<Entry> {
    const { path, skipped } = file;
    const known = unchanged.get(path);
    if (known && (!known.factsKey || stored.has(known.factsKey))) {
      if (known.factsKey) inUse.set(known.factsKey, stored.get(known.factsKey)!);
      return known;
    }
    const stamp = trustedStamp(file, Date.now());
    const bytes = skipped ? undefined : bytesAt(join(root, path));
    if (!bytes) return { path, stamp, skipped: skipped ?? "unreadable" };
    const text = decode(bytes);
    const language = languageOf(path, text);
    const reason = skipReasonForText(path, text, language !== undefined);
    const hash = hashOf(bytes);
    if (reason) return { path, stamp, hash, skipped: reason };
    const factsKey = need(hash, language?.grammar, hideKeys(text));
    if (!stored.has(factsKey)) parsedFiles++;
    await inUse.get(factsKey);
    return { path, stamp, hash, factsKey };
  }

  const manifest: Entry[] = new Array(found.length);
  const queue = found.entries();
  let done = 0;
  await Promise.all(Array.from({ length: pool.capacity }, async () => {
    for (const [i, file] of queue) {
      const { factsKey } = manifest[i] = await entryFor(file);
      const family = factsKey && languageIn(factsKey)?.family;
      if (family && !preludeKeys.has(family)) {
        const { grammar, text } = family.prelude;
        preludeKeys.set(family, need(hashOf(text), grammar, text));
        await inUse.get(preludeKeys.get(family)!);
      }
      onProgress?.("parsing", ++done, found.length);
    }
  }));
  pool.close();
  onProgress?.("linking", done, done);

  // Unused facts are kept for a switch back to another branch, while they are the smaller part.
  const unused = [...stored].filter(([key]) => !inUse.has(key));
  if (unused.length > Math.max(inUse.size, 100)) {
    for (const [key, bytes] of unused) writer.remove(key, bytes.length);
  }
  const factsOf = async (key: string): Promise<Facts> => readFacts(await inUse.get(key)!);
  const files = await Promise.all(
    manifest.flatMap(({ path, factsKey }) =>
      factsKey
        ? [
          factsOf(factsKey).then((facts) => ({
            path,
            language: languageIn(factsKey),
            factsKey,
            facts,
          })),
        ]
        : []
    ),
  );
  const preludes = new Map<Family, Facts>();
  for (const [family, key] of [...preludeKeys].sort(([a], [b]) => a.name < b.name ? -1 : 1)) {
    preludes.set(family, await factsOf(key));
  }
  await writer.flush();
  const keys = new Map(files.map(({ path, factsKey }) => [path, factsKey]));
  const snapshot = buildSnapshot(
    files,
    preludes,
    (path) => readIndexed(root, path, keys.get(path)!),
  );
  onProgress?.("done", done, done);
  return { manifest, snapshot, parsedFiles };
}
