/** What a reader of a whole repository should see first. Finding it walks every edge. */
import { categoryOf, Flag } from "../extraction/facts.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { calleesOf, sureUses } from "../graph/uses.ts";
import { centralFiles } from "./centrality.ts";
import { neighboursOf } from "./neighbours.ts";
import { isAside, isFunction, lengthOf } from "./symbols.ts";

const MAX_SYMBOLS = 60;
/** Of a file or a service, so that one does not fill a list. */
const MAX_PER_GROUP = 4;
/** Tests are sought for this many symbols of a list, and this many for each. */
const MAX_TESTED = 20;

/** Lists of symbols, most notable first. Tests and examples are left out, but for `tests`. */
export interface Landmarks {
  /** The best definitions of the files that `map` puts first. */
  central: number[];
  /** The most used definitions of each service. */
  services: number[];
  /** The high-risk symbols, by the file that has the most. Without any, the medium ones. */
  risky: number[];
  /** Those that call the most come first. A library has public functions that it does not use. */
  entryPoints: number[];
  /** The functions that are used from the most places. */
  hot: number[];
  /** The tests of the risky and hot symbols, then others. */
  tests: number[];
  /** The symbols that other services and files depend on most. */
  coupling: number[];
  /** The functions whose length times use is the greatest. */
  intricate: number[];
}

interface Use {
  symbol: number;
  file: number;
  service: string;
  isFunction: boolean;
  /** Counts of what uses it outside tests: symbols, other files and other services. */
  users: number;
  files: number;
  services: number;
}

const known = new WeakMap<Snapshot, Landmarks>();

export function landmarksOf(graph: Snapshot): Landmarks {
  return known.getOrInsertComputed(graph, survey);
}

function survey(graph: Snapshot): Landmarks {
  const all = usesIn(graph);
  const definitions = all.filter(({ symbol }) => graph.kindOf(symbol) !== "module");
  const functions = definitions.filter(({ isFunction }) => isFunction);
  const spread = ({ files, users }: Use) => files + Math.log1p(users);
  const withRisk = (risk: string) =>
    definitions.filter(({ symbol }) => graph.riskOf(symbol) === risk);
  const high = withRisk("high");
  const risky = grouped(high.length ? high : withRisk("medium"), "file", (use) => 1 + spread(use));
  const hot = top(functions.filter(({ users }) => users > 0), spread);
  const marked = all.filter(({ symbol }) => graph.has(symbol, Flag.Entry));
  const offered = functions.filter(({ symbol, users }) =>
    !users && !graph.has(symbol, Flag.Private)
  );
  const covering = [...risky.slice(0, MAX_TESTED), ...hot.slice(0, MAX_TESTED)]
    .flatMap((symbol) => neighboursOf(graph, symbol, "covering test", MAX_TESTED));
  const byFile = Map.groupBy(covering, (test) => graph.tables.symbols.file[test]);
  const tests = [
    ...[...byFile.values()].sort((a, b) => b.length - a.length)
      .flatMap((group) => [...new Set(group)].slice(0, MAX_PER_GROUP)),
    ...graph.select((symbol) => graph.has(symbol, Flag.Test) && isFunction(graph, symbol)),
  ];
  return {
    central: centralFiles(graph).slice(0, MAX_SYMBOLS).filter(({ isAside }) => !isAside)
      .flatMap(({ symbols }) => symbols.slice(0, MAX_PER_GROUP).map(({ symbol }) => symbol)),
    services: grouped(definitions, "service", spread),
    risky,
    entryPoints: top(
      marked.length ? marked : offered,
      (use) => calleesOf(graph, use.symbol).length,
    ),
    hot,
    tests: [...new Set(tests)].slice(0, MAX_SYMBOLS),
    coupling: top(
      definitions.filter(({ users }) => users > 0),
      (use) => (1 + use.services) * spread(use),
    ),
    intricate: top(
      functions,
      (use) => lengthOf(graph, use.symbol) * (1 + spread(use)),
    ),
  };
}

/** Of modules, types and functions. */
function usesIn(graph: Snapshot): Use[] {
  const fileOf = graph.tables.symbols.file;
  const serviceOf = graph.services;

  const isProduct = (symbol: number) =>
    !isAside(graph, symbol) && !graph.has(symbol, Flag.Declaration);
  return graph.select((symbol) => isProduct(symbol) && categoryOf(graph.kindOf(symbol)) !== "value")
    .map((symbol) => {
      const file = fileOf[symbol];
      const service = serviceOf[file];
      const users = new Set(sureUses(graph, symbol).map(({ from }) => from).filter(isProduct));
      const files = new Set([file, ...users.values().map((user) => fileOf[user])]);
      return {
        symbol,
        file,
        service,
        isFunction: isFunction(graph, symbol),
        users: users.size,
        files: files.size - 1,
        services: new Set(files.values().map((one) => serviceOf[one])).size - 1,
      };
    });
}

function top(uses: readonly Use[], weigh: (use: Use) => number, limit = MAX_SYMBOLS): number[] {
  return uses.map((use) => ({ symbol: use.symbol, weight: weigh(use) }))
    .sort((a, b) => b.weight - a.weight).slice(0, limit).map(({ symbol }) => symbol);
}

/** The heaviest few of each group, from the heaviest group down. */
function grouped(uses: readonly Use[], by: "file" | "service", weigh: (use: Use) => number) {
  return [...Map.groupBy(uses, (use) => use[by]).values()]
    .map((group) => ({ group, weight: group.reduce((sum, use) => sum + weigh(use), 0) }))
    .sort((a, b) => b.weight - a.weight).slice(0, MAX_SYMBOLS)
    .flatMap(({ group }) => top(group, weigh, MAX_PER_GROUP)).slice(0, MAX_SYMBOLS);
}
