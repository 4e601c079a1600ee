/**
 * Works out the layer that leads from one generation to the next. It links the files that have
 * changed, and those that consulted something which they changed. A first index is the case in
 * which every file is new.
 */
import { concatenate } from "../by_file.ts";
import { append, draft, narrowTable } from "../columns.ts";
import type { Facts } from "../extraction/facts.ts";
import type { Family } from "../languages/language.ts";
import { Changes, type Version } from "../linking/changes.ts";
import { keyOf } from "../linking/keys.ts";
import { Layout } from "../linking/layout.ts";
import { allOffers, declareFiles, linkFile } from "../linking/link.ts";
import { type Offer, OfferIndex, OfferKind } from "../linking/offers.ts";
import { Program } from "../linking/program.ts";
import { buildLayer, collectEdges, type FileEdges, type SourceFile } from "./build.ts";
import { LINK_TABLES, type Linked, type LinkLayer, type Step } from "./layer.ts";
import { Succession } from "./succession.ts";

/** Where the linker gets its input. */
export interface Library {
  /** Undefined if they are not at hand. */
  factsOf(key: string): Facts | undefined;
  /** Has the facts of these files at hand from then on. */
  fetch(files: readonly SourceFile[]): Promise<void>;
  preludeOf(family: Family): Promise<Facts>;
  readManifest(file: SourceFile): string;
  /** Called between files. It may let other work run, by returning a promise. */
  pause(linkedFiles?: number, total?: number): Promise<void> | undefined;
}

interface Result {
  edges: FileEdges;
  consulted: Uint32Array;
  offers: Offer[];
}

/**
 * `files` are sorted by path. The facts of those that have changed must be at hand, in both their
 * versions. Laid over `earlier`, the result is the graph that a first index would give.
 */
export async function relink(
  files: readonly SourceFile[],
  earlier: Linked | undefined,
  library: Library,
): Promise<Step> {
  const succession = new Succession(files, earlier, library);
  const { changed } = succession;
  const layout = new Layout(
    succession,
    (path) => library.readManifest(files[succession.numberOf(path)!]),
    earlier?.answers ?? new Map(),
  );
  const families = [...new Set(files.flatMap(({ language }) => language?.family ?? []))];
  const moved = succession.hasOtherPaths ||
      [...changed].some((file) => layout.isAffectedBy(files[file].path))
    ? layout.askAgain(families)
    : new Set<string>();

  const results = new Map<number, Result>();
  for (const family of families) {
    await new FamilyLinker(family, succession, layout, library, results).run(moved);
  }
  const touched = [...new Set([...changed, ...results.keys()])].sort((a, b) => a - b);
  const unlinked: Result = {
    edges: collectEdges(() => {}),
    consulted: new Uint32Array(),
    offers: [],
  };
  const resultOf = (file: number) => results.get(file) ?? unlinked;
  return {
    graph: buildLayer(touched.map((file) => (
      { source: files[file], facts: succession.factsOf(file)!, edges: resultOf(file).edges }
    ))),
    links: concatenate(
      LINK_TABLES,
      touched.map((file) => ({ tables: linksOf(resultOf(file)), file: 0 })),
    ),
    answers: layout.learnt,
    numbers: succession.numbers,
  };
}

function linksOf({ consulted, offers }: Result): Omit<LinkLayer, "starts"> {
  const columns = draft(LINK_TABLES).offers;
  for (const { file: _, ...offer } of offers) append(columns, offer);
  return { consulted: { key: consulted }, offers: narrowTable(columns) };
}

class FamilyLinker {
  /** The files whose earlier offers do not hold. */
  #declared: Set<number>;

  constructor(
    readonly family: Family,
    readonly succession: Succession,
    readonly layout: Layout,
    readonly library: Library,
    readonly results: Map<number, Result>,
  ) {
    this.#declared = new Set([...succession.changed].filter(this.#isOwn));
  }

  #isOwn = (file: number): boolean => this.succession.familyOf(file) === this.family;

