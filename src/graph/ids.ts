/** Symbol ids: the module's dotted path, then each enclosing definition. */
import { Flag } from "../extraction/facts.ts";
import { keyOf } from "../linking/keys.ts";
import { withoutExtension } from "../paths.ts";
import type { Snapshot } from "./snapshot.ts";

export const NAME_KEYS = 1 << 16;

export function moduleId(path: string): string {
  return withoutExtension(path).replace(/\/__init__$/, "").replaceAll("/", ".");
}

/** A short hash of a name's last part, which narrows a search to a few names. */
export function nameKey(name: string): number {
  return keyOf(name.slice(name.lastIndexOf(".") + 1)) % NAME_KEYS;
}

export function withoutSuffix(id: string): string {
  return id.replace(/~\d+$/, "");
}

/** Works out the ids of a file when one of them is asked for. */
export class Ids {
  #graph: Snapshot;
  #plain: string[][];
  #unique: string[][];
  #lower: string[];

  constructor(graph: Snapshot) {
    this.#graph = graph;
    this.#plain = new Array(graph.paths.length);
    this.#unique = new Array(graph.paths.length);
    this.#lower = new Array(graph.paths.length);
  }

  of(file: number): readonly string[] {
    return this.#unique[file] ??= this.#withSuffixes(file);
  }

  /** All of a file's ids in one text, to search. They lack their suffixes. */
  inLowerCase(file: number): string {
    return this.#lower[file] ??= this.#plainIds(file).join("\n").toLowerCase();
  }

  #plainIds(file: number): string[] {
    if (this.#plain[file]) return this.#plain[file];
    const graph = this.#graph;
    const [module, ...symbols] = graph.symbolsIn(file);
    const ids = [graph.isSource(file) ? moduleId(graph.paths[file]) : ""];
    for (const symbol of symbols) {
      const qualifier = graph.qualifierOf(symbol);
      const outer = ids[graph.tables.symbols.parent[symbol] - module];
      ids.push(`${outer}${qualifier && `.${qualifier}`}.${graph.nameOf(symbol)}`);
    }
    return this.#plain[file] = ids;
  }

  /**
   * Gives `~2`, `~3`… to ids that collide. Definitions come before prototypes, and otherwise the
   * order is that of the source, so only adding or removing a namesake can change a suffix.
   */
  #withSuffixes(file: number): string[] {
    const graph = this.#graph;
    const ids = [...this.#plainIds(file)];
    if (!ids[0]) return ids;
    const counts = new Map<string, number>(ids.map((id) => [id, 0]));
    const files = this.#sharingIds(file);
    for (const wanted of [0, Flag.Declaration]) {
      for (const other of files) {
        const first = graph.tables.files.firstSymbol[other];
        this.#plainIds(other).forEach((id, i) => {
          if ((graph.tables.symbols.flags[first + i] & Flag.Declaration) !== wanted) return;
          const count = counts.get(id);
          if (count === undefined) return;
          counts.set(id, count + 1);
          if (count && other === file) ids[i] += `~${count + 1}`;
        });
      }
    }
    return ids;
  }

  /** In order, the files whose module's id starts one of this file's ids. No other can share one. */
  #sharingIds(file: number): number[] {
    const graph = this.#graph;
    const starts = new Set<string>();
    for (let id of this.#plainIds(file)) {
      for (; id && !starts.has(id); id = id.slice(0, Math.max(0, id.lastIndexOf(".")))) {
        starts.add(id);
      }
    }
    return [...starts].flatMap((id) => graph.modulesWithId(id)).sort((a, b) => a - b);
  }
}
