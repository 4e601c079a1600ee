/** The uses that a change has left without a target. */
import { categoryOf, Special } from "../extraction/facts.ts";
import { type Edge, EDGE_KINDS, isSure, lineKey, NO_TARGET, OUTCOMES } from "../graph/edges.ts";
import { moduleId } from "../graph/ids.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { danglingUses, distinctLines, sureUses } from "../graph/uses.ts";
import { languageIn } from "../indexing/shelf.ts";
import type { ReadFile } from "./change.ts";
import { Comparison, edgesIn, inGraph, oldIdOf } from "./comparison.ts";
import { namesLost } from "./symbols.ts";

export interface Gone {
  /** The id that it had. */
  id: string;
  broken: Edge[];
  /** Uses of its name on a receiver whose type is not known. */
  possible: Edge[];
}

function isLost({ outcome }: Pick<Edge, "outcome">): boolean {
  return outcome === "missing" || outcome === "unbound";
}

const WILDCARD = /import \*$|[.:]\*[;,}]/m;
const IS_LOST = OUTCOMES.map((outcome) => isLost({ outcome }));

export class DanglingSearch extends Comparison {
  async find(): Promise<Gone[]> {
    const removed = await this.#removed();
    if (!this.change.files.some((changed) => this.#mayCutOff(changed))) return removed;
    const taken = new Set(
      removed.flatMap(({ broken, possible }) => [...broken, ...possible]).map(lineKey),
    );
    return [...removed, ...this.#cutOff(await this.change.graphBefore(), taken)];
  }

  /** The symbols that were removed, or whose file has another name, and that code still uses. */
  async #removed(): Promise<Gone[]> {
    const graph = this.graph;
    const found: Gone[] = [];
    for (const changed of this.change.files) {
      const outline = changed.outlines.before;
      const family = changed.before && languageIn(changed.before.factsKey)?.family.name;
      if (!outline || !family) continue;
      const isOwn = ({ file }: Edge) => graph.tables.files.family.all[file] === family;
      const removed = new Set(
        changed.symbols.filter(({ after }) => after === undefined).map(({ before }) => before!),
      );
      const hasLeft = changed.status !== "modified";
      const importers = hasLeft ? await this.#importersOf(changed) : new Set<number>();
      // An import of a file that is gone is named once, and not for each name on its line.
      const imports = new Set<string>();
      for (const symbol of hasLeft ? outline.names.keys() : removed) {
        const name = outline.nameOf(symbol);
        const uses = danglingUses(graph, name);
        const suspects = uses.broken.filter((edge) => isOwn(edge) && isLost(edge));
        const isLocal =
          categoryOf(outline.kindOf(outline.facts.symbols.parent[symbol])) === "function";
        const isMember = !isLocal && outline.names[symbol].includes(".");
        // Of the uses that are new, `other.name` lacks its target whatever became of this symbol.
        const mayMeanIt = ({ file, kind, label }: Edge) =>
          isLocal || isMember
            ? file === changed.file && kind !== "IMPORTS" && (isMember || !label.includes("."))
            : !label.includes(".") ||
              label.includes(`${moduleId(changed.oldPath).split(".").at(-1)}.`);
        // A name without a target may always have lacked one. Only the earlier graph can tell.
        const lost = hasLeft || suspects.length
          ? await this.#lostUses(
            changed,
            symbol,
            removed.has(symbol) ? suspects.filter(mayMeanIt) : [],
          )
          : [];
        const broken = lost.filter((edge) =>
          isLost(edge) || edge.outcome === "imported" && importers.has(edge.file)
        );
        const isLast = removed.has(symbol) && isMember &&
          graph.named(name).length === 0;
        const possible = [
          ...lost.filter(({ outcome }) => outcome === "unknown"),
          ...isLast ? uses.possible.filter(isOwn) : [],
        ];
        const taken = symbol ? new Set(imports) : imports;
        const gone = {
          id: oldIdOf(changed, symbol),
          broken: distinctLines(broken, taken),
          possible: distinctLines(possible, taken),
        };
        if (gone.broken.length + gone.possible.length) found.push(gone);
      }
    }
    return found;
  }

  /** The files that still import one that has left. Its names now look like those of a dependency. */
  async #importersOf({ oldPath }: ReadFile): Promise<Set<number>> {
    const old = await this.change.graphBefore();
    const symbols = old.symbolsIn(old.fileNumber(oldPath)!);
    const imports = Map.groupBy(
      symbols.flatMap((symbol) => old.edgesTo(symbol, "IMPORTS")),
      ({ file }) => file,
    );
    return new Set([...imports].flatMap(([was, own]) => {
      const file = this.successorOf(old, was);
      const outlines = this.changed.get(file)?.outlines;
      const ofModule = own.filter(({ to }) => to === symbols[0]);
      const isKept = !outlines?.before ||
        (ofModule.length ? ofModule : own).some(({ line }) =>
          `\n${outlines.after!.lines.source}\n`.includes(`\n${outlines.before!.lines.text(line)}\n`)
        );
      return file !== undefined && isKept ? file : [];
    }));
  }

