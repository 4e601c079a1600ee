/**
 * The facts and graphs of states that are not on disk, such as a commit or a draft. Facts go to the
 * store under their hash, as all do. The repository's graph stays as it is.
 */
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Facts } from "../extraction/facts.ts";
import type { SourceFile } from "../graph/build.ts";
import { overlayGraphs, planOverlay } from "../graph/layer.ts";
import { Snapshot } from "../graph/snapshot.ts";
import type { Archive } from "./archive.ts";
import type { Content } from "./content.ts";
import type { Generation } from "./generation.ts";
import type { ParserPool } from "./pool.ts";
import { factsKey, type Kept, languageIn, Shelf } from "./shelf.ts";
import { readIndexed } from "./sources.ts";
import { hashOf } from "./text.ts";

/** By path: the content that takes a file's place, or nothing if the file is gone. */
export type Edits = ReadonlyMap<string, Content | undefined>;

/** A caller often asks about one state several times, so each graph keeps its latest variant. */
const latest = new WeakMap<Snapshot, { key: string; graph: Snapshot }>();
/** How long a server's other calls may have to wait. */
const TURN_MS = 20;

export class Variants implements AsyncDisposable {
  #shelf: Shelf;

  constructor(
    readonly generation: Generation,
    readonly archive: Archive,
    pool: ParserPool,
    kept?: Kept,
  ) {
    this.#shelf = new Shelf(archive.facts, [archive.facts], pool, kept);
  }

  async factsOf({ factsKey, text }: Content): Promise<Facts> {
    return this.#shelf.get(await this.#shelf.make(factsKey, () => text))!;
  }

  /** The graph that an index would give after the edits. It costs what that update would. */
  async graphWith(edits: Edits): Promise<Snapshot> {
    const { graph } = this.generation;
    if (edits.size === 0) return graph;
    const key = hashOf(
      JSON.stringify([...edits].map(([path, one]) => [path, one?.factsKey]).sort()),
    );
    const known = latest.get(graph);
    const variant = known?.key === key ? known.graph : await this.#link(edits);
    latest.set(graph, { key, graph: variant });
    return variant;
  }

  /** The answer is right without the store, so its failure is of no interest. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.#shelf.flush().catch(() => {});
  }

  async #link(edits: Edits): Promise<Snapshot> {
    const { generation, archive } = this;
    const [shelf, { paths, tables }] = [this.#shelf, generation.graph];
    const keys = new Map(paths.map((path, file) => [path, tables.files.factsKey.all[file]]));
    const textOf = ({ path, factsKey }: Omit<SourceFile, "language">) =>
      edits.get(path)?.text ?? readIndexed(archive.root, path, factsKey);
    const [{ relink }, linked] = await Promise.all([
      import("../graph/relink.ts"),
      generation.linked(archive.graphs),
      ...[...edits].map(async ([path, content]) => {
        const replaced = keys.get(path);
        if (replaced) await shelf.fetch(replaced, () => readIndexed(archive.root, path, replaced));
        if (content) keys.set(path, await shelf.make(content.factsKey, () => content.text));
        else keys.delete(path);
      }),
    ]);
    const sorted = [...keys.keys()].sort();
    const files = sorted.map((path) => {
      const factsKey = keys.get(path)!;
      return { path, factsKey, language: languageIn(factsKey) };
    });
    const fetch = async (some: readonly SourceFile[]) => {
      await Promise.all(some.map((file) => shelf.fetch(file.factsKey, () => textOf(file))));
    };
    if (!linked) await fetch(files);
    let turnEnds = performance.now() + TURN_MS;
    const step = await relink(files, linked, {
      factsOf: (key) => shelf.get(key),
      fetch,
      preludeOf: ({ prelude }) =>
        this.factsOf({ text: prelude.text, factsKey: factsKey(prelude, hashOf(prelude.text)) }),
      readManifest: textOf,
      pause: () =>
        performance.now() < turnEnds ? undefined : nextTurn().then(() => {
          turnEnds = performance.now() + TURN_MS;
        }),
    });
    if (!linked) return new Snapshot(step.graph);
    const plan = planOverlay(sorted, linked.graph, step.graph);
    return new Snapshot(overlayGraphs(plan, linked.graph, step.graph, step.numbers));
  }
}
