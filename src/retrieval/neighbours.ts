/** A symbol's neighbours in the resolved graph. No guess is followed. */
import { Flag } from "../extraction/facts.ts";
import type { EdgeKind } from "../graph/edges.ts";
import { withoutSuffix } from "../graph/ids.ts";
import type { Snapshot } from "../graph/snapshot.ts";
import { calleesOf, callersOf } from "../graph/uses.ts";

/** The search for tests stops at this many calls away, or after this many symbols. */
const TEST_SEARCH = { depth: 4, symbols: 500 } as const;

/** Each gives the nearest first. Those that can be long are lazy. */
const RELATIONS = {
  caller: (graph, symbol) => testsLast(graph, callersOf(graph, symbol)),
  callee: calleesOf,
  member: (graph, symbol) =>
    siblingsOf(graph, symbol).filter((other) => isOwner(graph, symbol, other)),
  parent: (graph, symbol) =>
    siblingsOf(graph, symbol).filter((other) => isOwner(graph, other, symbol)),
  "transitive caller": (graph, symbol) => usersOf(graph, symbol, ["CALLS"], Infinity),
  "covering test": testsOf,
  "service neighbour": serviceOf,
} satisfies Record<string, (graph: Snapshot, symbol: number) => Iterable<number>>;

export type Relation = keyof typeof RELATIONS;

export function neighboursOf(
  graph: Snapshot,
  symbol: number,
  relation: Relation,
  limit: number,
): number[] {
  return Iterator.from(RELATIONS[relation](graph, symbol)).filter((other) => other !== symbol)
    .take(limit).toArray();
}

function testsLast(graph: Snapshot, symbols: number[]): number[] {
  return symbols.sort((a, b) => +graph.has(a, Flag.Test) - +graph.has(b, Flag.Test));
}

function siblingsOf(graph: Snapshot, symbol: number): number[] {
  return graph.symbolsIn(graph.tables.symbols.file[symbol]).filter((other) => other !== symbol);
}

/** A method may stand outside its type, and then only its id says whose it is. */
function isOwner(graph: Snapshot, owner: number, member: number): boolean {
  const { parent } = graph.tables.symbols;
  if (graph.kindOf(member) === "module") return false;
  return parent[member] === owner || parent[member] === parent[owner] &&
      withoutSuffix(graph.idOf(member)) === `${graph.idOf(owner)}.${graph.nameOf(member)}`;
}

/** Breadth first. */
function* usersOf(
  graph: Snapshot,
  symbol: number,
  kinds: readonly EdgeKind[],
  maxDepth: number,
): Generator<number> {
  const depths = new Map([[symbol, 0]]);
  for (const [one, depth] of depths) {
    if (depth >= maxDepth) return;
    for (const user of testsLast(graph, callersOf(graph, one, kinds))) {
      if (depths.has(user)) continue;
      depths.set(user, depth + 1);
      yield user;
    }
  }
}

/** The tests that reach it, then the test files that import it. */
function* testsOf(graph: Snapshot, symbol: number): Generator<number> {
  const isTest = (user: number) => graph.has(user, Flag.Test);
  const found = new Set<number>();
  const users = usersOf(graph, symbol, ["CALLS", "REFERENCES"], TEST_SEARCH.depth);
  for (const test of users.take(TEST_SEARCH.symbols).filter(isTest)) {
    found.add(test);
    yield test;
  }
  yield* callersOf(graph, symbol, ["IMPORTS"]).filter((user) => isTest(user) && !found.has(user));
}

/** The definitions of its own file, then those of the service's other files. */
function* serviceOf(graph: Snapshot, symbol: number): Generator<number> {
  const services = graph.services;
  const own = graph.tables.symbols.file[symbol];
  yield* graph.symbolsIn(own).slice(1);
  for (const [file, service] of services.entries()) {
    if (file !== own && service === services[own]) yield* graph.symbolsIn(file).slice(1);
  }
}