  /** Those that led to the symbol, and the `suspects` that the change has brought. */
  async #lostUses(changed: ReadFile, symbol: number, suspects: readonly Edge[]): Promise<Edge[]> {
    const old = await this.change.graphBefore();
    const was = inGraph(old, old.fileNumber(changed.oldPath)!, symbol);
    const uses = [
      ...this.survivors(old, sureUses(old, was)).filter(({ to }) => to === NO_TARGET),
      ...suspects.filter(({ file }) => this.changed.has(file)),
    ];
    const keyOf = ({ file, line, name, outcome }: Edge) => `${file} ${line} ${name} ${outcome}`;
    const unresolved = [...new Set(uses.map(({ name }) => name))].flatMap((name) =>
      old.edgesNamed(name)
    )
      .filter(({ to }) => to === NO_TARGET);
    const always = new Set(
      [...Map.groupBy(unresolved, ({ outcome }) => outcome)].flatMap(([outcome, own]) =>
        this.survivors(old, own).filter((edge) => edge.outcome === outcome).map(keyOf)
      ),
    );
    return uses.filter((edge) => !always.has(keyOf(edge)));
  }

  /**
   * Whether uses may have lost the way to something that is still there: an import, an export or
   * a base type. It spares most changes the linking of the earlier graph.
   */
  #mayCutOff({ status, file, outlines: { before, after }, symbols }: ReadFile): boolean {
    const { graph } = this;
    if (!before || !after) return false;
    if (status === "renamed") return true;
    const hasNewHeader = symbols.some(({ before: symbol, after: kept, oldLines }) =>
      symbol && kept && categoryOf(before.kindOf(symbol)) === "type" &&
      oldLines.includes(before.codeAt(before.facts.symbols.line[symbol]).trim())
    );
    const newLines = new Set(symbols.flatMap(({ newLines }) => newLines));
    const { kind, outcome, line } = graph.layer.edges;
    const { edges } = graph.layer.starts;
    for (let row = edges[file!]; row < edges[file! + 1]; row++) {
      const isBadImport = IS_LOST[outcome[row]] && EDGE_KINDS[kind[row]] === "IMPORTS";
      if (isBadImport && newLines.has(after.codeAt(line[row]).trim())) return true;
    }
    return hasNewHeader ||
      namesLost(before, after).some((name) =>
        name === Special.Wildcard || graph.edgesNamed(name).some(isLost)
      );
  }

  /** The uses that led somewhere and lead nowhere now, by where they led. */
  #cutOff(old: Snapshot, taken: Set<string>): Gone[] {
    const found = new Map<string, Edge[]>();
    for (const was of old.paths.keys()) {
      const file = this.successorOf(old, was);
      if (file === undefined) continue;
      if (!this.changed.has(file) && countLost(this.graph, file) === countLost(old, was)) continue;
      const uses = edgesIn(old, was);
      const always = new Set(this.survivors(old, uses.filter(isLost)));
      const isOpen = this.changed.has(file) && hasWildcard(this.changed.get(file)!);
      for (
        const use of uses.filter((use) => isSure(use) || !isOpen && use.outcome === "imported")
      ) {
        for (const edge of this.survivors(old, [use])) {
          if (!isLost(edge) || always.has(edge)) continue;
          always.add(edge);
          found.getOrInsert(isSure(use) ? old.idOf(use.to) : use.name, []).push(edge);
        }
      }
    }
    return [...found].map(([id, edges]) => ({
      id,
      broken: distinctLines(edges, taken),
      possible: [],
    }))
      .filter(({ broken }) => broken.length);
  }
}

/** Nothing tells which names a wildcard takes from a dependency. Some languages imply one. */
function hasWildcard({ outlines: { before, after } }: ReadFile): boolean {
  return WILDCARD.test(after!.code) || namesLost(after, before).includes(Special.Wildcard);
}

function countLost({ layer: { edges, starts } }: Snapshot, file: number): number {
  let count = 0;
  for (let row = starts.edges[file]; row < starts.edges[file + 1]; row++) {
    if (IS_LOST[edges.outcome[row]]) count++;
  }
  return count;
}