  async run(moved: ReadonlySet<string>): Promise<void> {
    const { succession } = this;
    if (this.#declared.size + moved.size + succession.departed(this.family).length === 0) return;
    for (;;) {
      await this.#fetchNeeds([...this.#declared]);
      const program = await this.#declare();
      const affected = this.#affected(program, moved);
      await this.#fetchNeeds(affected);
      await this.#link(program, [...this.#declared, ...affected].sort((a, b) => a - b));
      // An edit elsewhere can move an extension to another type, and that is a change of its own.
      const displaced = affected.filter((file) =>
        JSON.stringify(this.results.get(file)!.offers) !==
          JSON.stringify(succession.offersBefore(file))
      );
      if (displaced.length === 0) return;
      for (const file of displaced) this.#declared.add(file);
    }
  }

  /** Fetches some files, and those that they needed when they were last linked. */
  async #fetchNeeds(files: readonly number[]): Promise<void> {
    const { succession } = this;
    const needed = new Set(files);
    let byKey: Map<number, number> | undefined;
    for (const file of files) {
      for (const key of succession.consultedBefore(file)) {
        byKey ??= new Map(succession.paths.map((path, file) => [keyOf(path), file]));
        if (byKey.has(key)) needed.add(byKey.get(key)!);
      }
    }
    await this.#fetch(needed);
  }

  #fetch(files: Iterable<number>): Promise<void> {
    return this.library.fetch(Array.from(files, (file) => this.succession.files[file]));
  }

  async #newProgram(offers: OfferIndex): Promise<Program> {
    const { family, succession, library, layout } = this;
    return new Program(family, succession, await library.preludeOf(family), offers, layout);
  }

  async #declare(): Promise<Program> {
    for (;;) {
      const offers = new OfferIndex(this.succession.earlierOffers(this.family, this.#declared));
      const program = await this.#newProgram(offers);
      for (const _ of declareFiles(program, [...this.#declared])) {
        const paused = this.library.pause();
        if (paused) await paused;
      }
      if (program.missing.size === 0) return program;
      await this.#fetch(program.missing);
    }
  }

  /** The other files that may link differently. */
  #affected(program: Program, moved: ReadonlySet<string>): number[] {
    const { succession } = this;
    const others = succession.paths.keys().filter((file) =>
      this.#isOwn(file) && !this.#declared.has(file)
    ).toArray();
    if (others.length === 0) return [];
    const changes = new Changes();
    for (const path of moved) changes.addLayout(path);
    const addEdit = (path: string, before: Version | undefined, after?: Version) => {
      // A namespace is known by the first file that opens it.
      const isFirst = ({ table, name }: Offer) =>
        !program.offers.find(table, name).some(({ file }) =>
          file >= 0 && !this.#declared.has(file) && succession.paths[file] < path
        );
      changes.addEdit(
        before,
        after,
        (offer) => offer.kind !== OfferKind.Namespace || isFirst(offer),
      );
    };
    for (const version of succession.departed(this.family)) addEdit(version.path, version);
    for (const file of this.#declared) {
      const unit = program.unit(file);
      const { path, facts } = unit;
      addEdit(path, succession.versionBefore(file), { path, facts, offers: allOffers(unit) });
    }
    const bereft = succession.withLostTargets();
    return others.filter((file) =>
      bereft.has(file) || !changes.isEmpty && changes.affects(succession.consultedBefore(file))
    );
  }

  /** Once a file has been missed, the rest of a pass only finds out what else is needed. */
  async #link(program: Program, files: readonly number[]): Promise<void> {
    for (let done = 0;; program = await this.#newProgram(program.offers)) {
      for (const file of files.slice(done)) {
        const unit = program.unit(file);
        let consulted!: Uint32Array;
        const edges = collectEdges((emit) => consulted = linkFile(unit, emit));
        if (program.missing.size === 0) {
          this.results.set(file, { edges, consulted, offers: allOffers(unit) });
          done++;
        }
        const paused = this.library.pause(
          this.results.size,
          Math.max(this.succession.changed.size, this.results.size + files.length - done),
        );
        if (paused) await paused;
      }
      if (done === files.length) return;
      await this.#fetch(program.missing);
    }
  }
}
