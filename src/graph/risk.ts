/** How risky a symbol is to change: how much depends on it, and whether a test would notice. */
import { categoryOf, Flag } from "../extraction/facts.ts";
import { EDGE_KINDS, isStandIn, isSure, OUTCOMES } from "./edges.ts";
import type { Snapshot } from "./snapshot.ts";

export const RISKS = ["low", "medium", "high"] as const;
export type Risk = typeof RISKS[number];

/** Thresholds of reach: the symbols outside tests that depend on one, at any distance. */
const REACH = {
  /** Risky whatever else holds. Counting stops here, which keeps the cost linear. */
  wide: 40,
  /** Risky if it is public and no test reaches it; never low. */
  notable: 5,
} as const;

export class Risks {
  #graph: Snapshot;
  #users = new Map<number, { others: Set<number>; hasTest: boolean }>();

  constructor(graph: Snapshot) {
    this.#graph = graph;
  }

  of(symbol: number): Risk | null {
    const graph = this.#graph;
    if (graph.kindOf(symbol) === "module") return null;
    if (graph.has(symbol, Flag.Test)) return "low";
    if (graph.has(symbol, Flag.Entry)) return "high";
    const reached = new Set([symbol]);
    let isTested = false;
    for (const one of reached) {
      const { others, hasTest } = this.#usersOf(one);
      isTested ||= hasTest;
      for (const user of others) if (reached.add(user).size > REACH.wide) return "high";
    }
    const isLocal = categoryOf(graph.kindOf(graph.tables.symbols.parent[symbol])) === "function";
    const isPublic = !graph.has(symbol, Flag.Private) && !isLocal;
    if (reached.size - 1 < REACH.notable) return isPublic ? "medium" : "low";
    return isPublic && !isTested ? "high" : "medium";
  }

  /** A base method uses its overrides, since it may run them. */
  #usersOf(symbol: number): { others: Set<number>; hasTest: boolean } {
    const known = this.#users.get(symbol);
    if (known) return known;
    const graph = this.#graph;
    const { edges } = graph.layer;
    const users = { others: new Set<number>(), hasTest: false };
    const add = (row: number, user: number, standsIn: boolean) => {
      const kind = EDGE_KINDS[edges.kind[row]];
      if (kind === "IMPORTS" || isStandIn({ kind }) !== standsIn) return;
      if (!isSure({ outcome: OUTCOMES[edges.outcome[row]] })) return;
      if (graph.has(user, Flag.Test)) users.hasTest = true;
      else if (users.others.size <= REACH.wide) users.others.add(user);
    };
    for (const row of graph.rowsTo(symbol)) add(row, edges.from[row] - 1, false);
    for (const row of graph.rowsFrom(symbol)) add(row, edges.to[row] - 1, true);
    this.#users.set(symbol, users);
    return users;
  }
}
