/** One step against the direction of use. It reads rows, since a hub has tens of thousands. */
import { Flag } from "../extraction/facts.ts";
import { EDGE_KINDS, isStandIn, isSure, OUTCOMES } from "./edges.ts";
import type { Snapshot } from "./snapshot.ts";

const IS_SURE = OUTCOMES.map((outcome) => isSure({ outcome }));
const STANDS_IN = EDGE_KINDS.map((kind) => isStandIn({ kind }));
const IMPORTS = EDGE_KINDS.indexOf("IMPORTS");

export interface Users {
  /** The symbols outside tests. */
  code: number[];
  tests: number[];
  /** What it overrides. A call of that may run it. */
  bases: number[];
}

const known = new WeakMap<Snapshot, Map<number, Users>>();

/** Who surely uses a symbol, each once. An import is no use. */
export function usersOf(graph: Snapshot, symbol: number): Users {
  return known.getOrInsertComputed(graph, () => new Map()).getOrInsertComputed(symbol, () => {
    const { kind, outcome, from, to } = graph.layer.edges;
    const { flags } = graph.tables.symbols;
    const users: Users = { code: [], tests: [], bases: [] };
    const seen = new Set([symbol]);
    for (const row of graph.rowsTo(symbol)) {
      const user = from[row] - 1;
      if (
        !IS_SURE[outcome[row]] || kind[row] === IMPORTS || STANDS_IN[kind[row]] || seen.has(user)
      ) continue;
      seen.add(user);
      (flags[user] & Flag.Test ? users.tests : users.code).push(user);
    }
    for (const row of graph.rowsFrom(symbol)) {
      if (STANDS_IN[kind[row]] && to[row]) users.bases.push(to[row] - 1);
    }
    return users;
  });
}
